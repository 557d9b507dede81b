"""Fit the weights of the lexicon's score, to paste into the ranker's file of weights.

    python -m training.fit_lexicon --data DATA/icd10

It learns from the corpus's train split, which is in full sentences, and from the model-labelled
notes of `training/notes/train.jsonl`, which are in shorthand. The two count equally.
"""

import json
from collections.abc import Iterator, Sequence
from math import inf
from pathlib import Path

import numpy as np

from lmtc_assist.documents import Document
from lmtc_assist.formats import read_taxonomy
from lmtc_assist.project.demo import icd_tabular_list
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.signals import Wordings
from lmtc_assist.taxonomy import Taxonomy
from lmtc_assist.text import analyze
from training.corpus import Corpus, argument_parser
from training.fit_blend import Example, fit

NOTES = Path(__file__).with_name("notes")
GUIDELINES = {
    "beaten": (-inf, -4.0),
    "past": (-inf, -1.5),
    "hedged": (-inf, -0.5),
    "incidental": (-inf, -3.5),
    "crossed": (-inf, 0.0),
    "diagnoses": (0.5, inf),
}
"""Bounds that keep a corpus's habits out of every project. CodiEsp codes a past disease as if it
were current, and an unspecified code beside the specific one."""


def examples(taxonomy: Taxonomy, documents: Sequence[Document]) -> Iterator[Example]:
    """Denied findings are left out: a project decides whether those count."""
    index = CorpusIndex(taxonomy, "en")
    states = index.signal(Wordings).encode([analyze(document, "en") for document in documents])
    for document, found in zip(documents, (state.found for state in states), strict=True):
        kept = found.values["absent"] <= found.values["relative"]
        terms = {"bias": np.ones(len(kept)), **found.terms}
        hits = np.isin(found.rows, index.rows(document.accepted))
        yield {name: values[kept] for name, values in terms.items()}, hits[kept]


def main(words: Sequence[str] | None = None) -> None:
    corpus = argument_parser(__doc__).parse_args(words).data
    notes = Corpus(NOTES, read_taxonomy([icd_tabular_list()])[0])
    prose, shorthand = (list(examples(c.taxonomy, c.split("train"))) for c in (corpus, notes))
    repeats = max(1, round(len(prose) / len(shorthand)))
    print(json.dumps(fit(prose + repeats * shorthand, listwise=False, bounds=GUIDELINES), indent=2))


if __name__ == "__main__":
    main()
