"""The neighbour signal: the finished documents most like a given one."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.text import Indexed, Terms, Tfidf

NEIGHBOURS = 40
_ALWAYS_REFIT_BELOW = 500
_LONGEST_TAIL = 2_000
_LONG_POSTINGS = 3_000


@dataclass(frozen=True, slots=True)
class Neighbour:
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
        self._current: dict[str, Indexed] = {}
        self._refit()

    def __len__(self) -> int:
        return len(self._current)

    def __iter__(self) -> Iterator[Indexed]:
        return iter(self._current.values())

    def get(self, document_id: str) -> Indexed | None:
        return self._current.get(document_id)

    def update(self, changed: Iterable[Indexed]) -> None:
        """Take in documents that were finished, corrected or reopened."""
        before = len(self._slots)
        for document in changed:
            if old := self._current.pop(document.id, None):
                self.frequency.subtract(old.accepted)
            if document.done:
                self._current[document.id] = document
                self.frequency.update(document.accepted)
                self._slots.append(document)
        if len(self._slots) == before:
            return
        fitted = self._by_term.shape[1]
        tail = self._slots[fitted:]
        if fitted < _ALWAYS_REFIT_BELOW or len(tail) > min(_LONGEST_TAIL, fitted // 10):
            self._refit()
        else:
            self._tail = self.tfidf.transform([document.terms for document in tail])

    def nearest(self, terms: Terms, hidden: Callable[[Indexed], bool]) -> list[Neighbour]:
        """The most similar documents that are not `hidden`, most similar first."""
        similarity = self._similarities(terms)
        found: list[Neighbour] = []
        while len(found) < NEIGHBOURS and similarity.any():
            best = np.argpartition(-similarity, min(2 * NEIGHBOURS, len(similarity) - 1))
            best = best[: 2 * NEIGHBOURS]
            for slot in best[np.lexsort((best, -similarity[best]))]:
                document = self._slots[slot]
                current = self._current.get(document.id) is document
                if current and similarity[slot] > 0 and not hidden(document):
                    found.append(Neighbour(document, float(similarity[slot])))
            similarity[best] = 0
        return found[:NEIGHBOURS]

    def _similarities(self, terms: Terms) -> NDArray[np.float32]:
        query = self.tfidf.transform([terms])
        # In a large index, words of most documents cost nearly all the time and decide nothing.
        postings = self._by_term.indptr[query.indices + 1] - self._by_term.indptr[query.indices]
        query.data[postings > max(_LONG_POSTINGS, self._by_term.shape[1] // 3)] = 0
        # The vocabulary drops unknown words, which would make a strange text look familiar.
        familiar = np.sqrt(query.nnz / max(len(terms), 1), dtype=np.float32)
        query.eliminate_zeros()
        fitted = query.data @ self._by_term[query.indices]
        tail = self._tail @ query.toarray()[0] if self._tail.shape[0] else np.empty(0, np.float32)
        return np.concatenate([fitted, tail]) * familiar

    def _refit(self) -> None:
        self._slots = list(self._current.values())
        texts = [document.terms for document in self._slots]
        self.tfidf = Tfidf.fit(texts)
        self._by_term = self.tfidf.transform(texts).T.tocsr()
        self._tail = self.tfidf.transform([])
