"""Counts over the finished documents: which have a word, which have a concept, which have both.

Each word and concept has a bit for each document, so any of them can be intersected when asked.
Nothing is trained, and a document counts as soon as it is finished.
"""

import threading
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.suggest.terms import TermIndex
from lmtc_assist.text import Indexed, Terms
from lmtc_assist.text.features import term_id

Bits = NDArray[np.uint64]
"""Sets of documents, one along the last axis."""


def count(bits: Bits) -> NDArray[np.float32]:
    return np.bitwise_count(bits).sum(axis=-1, dtype=np.uint32).astype(np.float32)


def count_shared(bits: Bits, others: Bits) -> NDArray[np.float32]:
    """The size of each set's intersection with one other, which is usually nearly empty."""
    words = np.flatnonzero(others)
    if 3 * len(words) > len(others):
        return count(bits & others)
    return count(bits.take(words, axis=-1) & others[words])


class Precedents:
    """A key is a stem of the taxonomy's names, the same stem in a title, or a concept."""

    def __init__(self, index: TermIndex) -> None:
        self._row = index.row
        self.first_title_key = len(index.stems)
        self.first_concept_key = 2 * len(index.stems)
        ids = [term_id(stem, in_title) for in_title in (False, True) for stem in index.stems]
        self._keys = np.argsort(ids)
        self._ids = np.array(ids, np.uint32)[self._keys]
        self._lines = np.zeros(self.first_concept_key + len(index.ids), np.int32)
        """Each key's line of `_bits`. Keys that no document has share line 0, which is empty."""
        self._used = 1
        self._bits = np.zeros((1, 1), np.uint64)
        self._slots: dict[str, tuple[int, Indexed]] = {}
        self._filled = 0
        self._current = np.zeros(64, bool)
        self._lock = threading.Lock()

    def counts(self, terms: Terms) -> NDArray[np.uint8]:
        """How often a text has each stem, then how often its title does."""
        counts = np.zeros(self.first_concept_key, np.uint8)
        if len(counts):
            at = np.searchsorted(self._ids, terms["id"]).clip(max=len(self._ids) - 1)
            named = self._ids[at] == terms["id"]
            counts[self._keys[at[named]]] = terms["count"][named]
        return counts

    def update(self, changed: Iterable[Indexed]) -> None:
        """Take in documents that were finished, corrected or reopened."""
        with self._lock:
            for document in changed:
                if old := self._slots.pop(document.id, None):
                    self._current[old[0]] = False
                if document.done:
                    self._add(document)

    def visible(self, hidden: Callable[[Indexed], bool] | None = None) -> Bits:
        """The documents finished so far that are not `hidden`."""
        with self._lock:
            shown = self._current.copy()
            if hidden is not None:
                shown[[slot for slot, document in self._slots.values() if hidden(document)]] = False
        return np.packbits(shown, bitorder="little").view("<u8")

    def without(self, visible: Bits, document_id: str) -> Bits:
        others = visible.copy()
        if (own := self._slots.get(document_id)) and own[0] // 64 < len(others):
            others[own[0] // 64] &= ~np.uint64(1 << own[0] % 64)
        return others

    def having(self, keys: NDArray[np.integer], visible: Bits) -> Bits:
        """The visible documents that have each key."""
        with self._lock:
            bits = self._bits[self._lines[keys], : len(visible)]
        bits &= visible
        return bits

    def frequency(self, rows: NDArray[np.intp], visible: Bits) -> NDArray[np.float32]:
        """How many visible documents have each concept."""
        keys = self.first_concept_key + rows
        seen = np.flatnonzero(self._lines[keys])
        frequency = np.zeros(len(rows), np.float32)
        frequency[seen] = count(self.having(keys[seen], visible))
        return frequency

    def _add(self, document: Indexed) -> None:
        labels = {
            self.first_concept_key + self._row[c] for c in document.accepted if c in self._row
        }
        words = np.flatnonzero(self.counts(document.terms) > 0)
        keys = np.concatenate([words, np.fromiter(labels, np.intp)])
        new = keys[self._lines[keys] == 0]
        self._lines[new] = np.arange(self._used, self._used + len(new))
        self._used += len(new)
        slot, self._filled = self._filled, self._filled + 1
        lacking = np.array([self._used, slot // 64 + 1]) - self._bits.shape
        if (lacking > 0).any():
            more = np.where(lacking > 0, lacking + np.array(self._bits.shape) // 5, 0)
            self._bits = np.pad(self._bits, [(0, more[0]), (0, more[1])])
            self._current = np.pad(self._current, (0, 64 * more[1]))
        self._bits[self._lines[keys], slot // 64] |= np.uint64(1 << slot % 64)
        self._current[slot] = True
        self._slots[document.id] = slot, document
