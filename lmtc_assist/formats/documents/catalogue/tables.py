"""Documents from the CSV exports of DSpace and Zotero."""

import re
from collections.abc import Iterator, Sequence

from lmtc_assist.documents import Document
from lmtc_assist.formats.documents.catalogue.dublin_core import Value, from_values
from lmtc_assist.formats.documents.catalogue.records import (
    UNCONTROLLED,
    catalogued,
    keywords,
    usable,
)
from lmtc_assist.formats.documents.columns import plain_heading
from lmtc_assist.formats.documents.marks import Note
from lmtc_assist.formats.io.json_records import RecordError
from lmtc_assist.formats.io.tables import Table, check_code

_DC_COLUMN = re.compile(r"(?i)\s*dc(?:terms)?\.(\w+)(?:\.([\w.-]+))?\s*(?:\[[^\]]*\])?(?: \d+)?\s*")
_AUTHORITY = re.compile(r"(?s)(.*?)::(.+)::-?\d+")
_ZOTERO = {"itemtype", "title"}
_OURS = "known"
"""Our own export has this column beside any metadata."""


def is_dspace(headings: Sequence[str]) -> bool:
    named = (match for heading in headings if (match := _DC_COLUMN.fullmatch(heading)))
    has_title = any(match[1].lower() == "title" and not match[2] for match in named)
    return has_title and _OURS not in headings


def read_dspace(table: Table, note: Note) -> Iterator[Document]:
    columns = {heading: _DC_COLUMN.fullmatch(heading) for heading in table.headings}
    id_column = next((heading for heading in columns if plain_heading(heading) == "id"), "")

    def values(row: dict[str, str]) -> Iterator[Value]:
        for heading, cell in row.items():
            match = columns[heading]
            name = (match[1].lower(), match[2] or "") if match else (heading, "")
            for text in cell.split("||") if heading != id_column else ():
                controlled = _AUTHORITY.fullmatch(text) if len(text) < 1000 else None
                yield Value(*name, *(controlled.groups() if controlled else (text,)))

    def records() -> Iterator[Document]:
        for line, row in table.rows():
            given = _checked(table, row, id_column, line)
            yield from_values("" if given == "+" else given, values(row), line=line)  # + is new.

    return usable(records(), table.name, note)


def is_zotero(headings: Sequence[str]) -> bool:
    plain = set(map(plain_heading, headings))
    is_typical = plain >= _ZOTERO and bool(plain & {"key", "abstractnote", "manualtags"})
    return is_typical and _OURS not in headings


def read_zotero(table: Table, note: Note) -> Iterator[Document]:
    own = {plain_heading(heading): heading for heading in table.headings}
    parts = ("key", "title", "abstractnote", "manualtags", "automatictags", "language")

    def records() -> Iterator[Document]:
        for line, row in table.rows():
            _checked(table, row, own.get("key", ""), line)
            key, title, abstract, manual, automatic, language = (
                row.pop(own.get(part, ""), "") for part in parts
            )
            # Automatic tags are whatever the page had from which Zotero saved the item.
            headings = [*keywords([manual]), *keywords([automatic], UNCONTROLLED)]
            others = {name: [cell] for name, cell in row.items()} | {"language": [language]}
            yield catalogued(key, title, [abstract], headings, others, line)

    return usable(records(), table.name, note)


def _checked(table: Table, row: dict[str, str], column: str, line: int) -> str:
    try:
        return check_code(row.get(column, ""), column).strip()
    except RecordError as error:
        raise table.error(str(error), line) from None
