"""Read marks, and keep them on their words when a text's white space changes."""

import re
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any
from unicodedata import normalize

from lmtc_assist.documents import Document, Mark
from lmtc_assist.formats.documents.columns import plain_heading, split_names
from lmtc_assist.formats.io.cells import JSON_CELLS, MARKED_WORDS
from lmtc_assist.formats.io.files import clean
from lmtc_assist.formats.io.json_records import RecordError

MARK_LISTS = ("marks", "wrong_marks")
"""The keys of a record that hold marks, which are also the fields of a `Document`."""
MARK_COLUMNS = (MARKED_WORDS, *(part + JSON_CELLS for part in MARK_LISTS))
"""Their headings in a table."""

Note = Callable[[str, str], None]
"""Takes a kind of finding for the import's report, and an example that quotes no document."""
Spans = tuple[tuple[int, int], ...]

_PARTS = {plain_heading(part): part for part in MARK_LISTS}
_COLUMNS = {plain_heading(heading): heading for heading in MARK_COLUMNS}
_WHOLE_NUMBER = re.compile(r"([0-9]{1,12})(\.0+)?")


def no_note(_kind: str, _example: str) -> None:
    pass


def mark_list(key: str) -> str | None:
    """Which of `MARK_LISTS` a key names, whatever its case and spacing."""
    return _PARTS.get(plain_heading(key))


def mark_columns(headings: Iterable[str]) -> dict[str, str]:
    """For each of `MARK_COLUMNS` that a table has, its heading as the table spells it."""
    found: dict[str, str] = {}
    for heading in headings:
        if own := _COLUMNS.get(plain_heading(normalize("NFKC", heading))):
            found.setdefault(own, heading)
    return found


def are_marks(value: object) -> bool:
    """False for a value that only shares the name, such as a pupil's marks."""
    items = _listed(value)
    return not items or any(
        isinstance(item, dict) and item.keys() & {"concept", "spans"} for item in items
    )


def read_mark(value: Any) -> Mark:
    """A mark from its record. A `Mark` that a program made is checked in the same way."""
    if isinstance(value, Mark):
        value = {
            "concept": value.concept,
            "spans": value.spans,
            "field": value.field,
            "suggested": value.suggested,
            "words": value.quoted,
        }
    if not isinstance(value, Mapping):
        raise RecordError("it must be an object with 'concept' and 'spans'")
    given = {key: item for key, item in value.items() if item is not None}
    spans, field = given.get("spans"), given.get("field", "text")
    suggested, words = given.get("suggested", False), given.get("words", "")
    if not (isinstance(spans, list | tuple) and spans and all(map(_is_span, spans))):
        raise RecordError("'spans' must list [start, end] pairs of whole numbers, from 0 up")
    if field not in ("text", "title"):
        raise RecordError("'field' must be 'text' or 'title'")
    if not isinstance(suggested, bool):
        raise RecordError("'suggested' must be true or false")
    if not isinstance(words, str):
        raise RecordError("'words' must be text")
    with suppress(RecordError):
        for concept in split_names([given.get("concept")], "concept"):
            return Mark(concept, tuple((a, b) for a, b in spans), field, suggested, str(words))
    raise RecordError("'concept' must name one concept, as text")


def with_marks(record: Document, given: Mapping[str, object], note: Note) -> Document:
    """The record with the well-formed marks among those `given` for each of `MARK_LISTS`."""

    def read(part: str) -> Iterator[Mark]:
        for number, value in enumerate(_listed(given.get(part)), 1):
            try:
                yield read_mark(_with_whole_numbers(value))
            except RecordError as error:
                note("mark_malformed", _example(record, f"item {number} of {part}: {error}"))

    return replace(record, marks=tuple(read("marks")), wrong_marks=tuple(read("wrong_marks")))


def changed_marks(record: Document, change: Callable[[Mark], Mark | str], note: Note) -> Document:
    """Change each mark. For one that must go, `change` gives the kind of finding instead."""
    if not (record.marks or record.wrong_marks):
        return record

    def kept(marks: Iterable[Mark]) -> Iterator[Mark]:
        for mark in marks:
            if isinstance(changed := change(mark), Mark):
                yield changed
            else:
                note(changed, _example(record, f"{mark.field} at {mark.to_record()['spans']}"))

    right, wrong = (tuple(dict.fromkeys(kept(own))) for own in (record.marks, record.wrong_marks))
    return replace(record, marks=right, wrong_marks=wrong)


