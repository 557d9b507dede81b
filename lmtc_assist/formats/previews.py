"""The start of a table or of JSON records, for the user to map its columns."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice

from lmtc_assist.documents import Document
from lmtc_assist.errors import InputError
from lmtc_assist.formats.documents.catalogue.records import described
from lmtc_assist.formats.documents.columns import Chosen, Columns, find_roles
from lmtc_assist.formats.documents.layouts import Layout, open_layouts
from lmtc_assist.formats.documents.marks import are_marks, mark_columns, mark_list
from lmtc_assist.formats.io.archives import is_archive
from lmtc_assist.formats.io.files import within_memory
from lmtc_assist.formats.io.json_records import encode
from lmtc_assist.formats.registry import (
    DOCUMENTS,
    CatalogueFormat,
    RecordFormat,
    TableFormat,
    format_of,
)
from lmtc_assist.formats.sources import Source

_RECORDS_FOR_KEYS = 200


@dataclass(frozen=True, slots=True)
class Preview:
    """The start of a table, and the columns that would be read if none were chosen."""

    columns: list[str]
    rows: list[dict[str, str]]
    guess: Columns
    sheet: str = ""
    has_header: bool | None = None
    """None for records with keys, such as JSON's."""
    marks: tuple[str, ...] = ()
    """The columns that hold marks, which need no mapping."""
    format: str = ""
    """The name of a format that is read with no mapping. A table can be mapped all the same."""


def previews(source: Source, rows: int = 5, chosen: Chosen = None) -> list[Preview]:
    """One for each sheet or table, or one of a file's records; none for any other source."""
    file = replace(source.file(), as_shown=True)
    with within_memory(file.name):
        if is_archive(file):
            return []
        format = format_of(file, DOCUMENTS)
        if isinstance(format, CatalogueFormat):
            shown = list(map(_of_record, islice(format.read(file), rows)))
            return [Preview(list(shown[0]), shown, Columns(), format=format.name)] if shown else []
        if isinstance(format, RecordFormat):
            records = format.read(file)
            sample = [record for _, record in islice(records, rows)]
            later = (record for _, record in islice(records, _RECORDS_FOR_KEYS))
            keys = list(dict.fromkeys(key for record in chain(sample, later) for key in record))
            shown = [{key: _shown(record.get(key)) for key in keys} for record in sample]
            guess = Columns.of(find_roles(keys, {}, is_table=False))
            named = filter(mark_list, keys)
            marks = tuple(key for key in named if all(are_marks(r.get(key)) for r in sample))
            return [Preview(keys, shown, guess, marks=marks)]
        if not isinstance(format, TableFormat):
            return []
        with open_layouts(file, chosen) as layouts:
            return [_of_table(layout, rows) for layout in layouts]


def _of_table(layout: Layout, rows: int) -> Preview:
    table = layout.table
    shown: list[dict[str, str]] = []
    with suppress(InputError):  # One ragged sheet must not hide the others. Import reports it.
        shown.extend({k: str(v) for k, v in row.items()} for _, row in islice(table.rows(), rows))
    # A sheet that is passed over shows nothing mapped, though it may have a known heading.
    guess = Columns.of({} if layout.has_documents and not layout.is_read else layout.roles)
    marks = tuple(mark_columns(table.headings).values())
    format = layout.dialect.name if layout.dialect else ""
    return Preview(table.headings, shown, guess, table.sheet, table.has_header, marks, format)


def _of_record(document: Document) -> dict[str, str]:
    subjects = "; ".join(map(described, document.headings))
    return {"id": document.id, "title": document.title, "text": document.text, "subjects": subjects}


def _shown(value: object) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else encode(value)
