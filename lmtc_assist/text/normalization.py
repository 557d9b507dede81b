"""Undo what layout and typography did to a text, and keep the way back to its offsets."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from lmtc_assist.text.layout import LIST_MARKER, wraps
from lmtc_assist.text.words import INVISIBLE

_HYPHENS = "-\u2010\u2011"
_SPACES = re.compile(r"[\xa0\u2000-\u200a\u202f]")
_RUN_OF_SPACES = re.compile(r"   *")
# Combining accents and Hangul's loose letters join the character before them.
_COMBINING = "\u0300-\u036f\u1160-\u11ff\u3099\u309a"
# It begins with a plain class of characters, which the search can skip ahead to.
_TYPOGRAPHIC = re.compile(
    rf"[{_COMBINING}{INVISIBLE}\ufb00-\ufb06\u2010\u2011](?:(?<=[{_COMBINING}])[{_COMBINING}]*)?"
)


class _Edit(NamedTuple):
    start: int
    end: int
    replacement: str
    mends: bool = False
    """Whether it joins the two halves of a word that a hyphen broke at a line's end."""


@dataclass(frozen=True)
class Normalized:
    text: str
    """With composed accents, single spaces, and a line break only where a line really ends."""
    mended: list[int]
    """The places where a line-end hyphen was taken out. It may have belonged to the word."""
    _places: list[int]
    _shifts: list[int]

    def original(self, place: int) -> int:
        """The offset that a place had in the text as it was given."""
        return place + self._shifts[bisect_right(self._places, place)]


def normalize(text: str, language: str, one_line: bool = False) -> Normalized:
    edits: list[_Edit] = []
    if not text.isascii():
        text = _SPACES.sub(" ", text)
        edits += _typography(text)
    edits += [_Edit(*run.span(), " ") for run in _RUN_OF_SPACES.finditer(text)]
    edits += _line_breaks(text, language, one_line)
    pieces, mended, places, shifts, done = [], [], [], [0], 0
    for start, end, replacement, mends in sorted(edits, key=lambda edit: (edit.start, -edit.end)):
        if start >= done:
            pieces += [text[done:start], replacement]
            place, done = start - shifts[-1] + len(replacement), end
            if len(replacement) != end - start:
                places.append(place)
                shifts.append(end - place)
            if mends:
                mended.append(place)
    return Normalized("".join([*pieces, text[done:]]), mended, places, shifts)


def _typography(text: str) -> Iterator[_Edit]:
    for match in _TYPOGRAPHIC.finditer(text):
        start, end = match.span()
        if match[0][0] in INVISIBLE:
            yield _Edit(start, end, "")
        elif match[0] in _HYPHENS:
            yield _Edit(start, end, "-")
        elif match[0] >= "\ufb00":  # A ligature.
            yield _Edit(start, end, unicodedata.normalize("NFKC", match[0]))
        elif start and text[start - 1].isalpha():
            yield _Edit(start - 1, end, unicodedata.normalize("NFC", text[start - 1 : end]))


def _line_breaks(text: str, language: str, one_line: bool) -> Iterator[_Edit]:
    """Each with the white space around it."""
    raw = text.splitlines(keepends=True)
    lines = [line.strip() for line in raw]
    if len(lines) < 2:
        return
    wrapped = range(len(lines)) if one_line else wraps(lines, language)
    starts = [0, *accumulate(map(len, raw))]
    for n, following in pairwise(n for n, line in enumerate(lines) if line):
        line, first = lines[n], lines[following]
        is_plain = raw[n][len(line) :] == "\n" and raw[n + 1][0] == first[0]
        if is_plain and n not in wrapped and line[-1] not in f"\xad{_HYPHENS}":
            continue
        start = starts[n] + len(raw[n].rstrip())
        end = starts[following + 1] - len(raw[following].lstrip())
        if line[-1] == "\xad":
            yield _Edit(start - 1, end, "")
        elif line[-1] in _HYPHENS and following == n + 1 and _is_broken(line, first):
            capitals = line[-2].isupper() and first[0].isupper() and first[:2].isupper()
            if capitals or (first[0].islower() and not line[-2].isdigit()):
                yield _Edit(start - 1, end, "", mends=True)
            else:
                yield _Edit(start - 1, end, "-")
        elif n in wrapped:
            yield _Edit(start, end, " ")
        else:
            yield _Edit(start, end, "\n" if following == n + 1 else "\n\n")


def _is_broken(line: str, following: str) -> bool:
    is_word = line[-2:-1].isalnum() or bool(line[:-1] and unicodedata.combining(line[-2]))
    return is_word and following[0].isalnum() and not LIST_MARKER.match(following)
