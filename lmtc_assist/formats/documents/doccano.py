"""doccano's exports in our own form."""

from collections.abc import Iterator, Sequence
from typing import Any

from lmtc_assist.documents import Document, Origin
from lmtc_assist.formats.documents.columns import (
    DOCUMENT_HEADINGS,
    match_headings,
    plain_heading,
    split_names,
)
from lmtc_assist.formats.documents.document_records import METADATA, from_own_keys
from lmtc_assist.formats.documents.marks import Note
from lmtc_assist.formats.io.json_records import Record, RecordError
from lmtc_assist.formats.io.tables import Table, check_code

_LISTS = ("label", "labels", "cats", "entities")
_COLUMNS = ("id", "data", "label")


def from_doccano(record: Record, note: Note) -> Record:
    """Any other record is returned as it is.

    doccano exports an empty list for a text that nobody has read, so that finishes nothing.
    """
    if not _is_example(record):
        return record
    rest = {key: value for key, value in record.items() if value != []}
    own = {"text": rest.pop("text" if "text" in rest else "data")}
    own |= {key: rest.pop(key) for key in ("id", "title") if key in rest}
    if _has_numbers(record):
        note("numbered_labels", str(record.get("id", "")))
    lists = [rest.pop(key) for key in _LISTS if isinstance(rest.get(key), list)]
    items = [item for listed in lists for item in listed]
    marks = [mark for item in items if (mark := _mark(item))]
    names = [mark["concept"] if (mark := _mark(item)) else item for item in items]
    if isinstance(rest.get("meta"), dict):
        rest |= rest.pop("meta")
    return own | {"labels": names or None, "marks": marks, METADATA: rest}


def is_table(headings: Sequence[str]) -> bool:
    """Older versions head the text `data`. The tables of later ones are like any other."""
    others = match_headings(headings, DOCUMENT_HEADINGS).keys() - {"id", "labels"}
    return set(map(plain_heading, headings)) >= set(_COLUMNS) and not others


def read_table(table: Table, note: Note) -> Iterator[Document]:
    own = {plain_heading(heading): heading for heading in table.headings}
    for line, row in table.rows():
        identifier, text, cell = (row.pop(own[name]) for name in _COLUMNS)
        try:
            record = {
                "id": check_code(identifier, "id"),
                "text": text,
                "labels": list(split_names(check_code(cell, "label"), "label")) or None,
                METADATA: {key: str(value) for key, value in row.items() if value.strip()},
            }
            yield from_own_keys(record, line, Origin(table.name), note)
        except RecordError as error:
            raise table.error(str(error), line) from None


def _is_example(record: Record) -> bool:
    if not isinstance(record.get("text", record.get("data")), str) or "known" in record:
        return False
    lists = {key: record[key] for key in _LISTS if isinstance(record.get(key), list)}
    if any(map(_mark, (*lists.get("label", ()), *lists.get("labels", ())))):
        return True
    if lists.get("labels") == [] and record.keys() >= {"meta", "annotation_approver"}:
        return True
    if not record.keys() & {"label", "entities", "annotations"}:
        return False
    others = match_headings(record.keys() - {"label"}, DOCUMENT_HEADINGS).keys()
    if others - {"id", "text", "title"}:  # Its labels are elsewhere, and its entities not ours.
        return False
    if "label" in lists:
        return not lists["label"] or "text" not in record or "Comments" in record
    is_typical = bool(record.keys() & {"Comments", "relations", "cats"})
    return "label" not in record and (("entities" in lists and is_typical) or _has_numbers(record))


def _has_numbers(record: Record) -> bool:
    """Its first versions give a label's number in their database, which is no concept's id."""
    found = record.get("annotations")
    return isinstance(found, list) and any(
        isinstance(one, dict) and type(one.get("label")) is int for one in found
    )


def _mark(item: Any) -> Record | None:
    match item:
        case [int(start), int(end), str(label)] | {
            "start_offset": start,
            "end_offset": end,
            "label": str(label),
        }:
            return {"concept": label, "spans": [[start, end]]}
    return None
