"""Tell the line breaks that only wrap a sentence from those that end a heading or an item."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise, takewhile
from statistics import median

from lmtc_assist.text.cues import cues
from lmtc_assist.text.words import stemmer

LIST_MARKER = re.compile(r"[-–—•·◦▪*#>]+\s|[•◦▪]|\(?(?:\d{1,2}|[a-z]|[ivx]{1,4})[.)]\s+\D")
HEADING_END = re.compile(r":|(?<=\w) [-–—] ")

_FIELD = re.compile(r"[^\W\d][\w/&'-]*(?: [\w/&'-]+){0,4}(?::(?!\d)|\t)")
_NARROWEST, _WIDEST = 35, 160
_SLACK, _OVERLONG = 0.9, 1.3
"""Lines of one width on a page differ in their number of characters."""
_SHORTEST_LIST, _AROUND = 3, 6
_LONGEST_HEADING = 50


def wraps(lines: Sequence[str], language: str) -> set[int]:
    """The numbers of the stripped lines that the next one goes on with."""
    function_words = stemmer(language).function_words
    width = _width(lines, function_words)
    found: set[int] = set()
    for n, (line, following) in enumerate(pairwise(lines)):
        if not line or not following:
            continue
        mid_phrase = line[line.rfind(" ") + 1 :] in function_words or (
            following[-1] == "," and _is_one_phrase_in_capitals(line, following, function_words)
        )
        full = (
            len(line) <= _OVERLONG * width and len(line) + _first_word(following) > _SLACK * width
        )
        if not (full or mid_phrase or following[0].islower()):
            continue
        if LIST_MARKER.match(following) or heading(following, language):
            goes_on = False
        elif mid_phrase:
            goes_on = True
        elif _FIELD.match(following) and (following[0].isupper() or _FIELD.match(line)):
            goes_on = full and not following[0].isupper()
        elif full:  # "The" or "Whereas" opens a sentence.
            opening = following.split(None, 1)[0]
            goes_on = not (
                opening[1:].islower() and opening.istitle() and opening.lower() in function_words
            )
        else:  # The next line begins in lower case, as do all the items of some lists.
            is_item = line[0].islower() and n > 0 and lines[n - 1] and n - 1 not in found
            is_heading = line[-1] == ":" or line.isupper() or heading(line, language)
            goes_on = not (is_item or is_heading or _is_listed(lines, n, function_words))
        if goes_on:
            found.add(n)
    return found


def heading(line: str, language: str) -> str:
    """The kind of section that a line or a sentence opens, or ""."""
    name, *rest = HEADING_END.split(line[:_LONGEST_HEADING].lower(), maxsplit=1)
    name, role = name.strip("#*_=-[] \t"), cues(language).sections.role
    return role(name) or (role(f"{name}:") if rest else "")


def _is_one_phrase_in_capitals(line: str, following: str, function_words: Collection[str]) -> bool:
    """As in "THE COUNCIL OF THE EUROPEAN" and "UNION,", which no lower case shows to go on."""
    unfinished = line[-1].isalpha() and line.isupper() and following.isupper()
    return unfinished and sum(word in function_words for word in line.lower().split()) > 1


def _first_word(line: str) -> int:
    """Its length, with the space before it."""
    return (line.find(" ") + 1) or len(line) + 1


def _width(lines: Sequence[str], function_words: Collection[str]) -> float:
    """The usual length of the lines that stop in mid-sentence, or 0 if the text is not wrapped."""
    stopped = [
        len(line)
        for line, following in pairwise(lines)
        if _NARROWEST <= len(line) <= _WIDEST and following[:1].islower() and line[-1] not in ".;:"
    ]
    # In capitals, only a last word such as "OF" shows that a sentence goes on. One may be chance.
    capitals = [
        len(line)
        for line in lines[:-1]
        if _NARROWEST <= len(line) <= _WIDEST
        and line.isupper()
        and line.rpartition(" ")[2].lower() in function_words
    ]
    stopped += capitals if len(capitals) > 1 else []
    if not stopped:
        return 0
    width = median(stopped)
    longer = sum(len(line) for line in lines if len(line) > _OVERLONG * width)
    return width if 4 * longer < sum(map(len, lines)) else 0


def _is_listed(lines: Sequence[str], n: int, function_words: Collection[str]) -> bool:
    """Whether a line is in a run of short ones, none of which reads as part of a sentence."""
    sides = lines[max(0, n - _AROUND) : n + 1][::-1], lines[n : n + _AROUND]
    before, after = (list(takewhile(lambda s: 0 < len(s) < _NARROWEST, side)) for side in sides)
    run = before[1:] + after
    prose = any(line[-1] in ".!?" or line.split()[-1] in function_words for line in run)
    return len(run) >= _SHORTEST_LIST and not prose
