"""Which finished documents have each of many keys, such as words or concepts.

Each key has a bit for each document, so any of them can be intersected when asked.
"""

import threading
from collections.abc import Callable, Sequence
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.compiled import compiled
from lmtc_assist.suggest.index import Visible
from lmtc_assist.text import Indexed

Bits = NDArray[np.uint64]
"""A set of documents."""
KeysOf = Callable[[Sequence[Indexed]], tuple[NDArray[np.integer], NDArray[np.integer]]]
"""Gives every key of some documents, and the place among them of each one's document."""

_BATCH = 2_000


class Bitsets:
    """Safe to share between threads."""

    def __init__(self, keys: int, keys_of: KeysOf) -> None:
        self._keys_of = keys_of
        self._lines = np.zeros(keys, np.int32)
        """Each key's line of `_bits`. Keys that no document has share line 0, which is empty."""
        self._used = 1
        self._bits = np.zeros((1, 1), np.uint64)
        self._slots: dict[str, int] = {}
        self._filled = 0
        self._current = np.zeros(64, bool)
        self._views: WeakKeyDictionary[Visible, Bits] = WeakKeyDictionary()
        self._lock = threading.Lock()

    def update(self, changed: Sequence[Indexed]) -> None:
        """Take in documents that were finished, corrected or reopened."""
        finished = [document for document in changed if document.done]
        with self._lock:
            for document in changed:
                if document.id in self._slots:
                    self._current[self._slots.pop(document.id)] = False
            self._make_room(self._used, self._filled + len(finished))
            for start in range(0, len(finished), _BATCH):
                self._add(finished[start : start + _BATCH])

    def others(self, document_id: str, visible: Visible) -> Bits:
        """The visible documents, less this one."""
        with self._lock:
            if visible not in self._views:
                shown = self._current.copy()
                shown[[self._slots[d] for d in visible.uncounted if d in self._slots]] = False
                self._views[visible] = np.packbits(shown, bitorder="little").view("<u8")
            others, own = self._views[visible].copy(), self._slots.get(document_id)
        if own is not None and own // 64 < len(others):
            others[own // 64] &= ~np.uint64(1 << own % 64)
        return others

    def having(self, keys: NDArray[np.integer], within: Bits) -> Bits:
        """The documents of a set that have all of these keys."""
        with self._lock:
            return np.bitwise_and.reduce(self._bits[self._lines[keys], : len(within)]) & within

    def count(self, keys: NDArray[np.integer], within: Bits) -> NDArray[np.float32]:
        """For each row of keys, how many documents of a set have them all."""
        with self._lock:
            return _count(self._bits, self._lines[keys], within)

    def _add(self, documents: Sequence[Indexed]) -> None:
        slots = np.arange(self._filled, self._filled + len(documents))
        keys, owners = self._keys_of(documents)
        new = np.flatnonzero(np.bincount(keys, minlength=len(self._lines)) * (self._lines == 0))
        self._lines[new] = np.arange(self._used, self._used + len(new))
        self._used, self._filled = self._used + len(new), self._filled + len(documents)
        self._make_room(self._used, self._filled)
        _set(self._bits, self._lines[keys], slots[owners])
        self._current[slots] = True
        self._slots.update(zip((d.id for d in documents), slots.tolist(), strict=True))

    def _make_room(self, lines: int, documents: int) -> None:
        lacking = np.array([lines, documents // 64 + 1]) - self._bits.shape
        if (lacking > 0).any():
            # Spare lines take no memory until they are written, but spare words in a line do.
            more = np.where(lacking > 0, lacking + np.array(self._bits.shape) // (1, 5), 0)
            # Not `np.pad`, which would write, and so occupy, all of the spare room.
            old, (lines, words) = self._bits, more + self._bits.shape
            self._bits = np.zeros((lines, words), np.uint64)
            self._bits[: len(old), : old.shape[1]] = old
            self._current = np.pad(self._current, (0, 64 * more[1]))


@compiled
def _set(bits: NDArray, lines: NDArray, slots: NDArray) -> None:
    for n in range(len(lines)):
        bits[lines[n], slots[n] >> 6] |= np.uint64(1) << np.uint64(slots[n] & 63)


@compiled
def _count(bits: NDArray, lines: NDArray, within: Bits) -> NDArray[np.float32]:
    def ones(x: np.uint64) -> np.uint64:  # The compiler knows this idiom as one instruction.
        x = x - ((x >> np.uint64(1)) & np.uint64(0x5555555555555555))
        pairs = np.uint64(0x3333333333333333)
        x = (x & pairs) + ((x >> np.uint64(2)) & pairs)
        x = (x + (x >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
        return (x * np.uint64(0x0101010101010101)) >> np.uint64(56)

    words, filled = np.empty(len(within), np.uint32), 0
    for word in range(len(within)):
        words[filled] = word
        filled += within[word] != 0
    counts, shared = np.zeros(len(lines), np.float32), np.empty_like(within)
    for n in range(len(lines)):
        total = np.uint64(0)
        if lines[n, 0] == 0:
            continue
        if 5 * filled < len(within):  # A rare concept's documents: visit those alone.
            for at in range(filled):
                x = within[words[at]]
                for key in range(lines.shape[1]):
                    x &= bits[lines[n, key], words[at]]
                total += ones(x)
        else:
            line = bits[lines[n, 0]]
            for word in range(len(within)):
                shared[word] = within[word] & line[word]
            for key in range(1, lines.shape[1]):
                if lines[n, key] != lines[n, 0]:
                    line = bits[lines[n, key]]
                    for word in range(len(within)):
                        shared[word] &= line[word]
            for word in range(len(within)):
                total += ones(shared[word])
        counts[n] = total
    return counts
