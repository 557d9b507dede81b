"""Find the sections of a note by their headings."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lmtc_assist.text.cues import cues
from lmtc_assist.text.layout import HEADING_END, LIST_MARKER, heading

OTHER = "other"

_BY_PROBLEM = ("diagnoses", "course", "plan")
"""Sections that have a paragraph for each problem, often under that problem's own heading."""
_ASIDES = ("family", "past", "allergies", "medications", "differential", "negatives")
"""Those that may take up one line of such a section."""
_LONGEST_ITEM = 4
"""In words. A longer sentence after a heading's own first is taken to be about something else."""
_LONGEST_HEADING = 40
_READ = 500
_LATER_FIELD = re.compile(r"(?<= )[A-Z][\w/&]{1,15}:")


class Section(NamedTuple):
    kind: str
    """A key of `[sections]` in the language's cues, or OTHER under a heading that they lack."""
    start: int
    """Of what follows the heading."""
    end: int
    heading: int
    """Where the heading starts. It equals `start` in a section that resumes after another."""


def sections(text: str, sentences: Sequence[tuple[int, int]], language: str) -> Iterator[Section]:
    """A section ends at the next heading or blank line. One whose heading shares its line ends
    sooner, with the short sentences and the list items that follow it: prose goes on unannounced.
    """
    current, inline, interrupted = None, False, ""
    for start, end in (piece for span in sentences for piece in _pieces(text, *span, language)):
        sentence = text[start:end]
        kind, parted = heading(sentence, language), HEADING_END.search(sentence)
        content = sentence[parted.end() :].strip("*_ \t") if parted else ""
        around = interrupted or (current.kind if current and current.kind in _BY_PROBLEM else "")
        is_aside = bool(around and content and kind not in _BY_PROBLEM)
        # Among problems, "PE: on heparin", "ALL: in remission" and "Allergy - seasonal" are more.
        if is_aside and (kind not in _ASIDES or ":" not in sentence or sentence.startswith("ALL:")):
            kind = ""
        if current and not kind:
            if interrupted and "\n" in text[current.end : start]:
                yield current
                current, inline, interrupted = Section(interrupted, start, end, start), False, ""
                continue
            if interrupted or _goes_on(current, inline, text, (start, end), language):
                current = current._replace(end=end)
                continue
        yield from [current] if current else ()
        current, inline, interrupted = None, bool(content), around if is_aside and kind else ""
        if kind or (text[start - 1] == "\n" and _looks_like_a_heading(sentence)):
            begins = start + parted.end() if parted and content else end
            current = Section(kind or OTHER, begins, end, start)
    yield from [current] if current else ()


def _pieces(text: str, start: int, end: int, language: str) -> Iterator[tuple[int, int]]:
    """A sentence, cut where a line goes on with another heading: "FH: gout SH: smoker"."""
    first = text.find(":", start, end)
    for field in _LATER_FIELD.finditer(text, first + 1, end) if first >= 0 else ():
        if heading(field[0], language):
            yield start, field.start() - 1
            start = field.start()
    yield start, end


def _goes_on(
    section: Section, inline: bool, text: str, span: tuple[int, int], language: str
) -> bool:
    """Whether the next sentence, which is no listed heading, belongs to a section."""
    sentence, gap = text[slice(*span)], text[section.end : span[0]]
    if section.kind in _BY_PROBLEM:
        return not (inline and "\n\n" in gap) or bool(LIST_MARKER.match(text, span[0]))
    so_far = text[section.start : min(section.end, section.start + _READ)]
    if so_far.strip(" .\n").lower() in cues(language).empty:
        return False
    if "\n" in gap:
        if "\n\n" in gap and section.start < section.end:
            return False
        if _looks_like_a_heading(sentence) and not _is_entry(sentence, so_far, language):
            return False
        return not inline or bool(LIST_MARKER.match(text, span[0]))
    # Where commas part the items, a full stop ends the list.
    is_item = "," not in so_far and _is_item(sentence, language)
    return not inline or text[section.end - 1] == ";" or is_item


def _looks_like_a_heading(sentence: str) -> bool:
    """One that the cues do not list. "COPD" and "BP 138/80" are rather findings."""
    name, colon, rest = sentence.partition(":")
    capitals = name.isupper() and len(name) > 2 * _LONGEST_ITEM and bool(colon or " " in name)
    capitals &= not any(map(str.isdigit, name))
    return len(name) <= _LONGEST_HEADING and (capitals or bool(colon and not rest))


def _is_entry(line: str, so_far: str, language: str) -> bool:
    """Whether what looks like a heading is "LUNG CANCER" in a list in capitals, or "Mother:"."""
    if ":" not in line:
        return so_far.isupper() or not so_far.strip()
    return any(mark.role == "family" for mark in cues(language).context.marks(f"{line} "))


def _is_item(sentence: str, language: str) -> bool:
    turns = any(mark.role in ("end", "colon") for mark in cues(language).context.marks(sentence))
    return len(sentence.split()) <= _LONGEST_ITEM and not turns
