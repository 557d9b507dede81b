"""The trained signals that depend on a text alone: the linear tree and the sentence embeddings."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.documents import Document
from lmtc_assist.suggest.linear import LinearTree
from lmtc_assist.suggest.semantic import Semantic
from lmtc_assist.taxonomy import Taxonomy
from lmtc_assist.text import Terms

_CLOSEST = 15


@dataclass(frozen=True)
class Clues:
    """What they say of one text. Rows number the offered concepts."""

    learned: NDArray[np.bool_]
    """Whether the tree knows each concept."""
    linear_rows: NDArray[np.intp]
    """The tree's best concepts, best first."""
    linear: NDArray[np.float32]
    cosines: NDArray[np.float32] | None
    columns: NDArray[np.intp]
    """Each concept's column of `cosines`."""
    closest: NDArray[np.intp]
    """The concepts with the highest cosines."""

    def without_linear(self) -> "Clues":
        nothing = self.linear_rows[:0], self.linear[:0]
        return Clues(
            np.zeros_like(self.learned), *nothing, self.cosines, self.columns, self.closest
        )


class Signals:
    def __init__(
        self, taxonomy: Taxonomy, linear: LinearTree | None, semantic: Semantic | None
    ) -> None:
        self.linear = linear
        self.semantic = semantic
        self._row = {concept: row for row, concept in enumerate(taxonomy.offered)}
        self._learned = np.zeros(len(self._row), bool)
        self._learned[
            [self._row[c] for c in linear.concepts if c in self._row] if linear else []
        ] = 1
        self._columns = semantic.columns if semantic else np.empty(0, np.intp)
        # Where concepts borrow an ancestor's vector, the first of them speaks for it.
        columns, rows = np.unique(self._columns, return_index=True)
        self._owned, self._owners = columns[columns >= 0], rows[columns >= 0]

    def read(self, documents: Sequence[Document], terms: Sequence[Terms]) -> list[Clues]:
        predicted = self.linear.predict(terms) if self.linear else [{}] * len(documents)
        compared = self.semantic.compare(documents) if self.semantic else [None] * len(documents)
        return [self._clues(*said) for said in zip(predicted, compared, strict=True)]

    def _clues(self, predicted: dict[str, float], cosines: NDArray[np.float32] | None) -> Clues:
        scores = {self._row[c]: score for c, score in predicted.items() if c in self._row}
        rows, values = np.array(list(scores), np.intp), np.array(list(scores.values()), np.float32)
        closest = self._owners
        if cosines is not None:
            closest = closest[np.argsort(-cosines[0, self._owned])[:_CLOSEST]]
        return Clues(self._learned, rows, values, cosines, self._columns, closest)
