"""The frozen semantic path: a text's keywords and the labels, as one encoder's vectors.

No concept has a parameter of its own here, so it scores unseen concepts as well as seen ones. It
holds a vector for each word, so scoring needs neither the encoder nor torch.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.models.embedded_concepts import nearest_embedded
from lmtc_assist.taxonomy import Taxonomy
from lmtc_assist.text import Terms, Tfidf
from lmtc_assist.text.features import SUBLINEAR

FILE = "semantic.npz"


class Keywords:
    """A text's vector is the weighted sum of those of its `most` words with the highest TF-IDF."""

    def __init__(self, weights: Tfidf, vectors: NDArray[np.floating], most: int) -> None:
        self._weights, self._vectors, self._most = weights, vectors, most

    def embed(self, texts: Sequence[Terms]) -> NDArray[np.float32]:
        """Of length 1, or 0 for a text with no word that has a vector."""
        sums = np.zeros((len(texts), self._vectors.shape[1]), np.float32)
        for total, terms in zip(sums, texts, strict=True):
            rows = self._weights.find(terms["id"])
            counts, rows = terms["count"][rows >= 0], rows[rows >= 0]
            weights = SUBLINEAR[counts] * self._weights.idf[rows]
            best = np.argsort(-weights, kind="stable")[: self._most]
            total += weights[best] @ self._vectors[rows[best]]
        return unit(sums)


class SemanticPath:
    """A score is the keywords' cosine with a concept, plus how much the project uses its like.

    Safe to share between threads.
    """

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        """`arrays` is what `distillation.distil` found, with concepts named by id."""
        self._arrays = arrays
        words = arrays["words"].astype(np.float32)
        self._keywords = Keywords(Tfidf.from_arrays(arrays), words, int(arrays["keywords"]))
        # Column -1 scores 0.
        self._vectors = np.pad(arrays["vectors"].astype(np.float32), [(0, 1), (0, 0)])
        self._popularity = np.pad(arrays["popularity"], (0, 1))

    def columns(self, taxonomy: Taxonomy, concepts: Sequence[str]) -> NDArray[np.intp]:
        """A concept with no vector borrows its nearest ancestor's, and without one scores 0."""
        return nearest_embedded(taxonomy, concepts, self._arrays["concepts"].tolist())

    def embed(self, texts: Sequence[Terms]) -> NDArray[np.float32]:
        read = self._keywords.embed(texts)
        return unit(read - self._arrays["centre"] * read.any(axis=1, keepdims=True))

    def score(
        self, embedded: NDArray[np.float32], columns: NDArray[np.intp] | slice = slice(None)
    ) -> NDArray[np.float32]:
        """Of one text or of several, for each column. A good match scores about 0.3."""
        return embedded @ self._vectors[columns].T + self._popularity[columns]

    def save(self, folder: Path) -> None:
        np.savez(folder / FILE, allow_pickle=False, **self._arrays)

    @classmethod
    def load(cls, folder: Path) -> Self:
        with (folder / FILE).open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            return cls(dict(arrays))


def unit(vectors: NDArray[np.floating]) -> NDArray[np.float32]:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return (vectors / lengths.clip(min=1e-9)).astype(np.float32)
