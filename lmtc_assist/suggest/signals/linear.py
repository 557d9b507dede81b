"""A label tree over TF-IDF. Only training needs Omikuji."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from lmtc_assist.compiled import compiled
from lmtc_assist.errors import UnavailableError
from lmtc_assist.suggest.arrays import Features, Rows, highest, places, sum_rows
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.query import SIGNAL_QUOTA, Query, Shortlist
from lmtc_assist.suggest.signals.base import Candidates, Signal, Training, TrainingSet
from lmtc_assist.text import AnalyzedText, Indexed, Terms, Tfidf
from lmtc_assist.text.features import FEWEST_TEXTS
from lmtc_assist.threads import usable_cores

_VOCABULARY = 200_000
_DEPTH = 100


@dataclass(frozen=True)
class LinearTree:
    tfidf: Tfidf
    concepts: list[str]
    """The ids of the concepts that it has learned, in the order of `routes`."""
    weights: sparse.csr_array
    """(terms and a bias, classifiers)"""
    routes: NDArray[np.int32]
    """(concepts, depth): the classifiers from the root to each concept, padded with -1."""

    @classmethod
    def train(cls, documents: Sequence[Indexed], threads: int) -> Self | None:
        """None if no document has both a label and a word that another shares."""
        from lmtc_assist.suggest.signals import omikuji_tree

        tfidf = Tfidf.fit([d.terms for d in documents], FEWEST_TEXTS, _VOCABULARY)
        vectors = tfidf.transform([d.terms for d in documents])
        # A concept whose documents are all empty has no centroid to be clustered by.
        lengths = np.diff(vectors.indptr)
        usable = [n for n, document in enumerate(documents) if lengths[n] and document.accepted]
        concepts = sorted({concept for n in usable for concept in documents[n].accepted})
        if not concepts:
            return None
        number = {concept: n for n, concept in enumerate(concepts)}
        labels = [sorted({number[c] for c in documents[n].accepted}) for n in usable]
        tree = omikuji_tree.fit(vectors[usable], labels, len(concepts), threads)
        return cls(tfidf, concepts, *omikuji_tree.classifiers(tree, len(concepts)))

    def predict(self, texts: Sequence[Terms]) -> list["Predicted"]:
        """Each text's best `concepts`, scored by the squared hinge loss along their routes."""
        (weights, columns, starts), found = self.tfidf.weigh(texts), []
        for start, end in pairwise(starts.tolist()):
            terms = np.append(columns[start:end], len(self.tfidf))
            margins = sum_rows(self.weights, terms, np.append(weights[start:end], 1))
            scores = np.exp(_along_routes(margins, self.routes))
            chosen = highest(scores, _DEPTH)[: None if end > start else 0]
            found.append(Predicted(chosen, scores[chosen]))
        return found

    def save(self, folder: Path) -> None:
        arrays = {**self.tfidf.arrays(), "routes": self.routes}
        np.savez(folder / "tree.npz", allow_pickle=False, **arrays)
        sparse.save_npz(folder / "weights.npz", self.weights, compressed=False)
        (folder / "concepts.json").write_text(json.dumps(self.concepts), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        with (folder / "tree.npz").open("rb") as file, np.load(file) as arrays:
            tfidf, routes = Tfidf.from_arrays(arrays), arrays["routes"]
        concepts = json.loads((folder / "concepts.json").read_text(encoding="utf-8"))
        with (folder / "weights.npz").open("rb") as file:
            return cls(tfidf, concepts, sparse.load_npz(file), routes)


@compiled
def _along_routes(margins: NDArray, routes: NDArray) -> NDArray[np.float32]:
    """Minus the summed loss of each concept's classifiers."""
    total = np.zeros(len(routes), np.float32)
    for concept in range(len(routes)):
        for step in range(routes.shape[1]):
            if routes[concept, step] >= 0:
                loss = max(np.float32(1) - margins[routes[concept, step]], np.float32(0))
                total[concept] -= loss * loss
    return total


class Predicted(NamedTuple):
    rows: Rows
    """The tree's best concepts, best first."""
    scores: NDArray[np.float32]


class Linear(Signal[Predicted]):
    name = "linear"
    title = "The linear tree"
    training = Training.BY_FOLD
    rising = ("linear",)

    def __init__(self, index: CorpusIndex, tree: LinearTree) -> None:
        super().__init__(index)
        self._tree = tree
        self._rows = np.array([index.row.get(concept, -1) for concept in tree.concepts], np.intp)
        self._unproposed = np.full(len(index.ids), np.nan, np.float32)
        self._unproposed[index.rows(tree.concepts)] = 0

    def encode(self, texts: Sequence[AnalyzedText]) -> list[Predicted]:
        states = []
        for concepts, scores in self._tree.predict([text.terms for text in texts]):
            rows = self._rows[concepts]
            states.append(Predicted(rows[rows >= 0], scores[rows >= 0]))
        return states

    def candidates(self, state: Predicted, query: Query) -> Candidates:
        return Candidates(state.rows[: 2 * SIGNAL_QUOTA], state.rows)

    def features(self, state: Predicted, query: Query, rows: Rows) -> Features:
        """NaN for a concept that the tree never saw, and 0 for one that it did not propose."""
        scores, at = self._unproposed[rows], places(rows, len(self.index.ids))[state.rows]
        scores[at[at >= 0]] = state.scores[at >= 0]
        return {"linear": scores}

    def tree_features(
        self, state: Predicted, query: Query, found: Shortlist, wanted: Collection[str]
    ) -> Features:
        return {"linear_gap": found["linear"] / np.fmax.reduce(found["linear"], initial=1e-3)}

    @classmethod
    def fit(cls, data: TrainingSet) -> Self | None:
        if not data.settings.linear:
            return None
        if find_spec("omikuji") is None:
            raise UnavailableError("The linear tree needs the package omikuji, which is missing.")
        tree = LinearTree.train(data.examples, usable_cores())
        return cls(data.index, tree) if tree else None

    def refit(self, examples: Sequence[Indexed]) -> Self | None:
        tree = LinearTree.train(examples, threads=1) if find_spec("omikuji") else None
        return type(self)(self.index, tree) if tree else None

    def save(self, folder: Path) -> None:
        self._tree.save(folder)

    @classmethod
    def load(cls, folder: Path, index: CorpusIndex, device: str) -> Self:
        return cls(index, LinearTree.load(folder))
