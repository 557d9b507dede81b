"""Write documents so that reading them back loses nothing, and write the decision log."""

import json
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, BinaryIO

from lmtc_assist.documents import Document, Mark, quotes
from lmtc_assist.errors import UserError
from lmtc_assist.formats.documents.columns import (
    DOCUMENT_HEADINGS,
    OWN_HEADINGS,
    STATUS,
    plain_heading,
    split_names,
)
from lmtc_assist.formats.documents.document_records import MACHINE, METADATA
from lmtc_assist.formats.documents.marks import MARK_COLUMNS, MARK_LISTS, placed
from lmtc_assist.formats.io.cells import HOLD, JSON_CELLS, MARKED_WORDS, NAMES
from lmtc_assist.formats.io.files import clean
from lmtc_assist.formats.io.json_records import Record, RecordError, encode, write_lines
from lmtc_assist.formats.io.sheets import write_table
from lmtc_assist.formats.io.tables import check_code
from lmtc_assist.taxonomy import Taxonomy

EXPORT_FORMATS = ("jsonl", "csv", "xlsx")

_CONCEPT_COLUMNS = ("labels", "known", "rejected", "principal", MACHINE)
# None is headed "id" or "document", so that an import never takes a log for documents.
_EVENT_COLUMNS = ("event", "time", "document_id", "curator", "kind")
_PAYLOAD_COLUMNS = ("concept", "comment", "reason")
_METADATA_COLUMNS = 200
_OWN_NAMES = {*OWN_HEADINGS.values(), METADATA, *map(plain_heading, MARK_LISTS)}
# With no text column, one such as "abstract" would be read back as the text.
_TEXT_NAMES = set(DOCUMENT_HEADINGS["text"].split())
_PLAIN_HEADING = re.compile(r"\w(?:[\w .:/-]{0,100}\w)?")


def write_documents(
    documents: Iterable[Document],
    stream: BinaryIO,
    format: str,
    *,
    text: bool = True,
    taxonomy: Taxonomy | None = None,
) -> int:
    """Write one record a document, and return their number. The stream is left open.

    With a taxonomy, a table has the concepts' names beside their ids.
    """
    check_format(format, EXPORT_FORMATS)
    if format == "jsonl":
        return write_lines((_record(document, text) for document in documents), stream)
    return _write_table(documents, stream, format, text, taxonomy)


def write_log(
    events: Callable[[], Iterable[Record]], stream: BinaryIO, format: str, taxonomy: Taxonomy
) -> int:
    """Write one record an event. `events` must give the same ones each time that it is called."""
    check_format(format, EXPORT_FORMATS)
    if format == "jsonl":
        return write_lines(events(), stream)

    def row(event: Record) -> list[str]:
        rest = dict(event["payload"])
        told = [rest.pop(key) if isinstance(rest.get(key), str) else "" for key in _PAYLOAD_COLUMNS]
        told += [encode(rest) if rest else "", _named(told[:1], taxonomy)]
        return [*(event[key] for key in _EVENT_COLUMNS), *told]

    header = [*_EVENT_COLUMNS, *_PAYLOAD_COLUMNS, "payload" + JSON_CELLS, "concept" + NAMES]
    return write_table(header, lambda: map(row, events()), stream, format, "Decisions")


def check_format(format: str, choices: tuple[str, ...]) -> None:
    if format not in choices:
        raise UserError(f"There is no format {format!r} for this. Choose {', '.join(choices)}.")


def _record(document: Document, text: bool) -> Record:
    record: Record = {"id": document.id}
    if document.title:
        record["title"] = document.title
    if text:
        record["text"] = document.text
    if document.done:
        record["labels"] = document.labels
    if document.known or not (document.done or (text and document.text)):
        record["known"] = document.known
    if document.rejected:
        record["rejected"] = document.rejected
    if document.principal:
        record["principal"] = document.principal
    if document.machine:
        record[MACHINE] = document.machine
    if document.hold:
        record[HOLD] = document.hold
    record |= _marks(document, text)
    # In a record with no labels, a key such as "codes" would be read back as them.
    absent = (names.split() for role, names in DOCUMENT_HEADINGS.items() if role not in record)
    taken = _OWN_NAMES.union(*absent)
    return record | _nested(document.metadata, lambda key: plain_heading(key) not in taken)


