"""How much of each term a sentence holds, where a word may stand for several stems in part."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from lmtc_assist.compiled import compiled

_LEAST_SHARE = 0.12
"""A term is not tried for a word that is less of it."""


class Readings(NamedTuple):
    """(tokens, readings): the stems that each token may stand for, and how well."""

    columns: NDArray[np.int32]
    """-1 for none."""
    weights: NDArray[np.float32]
    anchors: NDArray[np.bool_]
    """(tokens,): only the terms that one of these tokens is in are tried."""


class Overlaps(NamedTuple):
    terms: NDArray[np.intp]
    cover: NDArray[np.float32]
    """The most of the term that one sentence holds."""
    token: NDArray[np.int32]
    """The weightiest anchor in that sentence."""
    gap: NDArray[np.int32]
    """How many other words stand among the term's there. Of equal sentences, the tightest wins."""


def overlaps(
    shares: sparse.csr_array,
    by_stem: sparse.csr_array,
    readings: Readings,
    starts: NDArray[np.intp],
    least: float,
) -> Overlaps:
    """`shares` is (terms, stems) and `by_stem` its transpose. `starts` bounds the sentences."""
    terms = shares.indptr, shares.indices, shares.data
    stems = by_stem.indptr, by_stem.indices, by_stem.data
    cover, token, gap = _overlaps(*terms, *stems, *readings, starts, least)
    found = np.flatnonzero(cover)
    return Overlaps(found, cover[found], token[found], gap[found])


@compiled
def _overlaps(
    term_ends: NDArray,
    term_stems: NDArray,
    term_shares: NDArray,
    stem_ends: NDArray,
    stem_terms: NDArray,
    stem_shares: NDArray,
    columns: NDArray,
    weights: NDArray,
    anchors: NDArray,
    starts: NDArray,
    least: float,
) -> tuple[NDArray, NDArray, NDArray]:
    cover, token = np.zeros(len(term_ends) - 1, np.float32), np.empty(len(term_ends) - 1, np.int32)
    gaps, place = np.empty(len(cover), np.int32), np.empty(len(stem_ends), np.int32)
    held = np.zeros(len(stem_ends), np.float32)  # The last takes the column -1.
    anchor = np.full(len(stem_ends), -1, np.int32)
    for sentence in range(len(starts) - 1):
        tokens = range(starts[sentence], starts[sentence + 1])
        for at in tokens:
            for n in range(columns.shape[1]):
                if weights[at, n] > held[columns[at, n]]:
                    held[columns[at, n]] = weights[at, n]
                    anchor[columns[at, n]] = at if anchors[at] else -1
        for at in tokens:
            for stem in columns[at]:
                if stem < 0 or anchor[stem] != at:
                    continue
                for step in range(2 * len(tokens), -1, -1):  # Each stem keeps its nearest place.
                    other = at + (step + 1) // 2 * (1 if step % 2 else -1)
                    if tokens.start <= other < tokens.stop:
                        for n in range(columns.shape[1]):
                            place[columns[other, n]] = other
                for posting in range(stem_ends[stem], stem_ends[stem + 1]):
                    if stem_shares[posting] < _LEAST_SHARE:
                        continue
                    term, total, weightiest = stem_terms[posting], np.float32(0), True
                    for cell in range(term_ends[term], term_ends[term + 1]):
                        total += term_shares[cell] * held[term_stems[cell]]
                        if term_shares[cell] > stem_shares[posting]:
                            weightiest &= anchor[term_stems[cell]] < 0
                    if not weightiest or total < least or total < cover[term]:
                        continue
                    first, last, words = at, at, 0
                    for cell in range(term_ends[term], term_ends[term + 1]):
                        if held[term_stems[cell]] > 0:
                            other, words = place[term_stems[cell]], words + 1
                            first, last = min(first, other), max(last, other)
                    gap = max(0, last - first + 1 - words)
                    if total > cover[term] or gap < gaps[term]:
                        cover[term], token[term], gaps[term] = total, at, gap
        for at in tokens:
            for stem in columns[at]:
                held[stem], anchor[stem] = 0, -1
    return cover, token, gaps
