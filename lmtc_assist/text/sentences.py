"""Cut a normalised text into sentences. A line break or a semicolon always ends one."""

import re
from collections.abc import Iterator

import sentencex

from lmtc_assist.text.cues import cues
from lmtc_assist.text.words import base_language

# It begins with a plain class of characters, which the search can skip ahead to.
_END = re.compile(r"""[.!?;\n。](?:(?<=[.!?;])["'”’)]?\s+|(?<=\n)\s*|(?<=。))""")
_EPITHET = re.compile(r"(?:Coli|Aureus|Pylori|Diff(?:icile)?|Faecalis|Pneumoniae|Aeruginosa)\b")
"""People capitalise these after a genus's initial."""
_UNPAIRED = str.maketrans(dict.fromkeys("\"'“”‘’«»„()[]", " "))
_LONGEST, _LONGEST_ABBREVIATION = 600, 12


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
    abbreviations = cues(language).abbreviations
    for match in _END.finditer(text):
        (start, following), gap = match.span(), match[0]
        if gap[0] == "." and "\n" not in gap:
            before = text[max(0, start - _LONGEST_ABBREVIATION) : start]
            word, after = _last_word(before), text[following : following + 1]
            if word.lower() in abbreviations or (
                len(word) == 1 and _EPITHET.match(text, following)
            ):
                continue
            if after.islower() or after.isdigit():
                around = f"{before}. {text[following : following + _LONGEST_ABBREVIATION]}"
                if _runs_on(around, len(before) + 1, language):
                    continue
        yield start + len(gap.rstrip()), following


def _last_word(text: str) -> str:
    return text[max(text.rfind(" "), text.rfind("\n")) + 1 :].lstrip("(\"'“‘")


def _runs_on(around: str, place: int, language: str) -> bool:
    # It would also keep whole whatever stands in quotation marks or brackets.
    found = sentencex.get_sentence_boundaries(base_language(language), around.translate(_UNPAIRED))
    return not any(place <= sentence["end_index"] <= place + 1 for sentence in found)
