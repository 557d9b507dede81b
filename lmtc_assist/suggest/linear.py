"""The linear signal: a label tree over TF-IDF. Only training needs Omikuji."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from lmtc_assist.text import Indexed, Terms, Tfidf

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

    @staticmethod
    def can_train() -> bool:
        return find_spec("omikuji") is not None

    @classmethod
    def train(cls, documents: Sequence[Indexed], threads: int) -> Self | None:
        """None if no document has both a label and a word that another shares."""
        from lmtc_assist.suggest import omikuji_tree

        tfidf = Tfidf.fit([d.terms for d in documents], min_documents=2, most=_VOCABULARY)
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

    def predict(self, texts: Sequence[Terms]) -> list[dict[str, float]]:
        """Each text's best concepts, scored by the squared hinge loss along their routes."""
        vectors, found = self.tfidf.transform(texts), []
        for start, end in zip(vectors.indptr, vectors.indptr[1:], strict=False):
            terms = np.append(vectors.indices[start:end], len(self.tfidf))
            margins = np.append(vectors.data[start:end], np.float32(1)) @ self.weights[terms]
            losses = np.append((1 - margins).clip(min=0) ** 2, 0)
            scores = np.exp(-losses[self.routes].sum(axis=1))
            best = np.argsort(-scores, kind="stable")[: _DEPTH if end > start else 0]
            found.append({self.concepts[n]: float(scores[n]) for n in best})
        return found

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True)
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
