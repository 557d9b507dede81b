"""Find the sections of a note by their headings."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lmtc_assist.text.cues import cues
from lmtc_assist.text.layout import HEADING_END, LIST_MARKER, heading

OTHER = "other"

_BY_PROBLEM = ("diagnoses", "course", "plan")
"""Sections that have a paragraph for each problem, often under that problem's own heading."""
_LONGEST_ITEM = 4
"""In words. A longer sentence after a heading's own first is taken to be about something else."""
_LONGEST_HEADING = 40


class Section(NamedTuple):
    kind: str
    """A key of `[sections]` in the language's cues, or OTHER under a heading that they lack."""
    start: int
    """Of what follows the heading."""
    end: int
    heading: int
    """Where the heading starts."""


def sections(text: str, sentences: Sequence[tuple[int, int]], language: str) -> Iterator[Section]:
    """A section ends at the next heading or blank line. One whose heading shares its line ends
    sooner, with the short sentences and the list items that follow it: prose goes on unannounced.
    """
    current, inline = None, False
    for start, end in sentences:
        sentence = text[start:end]
        kind, parted = heading(sentence, language), HEADING_END.search(sentence)
        content = sentence[parted.end() :].strip("*_ \t") if parted else ""
        if current and kind == "findings" and content and current.kind in _BY_PROBLEM:
            kind = ""  # "Labs: repeat in a week" and "PE: on heparin" are items of a plan.
        if current and not kind and _goes_on(current, inline, text, (start, end), language):
            current = current._replace(end=end)
            continue
        yield from [current] if current else ()
        current, inline = None, bool(content)
        if kind or (text[start - 1] == "\n" and _looks_like_a_heading(sentence)):
            begins = start + parted.end() if parted and content else end
            current = Section(kind or OTHER, begins, end, start)
    yield from [current] if current else ()


def _goes_on(
    section: Section, inline: bool, text: str, span: tuple[int, int], language: str
) -> bool:
    """Whether the next sentence, which is no listed heading, belongs to a section."""
    sentence, gap = text[slice(*span)], text[section.end : span[0]]
    if section.kind in _BY_PROBLEM:
        return not (inline and "\n\n" in gap) or bool(LIST_MARKER.match(text, span[0]))
    if "\n" in gap:
        if _looks_like_a_heading(sentence) or ("\n\n" in gap and section.start < section.end):
            return False
        return not inline or bool(LIST_MARKER.match(text, span[0]))
    # Where commas part the items, a full stop ends the list.
    so_far = text[section.start : section.end]
    return (
        not inline or so_far.endswith(";") or ("," not in so_far and _is_item(sentence, language))
    )


def _looks_like_a_heading(sentence: str) -> bool:
    """One that the cues do not list. "COPD" and "BP 138/80" are rather findings."""
    name, colon, rest = sentence.partition(":")
    capitals = name.isupper() and len(name) > 2 * _LONGEST_ITEM and bool(colon or " " in name)
    capitals &= not any(map(str.isdigit, name))
    return len(name) <= _LONGEST_HEADING and (capitals or bool(colon and not rest))


def _is_item(sentence: str, language: str) -> bool:
    turns = any(mark.role in ("end", "colon") for mark in cues(language).context.marks(sentence))
    return len(sentence.split()) <= _LONGEST_ITEM and not turns
