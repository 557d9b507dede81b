"""Documents from the rows of a table."""

import re
from collections.abc import Iterator
from unicodedata import normalize

from lmtc_assist.documents import Document
from lmtc_assist.formats.cells import HOLD, JSON_CELLS, NAMES
from lmtc_assist.formats.columns import (
    DOCUMENT_HEADINGS,
    LISTS,
    Columns,
    match_headings,
    plain_heading,
    split_names,
)
from lmtc_assist.formats.document_records import METADATA, chosen_roles, to_document, united
from lmtc_assist.formats.files import File
from lmtc_assist.formats.json_records import Record, RecordError, decode
from lmtc_assist.formats.tables import Table, check_code, read_tables

STATUS = "status"

_NUMBERED = re.compile(r"(\D+|icd10)\d{0,2}")


def document_tables(file: File, columns: Columns | None = None) -> Iterator[Table]:
    chosen = set(chosen_roles(columns, ()).values()) if columns else set()

    def recognise(cells: list[str]) -> int:
        known = match_headings(cells, DOCUMENT_HEADINGS).values()
        return len({cell.strip() for cell in known} | chosen.intersection(map(str.strip, cells)))

    return read_tables(file, recognise)


def read_table(table: Table, columns: Columns | None) -> Iterator[Document]:
    """The documents of a table. Adjacent rows that give one id different labels are one."""
    held: Document | None = None
    for document in _documents(table, columns):
        if held and (joined := _joined(held, document)):
            held = joined
            continue
        if held:
            yield held
        held = document
    if held:
        yield held


def _joined(first: Document, second: Document) -> Document | None:
    if first.id != second.id or second.text not in ("", first.text) or first == second:
        return None
    if (first.labels and second.labels) or (first.known and second.known):
        return united(first, second)
    return None


def _documents(table: Table, columns: Columns | None) -> Iterator[Document]:
    headings = table.headings
    roles = _roles(table, columns)
    separator = columns.separator if columns else None
    lists = {role: _with_siblings(roles[role], headings, roles) for role in LISTS if role in roles}
    used = {*roles.values(), *(heading for group in lists.values() for heading in group)}
    used |= {HOLD, *(heading + NAMES for heading in used)}
    others = [heading for heading in headings if heading not in used]
    status = match_headings(others, {STATUS: STATUS}).get(STATUS, "")

    for line, row in table.rows():
        try:
            if "id" in roles:
                check_code(row[roles["id"]], roles["id"])
            record: Record = {role: row[key] for role, key in roles.items() if role not in lists}
            for role, group in lists.items():
                cells = ((check_code(row[key], key), key, separator) for key in group)
                record[role] = [name for cell in cells for name in split_names(*cell)] or None
            state = normalize("NFKC", row.get(status, "")).strip().rstrip(".").lower()
            if state == "done":
                record["labels"] = record.get("labels") or []
            elif state == "open" or "text" not in roles:
                stated = record.pop("labels", None) if state == "open" else None
                record["known"] = (record.get("known") or []) + (stated or [])
            own = {role: role for role in record}
            record[HOLD] = row.get(HOLD)
            record[METADATA] = _metadata(
                {key: row[key] for key in others if key != status or state not in ("done", "open")}
            )
            yield to_document(record, own, None, line)
        except RecordError as error:
            raise table.error(str(error), line) from None


def _roles(table: Table, columns: Columns | None) -> dict[str, str]:
    headings = table.headings
    if columns:
        roles = chosen_roles(columns, headings)
        for heading in roles.values():
            if heading not in headings:
                raise table.error(f"there is no column {heading!r}.")
    else:
        roles = match_headings(headings, DOCUMENT_HEADINGS)
    if "text" not in roles and ("id" not in roles or roles.keys().isdisjoint({"labels", "known"})):
        # The first row may be a document, so the message cannot list what was found.
        raise table.error(
            "no column is headed 'text', nor are two headed 'id' and 'labels'. "
            "Rename the columns, or map them on the Documents page."
        )
    return roles


def _with_siblings(heading: str, headings: list[str], roles: dict[str, str]) -> list[str]:
    """A column, and those numbered after it: code 1, code 2, code 3."""

    def stem(name: str) -> str:
        return match[1] if (match := _NUMBERED.fullmatch(plain_heading(name))) else name

    rest = (name for name in headings if name not in roles.values())
    numbered = [name for name in rest if stem(name) == stem(heading) != plain_heading(name)]
    # "icd9" beside "icd10" is another scheme, not the next code.
    has_second = any(
        plain_heading(name).removeprefix(stem(name)) in ("2", "02") for name in numbered
    )
    return [heading, *numbered] if has_second else [heading]


def _metadata(cells: dict[str, str]) -> Record:
    metadata: Record = {}
    awkward: Record = {}
    for heading, cell in cells.items():
        if not cell.strip():
            continue
        if not heading.endswith(JSON_CELLS):
            metadata[heading] = str(cell)
        elif isinstance(value := decode(cell), dict) and heading == METADATA + JSON_CELLS:
            awkward = value
        else:
            metadata[heading.removesuffix(JSON_CELLS)] = value
    return metadata | awkward
