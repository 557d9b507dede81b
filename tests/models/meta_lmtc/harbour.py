"""A small made-up project. A text never names its seen concepts, so they have to be learned."""

from dataclasses import replace

import numpy as np

from lmtc_assist.documents import Document
from lmtc_assist.models.meta_lmtc.settings import Settings
from lmtc_assist.models.settings import from_table
from lmtc_assist.taxonomy import Concept, Taxonomy
from training.corpus import read_recipe

CUES = {
    "cod": ("fish", "atlantic fillet"),
    "tuna": ("fish", "tinned steak"),
    "eel": ("fish", "river slippery"),
    "ferry": ("ships", "passenger crossing"),
    "tanker": ("ships", "crude spill"),
    "yacht": ("ships", "regatta sail"),
}
FILLER = ["report", "today", "notice", "harbour", "office", "weekly"]
TAXONOMY = Taxonomy(
    [
        Concept("sea", "sea", assignable=False),
        Concept("fish", "fish", ("sea",)),
        Concept("ships", "ships", ("sea",)),
        *(Concept(name, name, (parent,)) for name, (parent, _) in CUES.items()),
        Concept("herring", "herring", ("fish",), alt_labels=("kipper",)),
        Concept("barge", "barge", ("ships",)),
    ]
)
WORDS = [*FILLER, *(c.label for c in TAXONOMY), *" ".join(c for _, c in CUES.values()).split()]
BASES = ["bag", "zagru", "zaggru", "agru-kamg", "z-distilbert"]


def documents(count, seed=0):
    random = np.random.default_rng(seed)
    made = []
    for number in range(count):
        labels = random.choice(list(CUES), 1 + number % 2, replace=False).tolist()
        words = [*(CUES[label][1] for label in labels), *random.choice(FILLER, 1 + number % 3)]
        made.append(
            Document(str(number), " ".join(random.permutation(words)), labels=tuple(labels))
        )
    return made


def recipe(name, **changes):
    return replace(from_table(Settings, read_recipe("meta_lmtc", name)), **changes)


def small(base="bag", transformer="", **changes):
    """A few steps of both phases, on a narrow network."""
    sizes = {"width": 8, "hidden": 4, "support": 5, "query": 3, "batch_size": 8}
    steps = {"meta_steps": 2, "episodes": 2, "epochs": 1, "inner_rate": 0.1, "rate": 0.01}
    return Settings(
        base=base,
        transformer=transformer if base == "z-distilbert" else "",
        **sizes | steps | changes,
    )
