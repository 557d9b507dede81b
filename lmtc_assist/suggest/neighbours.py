"""The neighbour signal: the finished documents most like a given one."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.compiled import compiled
from lmtc_assist.suggest.arrays import highest
from lmtc_assist.text import Indexed, Terms, Tfidf
from lmtc_assist.text.inverted_index import InvertedIndex

NEIGHBOURS = 40


class Neighbour(NamedTuple):
    document: Indexed
    similarity: float


class NeighbourIndex:
    """The finished documents, and the open ones with a rejection. Not safe to share."""

    def __init__(self) -> None:
        self.frequency: Counter[str] = Counter()
        """How many finished documents have each concept."""
        self.rejections: Counter[str] = Counter()
        self._current: dict[str, Indexed] = {}
        self._objecting: dict[str, Indexed] = {}
        """Open documents with a rejection, which is all that they teach."""
        self._texts = InvertedIndex()

    def __len__(self) -> int:
        return len(self._current)

    def __iter__(self) -> Iterator[Indexed]:
        return iter(self._current.values())

    def get(self, document_id: str) -> Indexed | None:
        return self._current.get(document_id)

    @property
    def tfidf(self) -> Tfidf:
        return self._texts.tfidf

    def update(self, changed: Iterable[Indexed]) -> None:
        """Take in documents on which something was decided."""
        texts: dict[str, Terms | None] = {}
        for document in changed:
            self._objecting.pop(document.id, None)
            if old := self._current.pop(document.id, None):
                self.frequency.subtract(old.accepted)
                self.rejections.subtract(old.rejected)
            if document.done:
                self._current[document.id] = document
                self.frequency.update(document.accepted)
                if document.rejected:
                    self.rejections.update(document.rejected)
            elif document.rejected:
                self._objecting[document.id] = replace(document, accepted=())
            texts[document.id] = document.terms if document.done or document.rejected else None
        self._texts.update(texts)

    def nearest(self, terms: Terms, hidden: Callable[[Indexed], bool]) -> list[Neighbour]:
        """The most similar finished documents that are not `hidden`, most similar first.

        Among them are the open ones with a rejection that are as similar.
        """
        similarity, ids = self._texts.similarities(terms), self._texts.ids
        found: list[Neighbour] = []
        room = NEIGHBOURS
        while room and len(best := highest(similarity, NEIGHBOURS + 10)):
            for slot, value in zip(best.tolist(), similarity[best].tolist(), strict=True):
                document = self._current.get(ids[slot]) or self._objecting[ids[slot]]
                if room and not hidden(document):
                    found.append(Neighbour(document, value))
                    room -= document.done
            similarity[best] = 0
        return found


def cosines(tfidf: Tfidf, texts: Sequence[Terms]) -> NDArray[np.float64]:
    """(2, texts, texts): the bodies' and the titles' parts of each two texts' cosine."""
    return _cosines(*tfidf.weigh(texts), tfidf.first_title_column)


@compiled
def _cosines(weights: NDArray, columns: NDArray, starts: NDArray, first_title: int) -> NDArray:
    """Cells of one column are chained through a hash table, so only shared words cost time."""
    texts, size = len(starts) - 1, 1
    while size < 2 * len(columns):
        size *= 2
    latest = np.full(size, -1, np.int32)
    before, owner = np.empty(len(columns), np.int32), np.empty(len(columns), np.int32)
    products = np.zeros((2, texts, texts))
    for text in range(texts):
        for at in range(starts[text], starts[text + 1]):
            slot = columns[at] & (size - 1)
            while latest[slot] >= 0 and columns[latest[slot]] != columns[at]:
                slot = (slot + 1) & (size - 1)
            before[at], owner[at], latest[slot] = latest[slot], text, at
            block, other = int(columns[at] >= first_title), at
            while other >= 0:
                products[block, text, owner[other]] += weights[at] * weights[other]
                other = before[other]
        for other in range(text):
            products[0, other, text] = products[0, text, other]
            products[1, other, text] = products[1, text, other]
    return products
