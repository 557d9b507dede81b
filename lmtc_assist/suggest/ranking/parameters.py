"""Every number, besides the trees, that a ranking depends on. A model version saves its own."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

LATEST = 2
"""Of the files in `weights/`. A released one never changes: 0.2.0's versions load the first."""


@dataclass(frozen=True)
class Parameters:
    lexical: Mapping[str, float]
    """The weight of each feature of a name's match."""
    blend: Mapping[str, float]
    """The weight of each of `fixed.blend_terms`."""
    sharpness: float
    """How fast a neighbour's vote grows with its similarity."""
    abstaining_similarity: float
    """Of an imaginary neighbour, so that the nearest of a few unrelated ones does not decide."""
    shared_label_gain: float
    """How much more a neighbour weighs for each known label that it shares."""
    rejection: float
    """The log-odds that a concept loses if every neighbour rejected it."""
    outside_branches: float
    """What is left of the score of a concept that lies below no known grouping node."""
    linear_share: float
    """The linear tree's share of the prior in a very large project."""
    linear_documents: float
    """The number of finished documents at which it has half of that."""
    linear_power: float
    wording: Mapping[str, Mapping[str, float]]
    """For each way of matching learned phrases and near spellings, the weights of its score."""
    wrong: float
    """The log-odds that a concept loses if the words that suggest it were always rejected."""
    mixing: Mapping[str, Mapping[str, float]]
    """How far the prior trusts each of those ways, and what is left of it without any words:
    where labels are usually "stated" in the text, and "otherwise". Empty to leave it as it is."""
    compound: Mapping[str, float] = field(default_factory=dict)
    """The weight of each of `compounds.TERMS`, and of the `lexical` score without the parts."""
    multilingual: Mapping[str, float] = field(default_factory=dict)
    """The weight of each of `fixed.translated_terms`, and how its neighbours vote."""
    languages: Sequence[str] = ()
    """Those that the version learned from. With none, only the project's."""
    revision: int = 0
    """Of the last decision that the version learned from."""
    mixed: Mapping[str, float] = field(default_factory=dict)
    """The share of the score for each signal that no trees have judged."""
    depth: int = 100
    """How many candidates to weigh at least."""
    thorough: bool = True
    """Whether to compare a document's neighbours with each other."""
    detailed: bool = True
    """Whether to read context cues, near spellings and proximity, and to guess phrases from the
    documents that the version learned. In a large project they can add nothing but time."""


@cache
def fitted() -> Parameters:
    """One set serves every taxonomy. `python -m training.fit_blend` fits it."""
    return Parameters(**weights(LATEST))


def weights(number: int) -> dict[str, Any]:
    file = Path(__file__).with_name("weights") / f"{number}.json"
    return json.loads(file.read_text(encoding="utf-8"))
