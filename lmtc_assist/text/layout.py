"""Tell the line breaks that only wrap a sentence from those that end a heading or an item."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise
from statistics import median

from lmtc_assist.text.cues import cues
from lmtc_assist.text.words import stemmer

LIST_MARKER = re.compile(r"[-–—•·◦▪*#>]+\s|[•◦▪]|\(?(?:\d{1,2}|[a-z]|[ivx]{1,4})[.)]\s+\D")

_FIELD = re.compile(r"[^\W\d][\w/&'-]*(?: [\w/&'-]+){0,4}(?::(?!\d)|\t)")
_NARROWEST, _WIDEST = 35, 160
_SLACK, _OVERLONG = 0.9, 1.3
"""Lines of one width on a page differ in their number of characters."""
_SHORTEST_LIST = 3
_LONGEST_HEADING = 50


def wraps(lines: Sequence[str], language: str) -> list[bool]:
    """For each stripped line but the last, whether the next goes on with it."""
    width, listed = _width(lines), _listed(lines, language)
    found: list[bool] = []
    for n in range(len(lines) - 1):
        line, following = lines[n], lines[n + 1]
        room_needed = len(line) + _first_word(following)
        full = len(line) <= _OVERLONG * width and room_needed > _SLACK * width
        if (
            not line
            or not following
            or not (full or _may_go_on(line, following, language))
            or LIST_MARKER.match(following)
            or heading(following, language)
        ):
            goes_on = False
        elif _ends_mid_phrase(line, language):
            goes_on = True
        elif _FIELD.match(following) and (following[0].isupper() or _FIELD.match(line)):
            goes_on = full and not following[0].isupper()
        elif full:
            goes_on = True
        else:  # The next line begins in lower case, as do all the items of some lists.
            is_item = line[0].islower() and n > 0 and lines[n - 1] and not found[-1]
            is_heading = line[-1] == ":" or line.isupper() or heading(line, language)
            goes_on = not (listed[n] or is_item or is_heading)
        found.append(goes_on)
    return found


def heading(line: str, language: str) -> str:
    """The kind of section that a line or a sentence opens, or ""."""
    name = line[:_LONGEST_HEADING].partition(":")[0].strip("#*_= \t")
    return cues(language).sections.role(name.lower())


def _may_go_on(line: str, following: str, language: str) -> bool:
    return following[0].islower() or _ends_mid_phrase(line, language)


def _ends_mid_phrase(line: str, language: str) -> bool:
    return line[line.rfind(" ") + 1 :] in stemmer(language).function_words


def _first_word(line: str) -> int:
    """Its length, with the space before it."""
    return (line.find(" ") + 1) or len(line) + 1


def _width(lines: Sequence[str]) -> float:
    """The usual length of the lines that stop in mid-sentence, or 0 if the text is not wrapped."""
    stopped = [
        len(line)
        for line, following in pairwise(lines)
        if _NARROWEST <= len(line) <= _WIDEST and following[:1].islower() and line[-1] not in ".;:"
    ]
    width = median(stopped) if stopped else 0
    longer = sum(len(line) for line in lines if len(line) > _OVERLONG * width)
    return width if 4 * longer < sum(map(len, lines)) else 0


def _listed(lines: Sequence[str], language: str) -> list[bool]:
    """Whether each line is in a run of short ones, none of which reads as part of a sentence."""
    found: list[bool] = []
    for short, run in groupby(lines, lambda line: 0 < len(line) < _NARROWEST):
        own = list(run)
        is_list = short and len(own) >= _SHORTEST_LIST
        is_list = is_list and not any(s[-1] in ".!?" or _ends_mid_phrase(s, language) for s in own)
        found += [is_list] * len(own)
    return found
