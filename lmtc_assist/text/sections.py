"""Find the sections of a note by their headings."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lmtc_assist.text.cues import cues
from lmtc_assist.text.layout import LIST_MARKER, heading

_LONGEST_ITEM = 4
"""In words. A longer sentence after a heading's own first is taken to be about something else."""
_LONGEST_HEADING = 40


class Section(NamedTuple):
    kind: str
    """A key of `[sections]` in the language's cues."""
    start: int
    """Of what follows the heading."""
    end: int


def sections(text: str, sentences: Sequence[tuple[int, int]], language: str) -> Iterator[Section]:
    """A section ends at the next heading or blank line. One whose heading shares its line ends
    sooner, with the short sentences and the list items that follow it: prose goes on unannounced.
    """
    current, inline = None, False
    for start, end in sentences:
        sentence = text[start:end]
        if kind := heading(sentence, language):
            yield from [current] if current else ()
            content = sentence.partition(":")[2].strip("*_ \t")
            current = Section(kind, start + sentence.index(":") + 1 if content else end, end)
            inline = bool(content)
        elif current:
            gap = text[current.end : start]
            ended = "\n\n" in gap and current.start < current.end
            if ended or ("\n" in gap and _looks_like_a_heading(sentence)):
                goes_on = False
            elif "\n" in gap:
                goes_on = not inline or bool(LIST_MARKER.match(text, start))
            else:  # Where commas part the items, a full stop ends the list.
                so_far = text[current.start : current.end]
                is_item = "," not in so_far and _is_item(sentence, language)
                goes_on = not inline or so_far.endswith(";") or is_item
            yield from () if goes_on else [current]
            current = current._replace(end=end) if goes_on else None
    yield from [current] if current else ()


def _looks_like_a_heading(sentence: str) -> bool:
    """One that the cues do not list. A short word in capitals is rather a finding: "COPD"."""
    name, colon, rest = sentence.partition(":")
    capitals = name.isupper() and len(name) > 2 * _LONGEST_ITEM and bool(colon or " " in name)
    return len(name) <= _LONGEST_HEADING and (capitals or bool(colon and not rest))


def _is_item(sentence: str, language: str) -> bool:
    turns = any(mark.role in ("end", "colon") for mark in cues(language).context.marks(sentence))
    return len(sentence.split()) <= _LONGEST_ITEM and not turns
