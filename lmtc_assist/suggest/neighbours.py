"""The neighbour signal: the finished documents most like a given one."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.compiled import compiled
from lmtc_assist.suggest.arrays import highest, sum_rows
from lmtc_assist.text import Indexed, Terms, Tfidf

NEIGHBOURS = 40
_ALWAYS_REFIT_BELOW = 500
_LONGEST_TAIL = 2_000
_LONG_POSTINGS = 3_000


class Neighbour(NamedTuple):
    document: Indexed
    similarity: float


class NeighbourIndex:
    """TF-IDF cosine over an inverted index. Not safe to update while it is searched.

    Newly finished documents join a short tail at once, under the old IDF. When the tail has
    grown, everything is weighed again.
    """

    def __init__(self) -> None:
        self.frequency: Counter[str] = Counter()
        """How many finished documents have each concept."""
        self.rejections: Counter[str] = Counter()
        self._current: dict[str, Indexed] = {}
        self._objecting: dict[str, Indexed] = {}
        """Open documents with a rejection, which is all that they teach."""
        self._refit()

    def __len__(self) -> int:
        return len(self._current)

    def __iter__(self) -> Iterator[Indexed]:
        return iter(self._current.values())

    def get(self, document_id: str) -> Indexed | None:
        return self._current.get(document_id)

    def update(self, changed: Iterable[Indexed]) -> None:
        """Take in documents on which something was decided."""
        before = len(self._slots)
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
                self._place(document)
            elif document.rejected:
                self._objecting[document.id] = document = replace(document, accepted=())
                self._place(document)
        if len(self._slots) == before:
            return
        fitted = self._by_term.shape[1]
        tail = self._slots[fitted:]
        if fitted < _ALWAYS_REFIT_BELOW or len(tail) > min(_LONGEST_TAIL, fitted // 10):
            self._refit()
        else:
            self._tail = self.tfidf.transform([document.terms for document in tail]).T.tocsr()

    def nearest(self, terms: Terms, hidden: Callable[[Indexed], bool]) -> list[Neighbour]:
        """The most similar finished documents that are not `hidden`, most similar first.

        Among them are the open ones with a rejection that are as similar.
        """
        similarity = self._similarities(terms)
        found: list[Neighbour] = []
        room = NEIGHBOURS
        while room and len(best := highest(similarity, NEIGHBOURS + 10)):
            for slot, value in zip(best.tolist(), similarity[best].tolist(), strict=True):
                document = self._slots[slot]
                among = self._current if document.done else self._objecting
                current = among.get(document.id) is document
                if room and current and not hidden(document):
                    found.append(Neighbour(document, value))
                    room -= document.done
            similarity[best] = 0
        return found

    def _place(self, document: Indexed) -> None:
        """A text keeps its slot from one decision to the next, so nothing is weighed again."""
        slot = self._slot_of.get(document.id)
        if slot is not None and self._slots[slot].terms.tobytes() == document.terms.tobytes():
            self._slots[slot] = document
        else:
            self._slot_of[document.id] = len(self._slots)
            self._slots.append(document)

    def _similarities(self, terms: Terms) -> NDArray[np.float32]:
        weights, columns, _ = self.tfidf.weigh([terms])
        # The vocabulary drops unknown words, which would make a strange text look familiar.
        weights *= np.sqrt(len(columns) / max(len(terms), 1))
        # In a large index, common words cost nearly all the time and decide nothing.
        postings = self._by_term.indptr[columns + 1] - self._by_term.indptr[columns]
        telling = postings <= max(_LONG_POSTINGS, self._by_term.shape[1] // 12)
        query = columns[telling], weights[telling]
        return np.concatenate([sum_rows(self._by_term, *query), sum_rows(self._tail, *query)])

    def _refit(self) -> None:
        self._slots: list[Indexed] = [*self._current.values(), *self._objecting.values()]
        self._slot_of: dict[str, int] = {d.id: slot for slot, d in enumerate(self._slots)}
        texts = [document.terms for document in self._slots]
        self.tfidf = Tfidf.fit(texts)
        self._by_term = self.tfidf.transform(texts).T.tocsr()
        self._tail = self.tfidf.transform([]).T.tocsr()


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
