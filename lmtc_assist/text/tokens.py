"""Find the words of a normalised text, with their offsets and the hashes of their stems.

It works on arrays of code points: making a string of every word would take ten times as long.
"""

import sys
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.text.words import WORD, stemmer, term_id

PLAIN, JOINED, HALF = range(3)

_UNKNOWN, _GAP, _LETTER, _ALONE = range(4)
_classes = np.zeros(sys.maxunicode + 1, np.uint8)
"""Of each code point that has been met."""

_BASE = 0x9E3779B97F4A7C15
_SHORT_BITS, _SLOT_BITS = 16, 19
_FUNCTION_WORD = 2**32 - 1


class Tokens(NamedTuple):
    """In the order of the text, without function words."""

    ids: NDArray[np.uint32]
    starts: NDArray[np.intp]
    ends: NDArray[np.intp]
    readings: NDArray[np.int8]
    """A word that a hyphen broke at a line's end is there `JOINED`, and then as each `HALF`.
    Nothing in the text tells "pneu-monia" from "anti-dumping"."""


def word_spans(text: str) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The start and end of each match of `WORD`."""
    return _spans(_code_points(text))


def tokenize(text: str, mended: Sequence[int], language: str) -> Tokens:
    points = _code_points(text)
    starts, ends = _spans(points)
    readings = np.zeros(len(starts), np.int8)
    if mended:
        breaks = np.array(mended)
        words = starts.searchsorted(breaks, "right") - 1
        readings[words] = JOINED
        after = np.repeat(words + 1, 2)
        starts = np.insert(starts, after, np.column_stack([starts[words], breaks]).ravel())
        ends = np.insert(ends, after, np.column_stack([breaks, ends[words]]).ravel())
        readings = np.insert(readings, after, HALF)
    ids = _term_ids(text, starts, ends, _hashes(points, starts, ends), language)
    kept = (ids != _FUNCTION_WORD).nonzero()[0]
    return Tokens(ids[kept], starts[kept], ends[kept], readings[kept])


def _code_points(text: str) -> NDArray[np.uint32]:
    """With a space before and after."""
    return np.frombuffer(f" {text} ".encode("utf-32-le", "surrogatepass"), np.uint32)


def _spans(points: NDArray[np.uint32]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    classes = _classes.take(points)
    if not classes.all():
        for point in np.unique(points[classes == _UNKNOWN]).tolist():
            _classes[point] = _class_of(chr(point))
        classes = _classes.take(points)
    edge, in_word = (classes[1:] != classes[:-1]) | (classes[1:] == _ALONE), classes > _GAP
    return (edge & in_word[1:]).nonzero()[0], (edge & in_word[:-1]).nonzero()[0]


def _class_of(character: str) -> int:
    if WORD.fullmatch(f"a{character}"):
        return _LETTER
    return _ALONE if WORD.fullmatch(character) else _GAP


def _hashes(points: NDArray, starts: NDArray, ends: NDArray) -> NDArray[np.uint64]:
    """Rabin and Karp's polynomial hash of each word, from sums over the text's prefixes."""
    bits = len(points).bit_length()
    powers, inverses = _short_powers() if bits <= _SHORT_BITS else _powers(bits)
    sums = (points * powers[: len(points)]).cumsum()
    return (sums[ends] - sums[starts]) * inverses[starts]


@cache
def _short_powers() -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    return _powers(_SHORT_BITS)


def _powers(bits: int) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    base, inverse = (np.full(2**bits, pow(_BASE, sign, 2**64), np.uint64) for sign in (1, -1))
    return base.cumprod(), inverse.cumprod()


def _term_ids(
    text: str, starts: NDArray, ends: NDArray, hashes: NDArray[np.uint64], language: str
) -> NDArray[np.uint32]:
    """Only a word that is not in the cache is stemmed."""
    cached, slots = _cache(language), (hashes >> (64 - _SLOT_BITS)).view(np.int64)
    checks = hashes << _SLOT_BITS >> 32 | 1
    entries = cached.take(slots)
    if len(new := (entries >> 32 != checks).nonzero()[0]):
        words = map(text.__getitem__, map(slice, starts[new].tolist(), ends[new].tolist()))
        stems = map(stemmer(language).stem, words)
        ids = np.array([term_id(stem) if stem else _FUNCTION_WORD for stem in stems], np.uint64)
        cached[slots[new]] = entries[new] = checks[new] << 32 | ids
    return entries.astype(np.uint32)


@cache
def _cache(_language: str) -> NDArray[np.uint64]:
    """By the first bits of a word's hash: the next 32, and its id. Threads can share one number."""
    return np.zeros(2**_SLOT_BITS, np.uint64)
