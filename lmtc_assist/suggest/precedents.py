"""Counts over the finished documents: which have a word, which have a concept, which have both.

Each word and concept has a bit for each document, so any of them can be intersected when asked.
Nothing is trained, and a document counts as soon as it is finished.
"""

import threading
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.compiled import compiled
from lmtc_assist.suggest.terms import TermIndex
from lmtc_assist.text import Indexed, Terms
from lmtc_assist.text.features import joined
from lmtc_assist.text.lookup import Lookup
from lmtc_assist.text.words import TITLE_BIT

Bits = NDArray[np.uint64]
"""A set of documents."""

_BATCH = 2_000


class Precedents:
    """A key is a stem of the taxonomy's names, the same stem in a title, or a concept."""

    def __init__(self, index: TermIndex) -> None:
        self._row = index.row
        self.first_title_key = len(index.stems)
        self.first_concept_key = 2 * len(index.stems)
        self._lookup = Lookup(np.concatenate([index.stem_ids, index.stem_ids + TITLE_BIT]))
        self._lines = np.zeros(self.first_concept_key + len(index.ids), np.int32)
        """Each key's line of `_bits`. Keys that no document has share line 0, which is empty."""
        self._totals = np.zeros(len(self._lines), np.int32)
        """How many bits each key has, those of corrected and reopened documents too."""
        self._used = 1
        self._bits = np.zeros((1, 1), np.uint64)
        self._slots: dict[str, tuple[int, Indexed]] = {}
        self._filled = 0
        self._current = np.zeros(64, bool)
        self._lock = threading.Lock()

    def counts(self, terms: Terms) -> NDArray[np.uint8]:
        """How often a text has each stem, then how often its title does."""
        counts, keys = np.zeros(self.first_concept_key, np.uint8), self._lookup.find(terms["id"])
        counts[keys[keys >= 0]] = terms["count"][keys >= 0]
        return counts

    def update(self, changed: Iterable[Indexed]) -> None:
        """Take in documents that were finished, corrected or reopened."""
        latest = {document.id: document for document in changed}
        finished = [document for document in latest.values() if document.done]
        with self._lock:
            for document_id in latest.keys() & self._slots.keys():
                self._current[self._slots.pop(document_id)[0]] = False
            self._make_room(self._used, self._filled + len(finished))
            for start in range(0, len(finished), _BATCH):
                self._add(finished[start : start + _BATCH])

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
        """The visible documents that have all of these keys."""
        with self._lock:
            return np.bitwise_and.reduce(self._bits[self._lines[keys], : len(visible)]) & visible

    def count(self, keys: NDArray[np.integer], within: Bits) -> NDArray[np.float32]:
        """For each row of keys, how many documents of a set have them all."""
        with self._lock:
            return _count(self._bits, self._lines[keys], within)

    def frequency(self, rows: NDArray[np.intp], visible: Bits) -> NDArray[np.float32]:
        """How many visible documents have each concept. Few are hidden, so those are counted."""
        keys = self.first_concept_key + rows
        with self._lock:
            hidden = np.full(-(-self._filled // 64), ~np.uint64(0))
            hidden[: len(visible)] = ~visible[: len(hidden)]
            return np.float32(self._totals[keys]) - _count(
                self._bits, self._lines[keys, None], hidden
            )

    def _add(self, documents: Sequence[Indexed]) -> None:
        slots = np.arange(self._filled, self._filled + len(documents))
        words = self._lookup.find(joined([d.terms for d in documents])["id"])
        labels = [{self._row[c] for c in d.accepted if c in self._row} for d in documents]
        concepts = np.array([row for own in labels for row in own], np.int32)
        keys = np.concatenate([words, self.first_concept_key + concepts])
        lengths = [*(len(d.terms) for d in documents), *map(len, labels)]
        keys, owners = keys[keys >= 0], np.repeat(np.tile(slots, 2), lengths)[keys >= 0]
        added = np.bincount(keys, minlength=len(self._lines))
        new = np.flatnonzero((added > 0) & (self._lines == 0))
        self._lines[new] = np.arange(self._used, self._used + len(new))
        self._totals += added
        self._used, self._filled = self._used + len(new), self._filled + len(documents)
        self._make_room(self._used, self._filled)
        _set(self._bits, self._lines[keys], owners)
        self._current[slots] = True
        self._slots.update(
            (d.id, (slot, d)) for slot, d in zip(slots.tolist(), documents, strict=True)
        )

    def _make_room(self, lines: int, documents: int) -> None:
        lacking = np.array([lines, documents // 64 + 1]) - self._bits.shape
        if (lacking > 0).any():
            more = np.where(lacking > 0, lacking + np.array(self._bits.shape) // 5, 0)
            self._bits = np.pad(self._bits, [(0, more[0]), (0, more[1])])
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
