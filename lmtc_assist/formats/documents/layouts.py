"""How each table of a file is read: whether it has a header, and which column holds what."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

from lmtc_assist.formats.documents.columns import (
    DOCUMENT_HEADINGS,
    LISTS,
    Chosen,
    Columns,
    Roles,
    choices,
    find_roles,
    match_headings,
    named_columns,
)
from lmtc_assist.formats.documents.dialects import Dialect, dialect_of
from lmtc_assist.formats.documents.marks import mark_columns
from lmtc_assist.formats.io.files import File
from lmtc_assist.formats.io.tables import Table, open_tables

_DIGITS = re.compile(r"\d+")
_PROSE = re.compile(r"(\S+\s+){5}|(\S+\s+)+\S{4,}[.!]$")
_LONGEST_HEADING = 200


@dataclass(frozen=True, slots=True)
class Layout:
    table: Table
    roles: Roles
    choice: Mapping[str, Any]
    """What the user settled for it."""
    is_read: bool = True
    dialect: Dialect | None = None
    """The program that wrote it, whose columns are then read in place of the roles."""

    @property
    def separator(self) -> str | None:
        return self.choice.get("separator") or None

    @property
    def absent(self) -> list[str]:
        """The chosen columns that it lacks."""
        headings = set(self.table.headings)
        return [name for names in self.roles.values() for name in names if name not in headings]

    @property
    def has_documents(self) -> bool:
        parts = self.roles.keys()
        attaches = parts & set(LISTS) or mark_columns(self.table.headings)
        return bool(self.dialect or parts & {"text", "title"} or ("id" in parts and attaches))


@contextmanager
def open_layouts(file: File, chosen: Chosen) -> Iterator[list[Layout]]:
    """Every table of a file. A sheet such as a cover or a legend is marked as not read."""
    listed = chosen if isinstance(chosen, list | tuple) else [chosen]
    each = (choices(replace(c, sheet=None) if isinstance(c, Columns) else c) for c in listed)
    named = {name for choice in each for names in named_columns(choice).values() for name in names}

    def recognise(cells: list[str]) -> int:
        if dialect_of(cells):
            return len(cells)
        known = match_headings(cells, DOCUMENT_HEADINGS).values()
        return len({cell.strip() for cell in known} | named.intersection(map(str.strip, cells)))

    with open_tables(file, recognise) as tables:
        layouts = [_layout(table, choices(chosen, table.sheet), named) for table in tables]
        if not all(layout.absent for layout in layouts):
            layouts = [_by_headings(layout) if layout.absent else layout for layout in layouts]
        yield [replace(layout, is_read=_is_read(layout, layouts)) for layout in layouts]


def check_readable(layouts: list[Layout]) -> None:
    if any(layout.is_read for layout in layouts):
        return
    best = max(layouts, key=lambda layout: len(layout.roles) - len(layout.absent))
    if best.absent:
        raise best.table.error(f"there is no column {best.absent[0]!r}.")
    # The first row may be a document, so the message cannot list what was found.
    raise best.table.error(
        "no column is headed 'text' or 'title', nor are two headed 'id' and 'labels'. "
        "Name the columns, map them on the Documents page, or give `add` an option such as "
        + ("--text-column." if best.table.has_header else "--text-column 'column 2'.")
    )


def _layout(table: Table, choice: Mapping[str, Any], named: set[str]) -> Layout:
    has_header = choice.get("header")
    is_mapped = has_header is False or named_columns(choice)
    if not is_mapped and (dialect := dialect_of(table.headings)):
        return Layout(table, find_roles(table.headings, {}, is_table=True), choice, dialect=dialect)
    if has_header is None:
        following = list(islice(table.body, 1))
        table = replace(table, body=chain(following, table.body))
        cells = [cell.strip() for cell in table.header[1]]
        below = following[0][1] if following else []
        has_header = not named.isdisjoint(cells) or not _is_record(cells, below)
    table = table if has_header else table.without_header()
    return Layout(table, find_roles(table.headings, choice, is_table=True), choice)


def _is_record(cells: list[str], below: list[str]) -> bool:
    """Whether a would-be header holds prose, or a number or an id like the one below it."""
    known = len(match_headings(cells, DOCUMENT_HEADINGS))
    is_numbered = any(
        _DIGITS.search(cell) and _DIGITS.sub("0", cell) == _DIGITS.sub("0", other.strip())
        for cell, other in zip(cells, below, strict=False)
    )
    has_prose = any(_PROSE.match(cell[:_LONGEST_HEADING]) for cell in cells)
    return (is_numbered or has_prose) if not known else (known == 1 and is_numbered and has_prose)


def _by_headings(layout: Layout) -> Layout:
    """For a sheet that lacks the columns which were chosen for another."""
    roles = find_roles(layout.table.headings, {}, is_table=True)
    return Layout(layout.table, roles, {"separator": layout.separator})


def _is_read(layout: Layout, layouts: list[Layout]) -> bool:
    if layout.absent or not layout.has_documents:
        return False
    if layout.dialect or named_columns(layout.choice):
        return True
    rivals = [other.roles for other in layouts if other.has_documents]
    # A legend of codes and their titles would pass for finished documents with no text.
    if not layout.roles.keys() & {"id", "text"} and any(r.keys() & {"id", "text"} for r in rivals):
        return False
    return len(layout.roles) >= min(2, max(map(len, rivals)))
