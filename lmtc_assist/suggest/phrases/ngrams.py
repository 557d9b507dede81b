"""Which runs of up to three words go with which concept, in documents that have only labels."""

from collections.abc import Sequence
from itertools import chain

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

    def __init__(
        self, ngrams: Sequence[NDArray[np.uint64]], labels: Sequence[Sequence[int]]
    ) -> None:
        postings = np.concatenate([np.empty(0, np.uint64), *ngrams])
        _add_slots(postings, np.cumsum([0, *map(len, ngrams)], dtype=np.intp))
        postings.sort()
        self._slots, self._keys, self._starts, numbers, times = _index(postings, len(ngrams))
        every = np.fromiter(chain.from_iterable(labels), np.intp)
        self.rows, self._labels, counts = np.unique(every, return_inverse=True, return_counts=True)
        self._frequency = counts.astype(np.float32)
        self._ends = np.cumsum([0, *map(len, labels)], dtype=np.intp)
        table = self._associate(numbers, np.ones_like(times), times, 0)
        self._strongest, self._total = table[_STRENGTH], table[_SUM]

    def find(
        self, ngrams: NDArray[np.uint64], preference: NDArray[np.float32], fresh: int
    ) -> tuple[Rows, dict[str, NDArray]]:
        """The concepts that go with any of a text's distinct n-grams, and how well.

        The first `fresh` documents are newer than the model.
        """
        numbers = self._keys.searchsorted(ngrams)
        numbers[self._keys[numbers] != ngrams] = len(self._keys) - 1
        table = self._associate(numbers, preference, np.ones_like(preference), fresh)
        at = np.flatnonzero(table[_STRENGTH])
        values = dict(zip(_VALUES, table[:, at], strict=True))
        values |= {
            "frequency": self._frequency[at],
            "lead": values["strength"] / self._strongest[at],
            "share": values["sum"] / self._total[at],
            "sum": values["sum"] ** 0.25,
        }
        return self.rows[at], values

    def _associate(
        self, numbers: NDArray, preference: NDArray, times: NDArray, fresh: int
    ) -> NDArray[np.float32]:
        documents = self._starts, self._slots, self._ends, self._labels, self._frequency
        return _associate(numbers, preference, times, *documents, fresh).T


@compiled
def _add_slots(ngrams: NDArray, ends: NDArray) -> None:
    for slot in range(len(ends) - 1):
        for at in range(ends[slot], ends[slot + 1]):
            ngrams[at] |= np.uint64(slot)


@compiled
def _index(postings: NDArray, documents: int) -> tuple[NDArray, NDArray, NDArray, NDArray, NDArray]:
    """Each posting's document, the keys, and where each key starts. The last key has none.

    Most n-grams have just one document, and those of the same one are all alike. So it also gives
    the n-grams that stand for all, with how many each stands for.
    """
    slots, starts = np.empty(len(postings), np.int32), np.empty(len(postings) + 2, np.int32)
    keys, count = np.empty(len(postings) + 1, np.uint64), 0
    for at in range(len(postings)):
        slots[at], key = postings[at] & _SLOT, postings[at] & ~_SLOT
        if not count or keys[count - 1] != key:
            keys[count], starts[count] = key, at
            count += 1
    keys[count], starts[count : count + 2] = ~np.uint64(0), len(postings)
    numbers, times = np.empty(count, np.intp), np.empty(count, np.float32)
    standing, filled = np.full(documents, -1), 0
    for number in range(count):
        is_lone, slot = starts[number + 1] - starts[number] == 1, slots[starts[number]]
        if is_lone and standing[slot] >= 0:
            times[standing[slot]] += 1
            continue
        if is_lone:
            standing[slot] = filled
        numbers[filled], times[filled] = number, 1
        filled += 1
    return slots, keys[: count + 1], starts[: count + 2], numbers[:filled], times[:filled]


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
    times: NDArray,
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
                table[concept, _SUM] += times[ngram] * strength**4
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