def _marks(document: Document, text: bool) -> Record:
    def written(mark: Mark) -> Record:
        return mark.to_record() | ({"words": mark.words(document)} if text else {})

    lists = {part: getattr(document, part) for part in MARK_LISTS}
    return {part: list(map(written, marks)) for part, marks in lists.items() if marks}


def _mark_cells(document: Document, text: bool) -> dict[str, str]:
    """By their headings, those that are not empty."""
    if not (document.marks or document.wrong_marks):
        return {}
    # A table's reader never sees which line ends a cell had, so offsets count those that it gets.
    read_back = replace(
        document, title=clean(document.title), text=clean(document.text) if text else document.text
    )
    moved = placed(document, read_back)
    read_back = replace(read_back, marks=moved.marks, wrong_marks=moved.wrong_marks)
    cells = {part + JSON_CELLS: encode(own) for part, own in _marks(read_back, text).items()}
    if text and (words := quotes(read_back.marks, read_back)):
        cells[MARKED_WORDS] = "\n".join(f"{c}: {words[c]}" for c in document.accepted if c in words)
    return cells


def _nested(metadata: Mapping[str, Any], is_free: Callable[[str], bool]) -> Record:
    """Metadata with the keys that would be mistaken for others moved under one of their own."""
    awkward = {key: value for key, value in metadata.items() if not is_free(key)}
    free = {key: value for key, value in metadata.items() if key not in awkward}
    return free | {METADATA: awkward} if awkward else free


def _names_cell(names: tuple[str, ...]) -> str:
    cell = "; ".join(names)
    try:
        return cell if split_names(check_code(cell, ""), "") == names else encode(names)
    except RecordError:
        return encode(names)


def _named(ids: Iterable[str], taxonomy: Taxonomy) -> str:
    concepts = (taxonomy[concept] for concept in ids if concept in taxonomy)
    return "; ".join(
        c.label if c.notation in ("", c.id) else f"{c.notation} {c.label}" for c in concepts
    )


def _cells(document: Document, text: bool, taxonomy: Taxonomy | None) -> dict[str, str]:
    """A document's own cells, by their headings."""
    cells = {"id": document.id, "title": document.title} | ({"text": document.text} if text else {})
    principal = (document.principal,) if document.principal else ()
    lists = (document.labels or (), document.known, document.rejected, principal, document.machine)
    for heading, ids in zip(_CONCEPT_COLUMNS, lists, strict=True):
        cells[heading] = _names_cell(ids)
        if taxonomy:
            cells[heading + NAMES] = _named(ids, taxonomy)
    return cells | {STATUS: "done" if document.done else "open", HOLD: document.hold or ""}


def _write_table(
    documents: Iterable[Document],
    stream: BinaryIO,
    format: str,
    text: bool,
    taxonomy: Taxonomy | None,
) -> int:
    own = list(_cells(Document("", ""), text, taxonomy))
    taken = _OWN_NAMES | {STATUS} | (set() if text else _TEXT_NAMES)
    is_text: dict[str, bool] = {}
    filled: set[str] = set()

    def has_column(key: str) -> bool:
        if key not in is_text and len(is_text) < _METADATA_COLUMNS:
            stem = plain_heading(key).rstrip("0123456789")  # "labels 2" would be read as labels.
            if _PLAIN_HEADING.fullmatch(key) and stem not in taken:
                is_text[key] = True
        return key in is_text and key != METADATA

    # The header depends on the marks and the metadata of every document, so the rows wait on disk.
    with tempfile.TemporaryFile() as waiting:
        for document in documents:
            metadata = _nested(document.metadata, has_column)
            for key, value in metadata.items():
                is_text[key] = (
                    is_text.get(key, True) and isinstance(value, str) and bool(value.strip())
                )
            cells = list(_cells(document, text, taxonomy).values())
            filled.update(marks := _mark_cells(document, text))
            waiting.write(encode([cells, marks, metadata]).encode() + b"\n")
        marked = [heading for heading in MARK_COLUMNS if heading in filled]

        def rows() -> Iterator[list[str]]:
            waiting.seek(0)
            for cells, marks, metadata in map(json.loads, waiting):
                cells += [marks.get(heading, "") for heading in marked]
                yield cells + [
                    "" if key not in metadata else metadata[key] if plain else encode(metadata[key])
                    for key, plain in is_text.items()
                ]

        header = (
            own + marked + [key if plain else key + JSON_CELLS for key, plain in is_text.items()]
        )
        return write_table(header, rows, stream, format, "Documents")
