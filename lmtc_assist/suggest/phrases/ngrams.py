"""Which runs of up to three words go with which concept, in documents that have only labels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.compiled import compiled
from lmtc_assist.suggest.arrays import Rows
from lmtc_assist.suggest.phrases.occurrences import Tokens

LONGEST = 3
_SLOT_BITS = np.uint64(20)
_SLOT = np.uint64(2**20 - 1)
_COUNTED = 64
"""The labels of a commoner n-gram's documents are estimated from the latest so many."""
_LEAST_DICE = 0.08
_FEWEST_HITS = 3
_VALUES = ("best", "strength", "hits", "tries", "rival", "fresh", "sum", "precision", "own", "rule")
_BEST, _STRENGTH, _HITS, _TRIES, _RIVAL, _FRESH, _SUM, _PRECISION, _OWN, _RULE = range(len(_VALUES))


def keys(tokens: Tokens) -> tuple[NDArray[np.uint64], NDArray[np.intp], NDArray[np.intp]]:
    """Each n-gram's hash, which ignores the order of its words, its first token and its length."""
    return _keys(tokens.ids, tokens.sentences)


class Associations:
    """Of some finished documents, which are numbered from the newest.

    An n-gram's strength for a concept is Dice's coefficient of their documents, times
    hits / (hits + 1) so that a single coincidence counts for little. That would miss a rare way
    to say a common concept. So it is at least the n-gram's worth as a `rule`: how much more
    surely it has brought this concept than any other.
    """

    def __init__(self, ngrams: Sequence[NDArray[np.uint64]], labels: Sequence[Rows]) -> None:
        slots = np.arange(len(ngrams), dtype=np.uint64).repeat(list(map(len, ngrams)))
        postings = np.sort(np.concatenate([np.empty(0, np.uint64), *ngrams]) | slots)
        self._slots, known = (postings & _SLOT).astype(np.int32), postings & ~_SLOT
        starts = np.flatnonzero(np.r_[True, known[1:] != known[:-1]][: len(known)])
        self._keys = np.append(known[starts], ~np.uint64(0))
        self._starts = np.append(starts, [len(known)] * 2)
        every = np.concatenate([np.empty(0, np.intp), *labels])
        self.rows, self._labels, counts = np.unique(every, return_inverse=True, return_counts=True)
        self._frequency = counts.astype(np.float32)
        self._ends = np.cumsum([0, *map(len, labels)], dtype=np.intp)
        table = self._associate(np.arange(len(starts)), np.ones(len(starts), np.float32), 0)
        self._strongest, self._total = table[_STRENGTH], table[_SUM]

    def find(
        self, ngrams: NDArray[np.uint64], preference: NDArray[np.float32], fresh: int
    ) -> tuple[Rows, dict[str, NDArray]]:
        """The concepts that go with any of a text's distinct n-grams, and how well.

        The first `fresh` documents are newer than the model.
        """
        numbers = self._keys.searchsorted(ngrams)
        numbers[self._keys[numbers] != ngrams] = len(self._keys) - 1
        table = self._associate(numbers, preference, fresh)
        at = np.flatnonzero(table[_STRENGTH])
        values = dict(zip(_VALUES, table[:, at], strict=True))
        values |= {
            "frequency": self._frequency[at],
            "lead": values["strength"] / self._strongest[at],
            "share": values["sum"] / self._total[at],
            "sum": values["sum"] ** 0.25,
        }
        return self.rows[at], values

    def _associate(self, numbers: NDArray, preference: NDArray, fresh: int) -> NDArray[np.float32]:
        documents = self._starts, self._slots, self._ends, self._labels, self._frequency
        return _associate(numbers, preference, *documents, fresh).T


@compiled
def _keys(ids: NDArray, sentences: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    found = np.empty(LONGEST * len(ids), np.uint64)
    firsts, lengths, filled = np.empty(len(found), np.intp), np.empty(len(found), np.intp), 0
    for first in range(len(ids)):
        key = np.uint64(0)
        for at in range(first, min(first + LONGEST, len(ids))):
            if sentences[at] == sentences[first]:
                mixed = (np.uint64(ids[at]) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
                key += (mixed ^ mixed >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
                found[filled] = key >> _SLOT_BITS << _SLOT_BITS
                firsts[filled], lengths[filled] = first, at - first + 1
                filled += 1
    return found[:filled], firsts[:filled], lengths[:filled]


@compiled
def _associate(
    numbers: NDArray,
    preference: NDArray,
    starts: NDArray,
    slots: NDArray,
    ends: NDArray,
    labels: NDArray,
    frequency: NDArray,
    fresh: int,
) -> NDArray[np.float32]:
    """(concepts, `_VALUES`). The first six are of each concept's best n-gram."""
    table = np.zeros((len(frequency), len(_VALUES)), np.float32)
    merit, counts = np.zeros(len(frequency), np.float32), np.zeros((len(frequency), 4), np.float32)
    touched, base = np.empty(len(frequency) + 1, np.intp), frequency / np.float32(len(ends) + 8)
    gains = np.zeros(2)  # The highest two of an n-gram.
    for ngram in range(len(numbers)):
        start = starts[numbers[ngram]]
        tries = starts[numbers[ngram] + 1] - start
        counted, filled = min(tries, _COUNTED), 0
        for slot in slots[start : start + counted]:
            for at in range(ends[slot], ends[slot + 1]):
                touched[filled] = labels[at]
                filled += counts[labels[at], 0] == 0
                counts[labels[at], 0] += 1
                counts[labels[at], 1] += slot < fresh
        top, surest, scale = 0.0, -1, tries / max(counted, 1)
        for concept in touched[:filled]:
            hits = counts[concept, 2] = min(counts[concept, 0] * scale, frequency[concept])
            counts[concept, 3] = 0
            if 2 * hits > _LEAST_DICE * (tries + frequency[concept] + 1):
                counts[concept, 3] = 2 * hits * hits / (tries + frequency[concept] + 1) / (hits + 1)
                top = max(top, counts[concept, 3])
            if hits >= _FEWEST_HITS and 3 * hits > 2 * tries:
                gain = ((hits - 0.5) / (tries + 1) - base[concept]) / (1 - base[concept])
                gains[1] = max(gains[1], min(gain, gains[0]))
                if gain > gains[0]:
                    gains[0], surest = gain, concept
        rule, gains[:] = gains[0] - gains[1], 0
        if rule > 0:
            table[surest, _RULE] = max(table[surest, _RULE], rule)
            counts[surest, 3] = max(counts[surest, 3], rule**2)
            top = max(top, rule**2)
        for concept in touched[:filled]:
            hits, strength = counts[concept, 2], counts[concept, 3]
            if strength > 0:
                precision = (hits - 0.5) / (tries + 1)
                table[concept, _SUM] += strength**4
                table[concept, _PRECISION] = max(table[concept, _PRECISION], precision)
                table[concept, _OWN] = max(table[concept, _OWN], precision * strength / top)
                if strength * preference[ngram] > merit[concept]:
                    merit[concept] = strength * preference[ngram]
                    table[concept, _BEST], table[concept, _STRENGTH] = ngram, strength
                    table[concept, _HITS], table[concept, _TRIES] = hits, tries
                    table[concept, _RIVAL] = strength / top
                    table[concept, _FRESH] = counts[concept, 1] / counts[concept, 0]
            counts[concept, 0], counts[concept, 1] = 0, 0
    return table