def placed(record: Document, onto: Document, note: Note = no_note, final: bool = True) -> Document:
    """The record, with its marks checked and counted in the title and the text of `onto`.

    A mark of a field that the record lacks is taken to count in that of `onto` already. If that
    is missing too, the mark goes, unless this is not the `final` try.
    """
    moves = {
        field: _Move(getattr(record, field) or getattr(onto, field), getattr(onto, field))
        for field in ("title", "text")
    }

    def place(mark: Mark) -> Mark | str:
        move = moves[mark.field]
        return move.of(mark) if move.source or final else mark

    return changed_marks(record, place, note)


def trimmed(spans: Spans, text: str) -> Spans:
    """In order, joined where they overlap, without white space at their ends or blank ones."""
    found: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        while start < end and _is_blank(text[start]):
            start += 1
        while start < end and _is_blank(text[end - 1]):
            end -= 1
        if start < end and found and start < found[-1][1]:
            found[-1] = found[-1][0], max(end, found[-1][1])
        elif start < end:
            found.append((start, end))
    return tuple(found)


class _Move:
    """From one text to another with the same words, by counting the characters that show."""

    def __init__(self, source: str, target: str) -> None:
        self.source, self._target = source, target

    def of(self, mark: Mark) -> Mark | str:
        if mark.quoted and _words(mark.quoted) != _words(*_parts(mark.spans, self.source)):
            # The file that brought the text may have had Windows line ends, which were dropped.
            crlf = self._with_crlf
            fits = _words(mark.quoted) == _words(*_parts(mark.spans, crlf.source))
            return crlf.of(mark) if fits else "mark_words"
        if any(end > len(self.source) for _, end in mark.spans):
            return "mark_outside"
        if not (spans := trimmed(mark.spans, self.source)):
            return "mark_outside"
        if self.source != self._target:
            if not self._places:
                return "mark_stale"
            old, new = self._places
            spans = tuple(
                (new[bisect_left(old, start)], new[bisect_left(old, end - 1)] + 1)
                for start, end in spans
            )
        return replace(mark, spans=spans, quoted="")

    @cached_property
    def _with_crlf(self) -> "_Move":
        return _Move(self.source.replace("\n", "\r\n"), self._target)

    @cached_property
    def _places(self) -> "tuple[array[int], array[int]] | None":
        old, new = (
            array("L", (place for place, letter in enumerate(text) if not _is_blank(letter)))
            for text in (self.source, self._target)
        )
        return (old, new) if _shown(self.source) == _shown(self._target) else None


def _with_whole_numbers(value: Any) -> Any:
    """A dataframe or a spreadsheet may have written the offset 4 as 4.0 or "4"."""

    def whole(offset: object) -> object:
        return int(found[1]) if (found := _WHOLE_NUMBER.fullmatch(str(offset))) else offset

    if not (isinstance(value, dict) and isinstance(value.get("spans"), list)):
        return value
    spans = [list(map(whole, span)) if isinstance(span, list) else span for span in value["spans"]]
    return value | {"spans": spans}


def _is_span(span: object) -> bool:
    if not isinstance(span, list | tuple) or [type(end) for end in span] != [int, int]:
        return False
    return 0 <= span[0] <= span[1]


def _is_blank(letter: str) -> bool:
    return letter.isspace() or letter == "\0"


def _shown(text: str) -> str:
    return "".join(clean(text).split())


def _parts(spans: Spans, text: str) -> Iterator[str]:
    return (text[start:end] for start, end in spans)


def _words(*parts: str) -> list[str]:
    """In a form that does not depend on how the parts of a mention were ordered or joined."""
    joined = normalize("NFC", clean(" ".join(parts)))
    return sorted(joined.replace("…", " ").replace("...", " ").split())


def _listed(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


def _example(record: Document, what: str) -> str:
    return f"{record.id} ({f'line {record.line}, ' * bool(record.line)}{what})"
