"""The side of the body that a sentence states beside some of its words."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from itertools import pairwise

from lmtc_assist.text.cues import Mark, cues

LEFT, RIGHT, BILATERAL = SIDES = ("left", "right", "bilateral")

_FARTHEST = 25
_JOINED = re.compile(r"\s*(?:[/&]|(?:and|y|e|en|et|und)(?:\s+\w{1,3})?)\s*", re.IGNORECASE)


def sides(sentence: str, language: str) -> list[Mark]:
    """The words that state one. "Left and right" is one statement."""
    stated = [mark for mark in cues(language).sides.marks(sentence) if mark.role in SIDES]
    for at, (one, other) in enumerate(pairwise(stated)):
        if one.role != other.role and _JOINED.fullmatch(sentence, one.end, other.start):
            return [*stated[:at], Mark(BILATERAL, one.start, other.end), *stated[at + 2 :]]
    return stated


def side_beside(sentence: str, words: Iterable[tuple[int, int]], language: str) -> str:
    """The one nearest to any of the words, with no comma between, or ""."""
    stated, gaps = sides(sentence, language), []
    for first, last in words if stated else ():
        after = bisect_left(stated, last, key=lambda side: side.start)
        beside = stated[max(0, after - 1) : after + 1]
        # A name's own "right" is no word of the mention when the text says "left knee".
        if not any(a <= first < b for _, a, b in beside):
            gaps += [(sentence[min(b, last) : max(a, first)], side) for side, a, b in beside]
    near = [(len(gap), side) for gap, side in gaps if "," not in gap]
    distance, side = min(near, default=(0, ""))
    tied = any(gap == distance and other != side for gap, other in near)
    return side if distance <= _FARTHEST and not tied else ""
