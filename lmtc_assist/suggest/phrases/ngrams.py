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
_VALUES = ("best", "strength", "hits", "tries", "rival", "fresh", "sum", "precision", "own")
_BEST, _STRENGTH, _HITS, _TRIES, _RIVAL, _FRESH, _SUM, _PRECISION, _OWN = range(len(_VALUES))


def keys(tokens: Tokens) -> tuple[NDArray[np.uint64], NDArray[np.intp], NDArray[np.intp]]:
    """Each n-gram's hash, which ignores the order of its words, its first token and its length."""
    return _keys(tokens.ids, tokens.sentences)


class Associations:
    """Of some finished documents, which are numbered from the newest.

    An n-gram's strength for a concept is Dice's coefficient of their documents, times
    hits / (hits + 1) so that a single coincidence counts for little.
    """

    def __init__(self, ngrams: Sequence[NDArray[np.uint64]], labels: Sequence[Rows]) -> None:
        slots = np.arange(len(ngrams), dtype=np.uint64).repeat(list(map(len, ngrams)))
        self._postings = np.sort(np.concatenate([np.empty(0, np.uint64), *ngrams]) | slots)
        every = np.concatenate([np.empty(0, np.intp), *labels])
        self.rows, self._labels, counts = np.unique(every, return_inverse=True, return_counts=True)
        self._frequency = counts.astype(np.float32)
        self._ends = np.cumsum([0, *map(len, labels)], dtype=np.intp)
        self.documents = len(labels)
        known = self._postings & ~_SLOT
        starts = np.flatnonzero(np.r_[True, known[1:] != known[:-1]][: len(known)])
        bounds = starts, np.append(starts[1:], len(known))[: len(starts)]
        table = self._associate(*bounds, np.ones(len(starts), np.float32), self._frequency, -1, 0)
        self._strongest, self._total = table[_STRENGTH], table[_SUM]

    def find(
        self, ngrams: NDArray[np.uint64], preference: NDArray[np.float32], own: int, fresh: int
    ) -> tuple[Rows, dict[str, NDArray]]:
        """The concepts that go with any of a text's distinct n-grams, and how well.

        The document numbered `own` is left out. The first `fresh` are newer than the model.
        """
        frequency = self._frequency.copy()
        if own >= 0:
            frequency[self._labels[self._ends[own] : self._ends[own + 1]]] -= 1
        starts = self._postings.searchsorted(ngrams)
        stops = self._postings.searchsorted(ngrams | _SLOT, "right")
        table = self._associate(starts, stops, preference, frequency, own, fresh)
        at = np.flatnonzero(table[_STRENGTH])
        values = dict(zip(_VALUES, table[:, at], strict=True))
        values |= {
            "frequency": frequency[at],
            "lead": (values["strength"] / self._strongest[at].clip(min=1e-6)).clip(max=1),
            "share": (values["sum"] / self._total[at].clip(min=1e-12)).clip(max=1),
            "sum": values["sum"] ** 0.25,
        }
        return self.rows[at], values

    def _associate(
        self,
        starts: NDArray,
        stops: NDArray,
        preference: NDArray,
        frequency: NDArray,
        own: int,
        fresh: int,
    ) -> NDArray[np.float32]:
        documents = self._postings, self._ends, self._labels, frequency
        return _associate(starts, stops, preference, *documents, own, fresh).T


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
    starts: NDArray,
    stops: NDArray,
    preference: NDArray,
    postings: NDArray,
    ends: NDArray,
    labels: NDArray,
    frequency: NDArray,
    own: int,
    fresh: int,
) -> NDArray[np.float32]:
    """(concepts, `_VALUES`). The first six are of each concept's best n-gram."""
    table = np.zeros((len(frequency), len(_VALUES)), np.float32)
    merit, counts = np.zeros(len(frequency), np.float32), np.zeros((len(frequency), 4), np.float32)
    touched = np.empty(len(frequency), np.intp)
    for ngram in range(len(starts)):
        tries, counted, filled, top = stops[ngram] - starts[ngram], 0, 0, 0.0
        for posting in postings[starts[ngram] : min(stops[ngram], starts[ngram] + _COUNTED)]:
            slot = np.int64(posting & _SLOT)
            if slot == own:
                tries -= 1
                continue
            counted += 1
            for at in range(ends[slot], ends[slot + 1]):
                if counts[labels[at], 0] == 0:
                    touched[filled] = labels[at]
                    filled += 1
                counts[labels[at], 0] += 1
                counts[labels[at], 1] += slot < fresh
        for n in range(filled):
            concept = touched[n]
            hits = min(counts[concept, 0] * tries / counted, frequency[concept])
            dice = 2 * hits / (tries + frequency[concept] + 1)
            counts[concept, 2] = hits
            counts[concept, 3] = dice * hits / (hits + 1) if dice > _LEAST_DICE else 0
            top = max(top, counts[concept, 3])
        for n in range(filled):
            concept = touched[n]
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
