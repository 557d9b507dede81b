"""Find the words of a normalised text, with their offsets and the hashes of their stems."""

import sys
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.text.words import WORD, stemmer

PLAIN, JOINED, HALF = range(3)

_UNKNOWN, _GAP, _LETTER, _ALONE = range(4)
_classes = np.zeros(sys.maxunicode + 1, np.uint8)
"""Of each code point that has been met."""


class Tokens(NamedTuple):
    """In the order of the text, without function words."""

    ids: NDArray[np.uint32]
    starts: NDArray[np.intp]
    ends: NDArray[np.intp]
    readings: NDArray[np.int8]
    """A word that a hyphen broke at a line's end is there `JOINED`, and then as each `HALF`.
    Nothing in the text tells "pneu-monia" from "anti-dumping"."""


def word_spans(text: str) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The start and end of each match of `WORD`, several times as fast."""
    points = np.frombuffer(f" {text} ".encode("utf-32-le", "surrogatepass"), np.uint32)
    classes = _classes.take(points)
    if not classes.all():
        for point in np.unique(points[classes == _UNKNOWN]).tolist():
            _classes[point] = _class_of(chr(point))
        classes = _classes.take(points)
    edge = (classes[1:] != classes[:-1]) | (classes[1:] == _ALONE)
    return np.flatnonzero(edge & (classes[1:] > _GAP)), np.flatnonzero(edge & (classes[:-1] > _GAP))


def tokenize(text: str, mended: Sequence[int], language: str) -> Tokens:
    starts, ends = word_spans(text)
    readings = np.zeros(len(starts), np.int8)
    if mended:
        breaks = np.array(mended)
        words = starts.searchsorted(breaks, "right") - 1
        readings[words] = JOINED
        after = np.repeat(words + 1, 2)
        starts = np.insert(starts, after, np.column_stack([starts[words], breaks]).ravel())
        ends = np.insert(ends, after, np.column_stack([breaks, ends[words]]).ravel())
        readings = np.insert(readings, after, HALF)
    ids = stemmer(language).ids(map(text.__getitem__, map(slice, starts.tolist(), ends.tolist())))
    kept = np.flatnonzero(ids >= 0)
    return Tokens(ids[kept].astype(np.uint32), starts[kept], ends[kept], readings[kept])


def _class_of(character: str) -> int:
    if WORD.fullmatch(f"a{character}"):
        return _LETTER
    return _ALONE if WORD.fullmatch(character) else _GAP
