"""The ranker's part of a recipe."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Interval

from lmtc_assist.models.settings import Size


@dataclass(frozen=True)
class Settings:
    """Everything that a ranker's recipe can set."""

    linear: bool = True
    encoder: str = ""
    """The hub name or folder of a sentence encoder for English. Empty for no semantic signal."""
    multilingual_encoder: str = ""
    """The same for every other language."""
    name_characters: Size = 600_000
    """How much of the labels to embed in all, broadest concepts first."""
    text_characters: Size = 1_200_000
    """How much of the ranker's documents to embed in all. It sets how far each is read."""
    documents: Size = 4_000
    """Whole folds are scored until the ranker has this many documents, or a quarter more."""
    candidates: Size = 18
    """How many concepts to weigh for each label that a document has on average."""
    thorough: bool = True
    """Whether to compare a document's neighbours with each other, for a ridge regression."""
    prune: bool = True
    """Whether to try the slow signals on a few documents, and drop those that add too little."""
    details: bool = True
    """Whether a version of a project with more than `documents` may be `Parameters.detailed`."""
    trees: Size = 300
    leaves: Annotated[int, Interval(ge=2, le=1_024)] = 31
    rate: Annotated[float, Interval(ge=1e-3, le=1)] = 0.07
