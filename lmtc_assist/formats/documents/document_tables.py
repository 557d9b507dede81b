"""Documents from the rows of a table."""

from collections.abc import Iterator
from dataclasses import replace
from unicodedata import normalize

from lmtc_assist.documents import Document, Origin
from lmtc_assist.formats.documents.columns import (
    LISTS,
    PROSE,
    STATUS,
    plain_heading,
    split_names,
)
from lmtc_assist.formats.documents.document_records import METADATA, extended, from_own_keys, united
from lmtc_assist.formats.documents.layouts import Layout
from lmtc_assist.formats.documents.marks import MARK_LISTS, Note, mark_columns
from lmtc_assist.formats.io.cells import JSON_CELLS, MARKED_WORDS, NAMES
from lmtc_assist.formats.io.json_records import Record, RecordError, decode
from lmtc_assist.formats.io.tables import check_code


def read_table(layout: Layout, note: Note) -> Iterator[Document]:
    """The documents of a table. Adjacent rows that give one id different labels are one."""
    held: Document | None = None
    for document in _documents(layout, note):
        if held and (joined := _joined(held, document)):
            held = joined
            continue
        if held:
            yield held
        held = document
    if held:
        yield held


def _joined(first: Document, second: Document) -> Document | None:
    if first.id != second.id or first == second:
        return None
    if second.text not in ("", first.text) or second.title not in ("", first.title):
        return None
    if first.principal and second.principal not in (None, first.principal):
        return None
    if not ((first.labels and second.labels) or (first.known and second.known)):
        return None
    named = (*(second.labels or ()), *second.known, *second.rejected, *second.machine)
    lines = {name: second.line for name in named if name not in first.accepted}
    origin = replace(first.origin, lines={**lines, **first.origin.lines})
    metadata = dict(first.metadata)
    for key, value in second.metadata.items():  # Such as a flag beside each code.
        same = metadata.get(key, value) == value
        metadata = {**metadata, key: value} if same else extended(metadata, key, [value])
    return replace(united(first, second), metadata=metadata, origin=origin)


def _documents(layout: Layout, note: Note) -> Iterator[Document]:
    table, roles, origin = layout.table, layout.roles, Origin(layout.table.name)
    used = {name for role, names in roles.items() if role != STATUS for name in names}
    names = {plain_heading(normalize("NFKC", heading + NAMES)) for heading in used}
    used |= {key for key in table.headings if plain_heading(normalize("NFKC", key)) in names}
    found = mark_columns(heading for heading in table.headings if heading not in used)
    marked = {part: found[part + JSON_CELLS] for part in MARK_LISTS if part + JSON_CELLS in found}
    if MARKED_WORDS in found and "marks" not in marked:
        note("mark_column", table.name)
    used.update(found.values())
    others = [heading for heading in table.headings if heading not in used]
    (status,) = roles.get(STATUS, ("",))

    for line, row in table.rows():
        try:
            record: Record = {r: row[roles[r][0]] for r in ("id", *PROSE) if r in roles}
            if "id" in roles:
                check_code(record["id"], roles["id"][0])
            for role in (role for role in LISTS if role in roles):
                cells = ((check_code(row[key], key), key, layout.separator) for key in roles[role])
                record[role] = [name for cell in cells for name in split_names(*cell)] or None
            state = normalize("NFKC", row.get(status, "")).strip().rstrip(".").lower()
            if state == "done":
                record["labels"] = record.get("labels") or []
            elif state == "open" or "text" not in roles:
                stated = record.pop("labels", None) if state == "open" else None
                record["known"] = (record.get("known") or []) + (stated or [])
            record |= {part: _marks(row[key]) for part, key in marked.items() if row[key].strip()}
            record[METADATA] = _metadata(
                {key: row[key] for key in others if key != status or state not in ("done", "open")}
            )
            yield from_own_keys(record, line, origin, note)
        except RecordError as error:
            raise table.error(str(error), line) from None


def _marks(cell: str) -> object:
    """A damaged cell is kept as metadata, and does not cost the file its documents."""
    try:
        return decode(cell)
    except RecordError:
        return str(cell)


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
