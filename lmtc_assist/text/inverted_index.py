"""TF-IDF cosines with a changing set of texts, exactly as if it had been indexed afresh."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from lmtc_assist.compiled import compiled
from lmtc_assist.text.features import SUBLINEAR, Terms, Tfidf, idf_of, joined
from lmtc_assist.text.lookup import Lookup
from lmtc_assist.text.words import TITLE_BIT

_LONGEST_TAIL = 500
_LONG_POSTINGS = 3_000


class _Segment:
    """The postings of some texts. They hold counts, so that they outlast a change of the IDF."""

    def __init__(self, texts: Sequence[Terms]) -> None:
        terms = joined(texts)
        ids = terms["id"].copy()
        self.ids, self.frequency = np.unique(ids, return_counts=True)
        self._lookup = Lookup(self.ids)
        ends = np.cumsum([0, *map(len, texts)], dtype=np.int32)
        rows = terms["count"].copy(), self._lookup.find(ids), ends
        by_term = sparse.csr_array(rows, shape=(len(texts), len(self.ids))).tocsc()
        self._postings = by_term.indptr, by_term.indices, by_term.data
        self._scale = np.zeros((2, len(texts)), np.float32)

    def __len__(self) -> int:
        return self._scale.shape[1]

    def weigh(self, tfidf: Tfidf, present: NDArray[np.bool_]) -> None:
        """Work out what gives each text's body and title the lengths of `Tfidf.transform`."""
        idf = np.append(tfidf.idf, np.float32(0))[tfidf.find(self.ids)]
        squares = self._sum(self.ids, np.arange(len(idf), dtype=np.int32), idf**2, SUBLINEAR**2)
        shares = 1 / (squares > 0).sum(axis=0).clip(min=1)
        self._scale = (present * np.sqrt(shares / squares.clip(min=1e-9))).astype(np.float32)

    def products(self, ids: NDArray[np.uint32], weights: NDArray) -> NDArray[np.float32]:
        return _scaled(self._sum(ids, self._lookup.find(ids), weights, SUBLINEAR), self._scale)

    def _sum(self, ids: NDArray, columns: NDArray, weights: NDArray, of_count: NDArray) -> NDArray:
        sums = np.zeros_like(self._scale)
        _add_postings(*self._postings, columns, ids >= TITLE_BIT, weights, of_count, sums)
        return sums


class InvertedIndex:
    """Not safe to share between threads.

    New texts join a short tail, and removed ones are masked, until it pays to index all again.
    """

    def __init__(self) -> None:
        self._texts: dict[str, Terms] = {}
        self._rebuild()

    def update(self, texts: Mapping[str, Terms | None]) -> None:
        """Add or replace texts by id, and remove those given as None."""
        added, removed = [], []
        for name, new in texts.items():
            old = self._texts.get(name)
            if old is not None and new is not None and old.tobytes() == new.tobytes():
                continue
            if old is not None:
                removed.append(self._texts.pop(name))
                del self._slots[name]
            if new is not None:
                self._texts[name], self._slots[name] = new, len(self.ids)
                self.ids.append(name)
                added.append(new)
        self._changes += len(added) + len(removed)
        if self._changes > min(_LONGEST_TAIL, len(self._main)):
            self._rebuild()
        elif added or removed:
            self._count(joined(added)["id"], joined(removed)["id"])
            self._added += added
            self._tail = _Segment(self._added)
            self._weigh()

    def similarities(self, terms: Terms) -> NDArray[np.float32]:
        """The cosine with each of `ids`. A removed text has none."""
        weights, columns, _ = self.tfidf.weigh([terms])
        # The vocabulary drops unknown words, which would make a strange text look familiar.
        weights *= self.tfidf.idf[columns] * np.float32(np.sqrt(len(columns) / max(len(terms), 1)))
        # In a large index, common words cost nearly all the time and decide nothing.
        telling = self._frequency[columns] <= max(_LONG_POSTINGS, len(self._texts) // 12)
        query = self._vocabulary[columns[telling]], weights[telling]
        found = self._main.products(*query)
        return np.concatenate([found, self._tail.products(*query)]) if self._added else found

    def _rebuild(self) -> None:
        self.ids = list(self._texts)
        """Of the text in each slot."""
        self._slots = {name: slot for slot, name in enumerate(self.ids)}
        self._main, self._tail = _Segment(list(self._texts.values())), _Segment([])
        self._added: list[Terms] = []
        self._changes: int = 0
        self._vocabulary, self._frequency = self._main.ids, self._main.frequency
        self._weigh()

    def _count(self, added: NDArray[np.uint32], removed: NDArray[np.uint32]) -> None:
        new = np.unique(added[self.tfidf.find(added) < 0])
        at = self._vocabulary.searchsorted(new)
        ids, frequency = np.insert(self._vocabulary, at, new), np.insert(self._frequency, at, 0)
        np.add.at(frequency, ids.searchsorted(added), 1)
        np.subtract.at(frequency, ids.searchsorted(removed), 1)
        self._vocabulary, self._frequency = ids[frequency > 0], frequency[frequency > 0]

    def _weigh(self) -> None:
        self.tfidf = Tfidf(self._vocabulary, idf_of(self._frequency, len(self._texts)))
        present = np.zeros(len(self.ids), bool)
        present[np.fromiter(self._slots.values(), np.intp)] = True
        self._main.weigh(self.tfidf, present[: len(self._main)])
        self._tail.weigh(self.tfidf, present[len(self._main) :])


@compiled
def _scaled(sums: NDArray, scale: NDArray) -> NDArray[np.float32]:
    body, title = sums[0], sums[1]
    for text in range(len(body)):
        body[text] = body[text] * scale[0, text] + title[text] * scale[1, text]
    return body


@compiled
def _add_postings(
    starts: NDArray,
    texts: NDArray,
    counts: NDArray,
    columns: NDArray,
    in_title: NDArray,
    weights: NDArray,
    of_count: NDArray,
    sums: NDArray,
) -> None:
    for n in range(len(columns)):
        if columns[n] >= 0:
            block, weight = sums[int(in_title[n])], weights[n]
            # Unsigned indexes spare a test for a negative one, which would double the time.
            for at in range(np.uint64(starts[columns[n]]), np.uint64(starts[columns[n] + 1])):
                block[np.uint32(texts[at])] += weight * of_count[counts[at]]
