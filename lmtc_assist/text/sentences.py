"""Cut a normalised text into sentences. A line break or a semicolon always ends one."""

import re
from collections.abc import Iterator
from functools import lru_cache

import sentencex

from lmtc_assist.text.cues import cues
from lmtc_assist.text.words import base_language

# It begins with a plain class of characters, which the search can skip ahead to.
_END = re.compile(r"""[.!?;\n。](?:(?<=[.!?;])["'”’)]?\s+|(?<=\n)\s*|(?<=。))""")
_FIRST_WORD = re.compile(r"\d|[^\W\d]+")
_EPITHETS = (
    "Coli",
    "Aureus",
    "Pylori",
    "Diff",
    "Difficile",
    "Faecalis",
    "Pneumoniae",
    "Aeruginosa",
)
"""People capitalise these after a genus's initial."""
_LONGEST, _LONGEST_WORD = 600, 12


def sentences(text: str, language: str) -> Iterator[tuple[int, int]]:
    """The start and end of each. A text with no punctuation is cut at spaces."""
    start = 0
    for end, following in (*_ends(text, language), (len(text.rstrip()), 0)):
        while end - start > _LONGEST:
            space = text.rfind(" ", start + 1, start + _LONGEST)
            cut = space if space > 0 else start + _LONGEST
            yield start, cut
            start = cut + (space > 0)
        if end > start:
            yield start, end
        start = following


def _ends(text: str, language: str) -> Iterator[tuple[int, int]]:
    """Where each sentence but the last ends, and where the next starts.

    The library decides on a full stop before a small letter or a digit. Before a capital it would
    run on from "hepatitis B.", "5 mm." or "Asthma: no.", and carry a denial along.
    """
    for match in _END.finditer(text):
        (start, following), gap = match.span(), match[0]
        if gap[0] == "." and "\n" not in gap:
            before = text[max(0, start - _LONGEST_WORD) : start].rsplit(None, 1) or [""]
            after = _FIRST_WORD.match(text, following, following + _LONGEST_WORD)
            if _runs_on(before[-1], after[0] if after else "", language):
                continue
        yield start + len(gap.rstrip()), following


@lru_cache(maxsize=10_000)
def _runs_on(word: str, following: str, language: str) -> bool:
    """Whether a full stop between two words is an abbreviation's."""
    word = word.lstrip("(\"'“‘")
    if word.lower() in cues(language).abbreviations or (len(word) == 1 and following in _EPITHETS):
        return True
    if not (following[:1].islower() or following.isdigit()):
        return False
    found = sentencex.get_sentence_boundaries(base_language(language), f"{word}. {following}")
    return len(found) == 1
