"""Lists of codes and their titles that have no header."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.files import File, clean
from lmtc_assist.formats.io.tables import Table
from lmtc_assist.formats.taxonomies.unread import report
from lmtc_assist.taxonomy import Concept

_CODE = re.compile(r"(?=\D*\d)[\w.:/#*+†!-]{1,40}|[A-Z]{1,5}|\w+://\S+")
_SPACED = re.compile(r"([\w.:/*+†!-]{1,40}) +(?:[-\N{EN DASH}] +)?([^\t,;|\s][^\t]*)")
_SAMPLE_LINES = 20


def is_code(cell: str) -> bool:
    return _CODE.fullmatch(cell.strip()) is not None


def with_headings(table: Table) -> tuple[Table, list[str]] | None:
    """The table under the headings that its cells imply, and warnings. None if it has no codes.

    A further column holds parents if most of its cells are the codes of other rows.
    """
    rows = [*table.above, table.header, *table.body]
    width = max(len(cells) for _, cells in rows)
    if width > limits.COLUMNS:
        raise table.error(f"it has more than {limits.COLUMNS:,} columns.")

    def column(number: int) -> list[str]:
        return [cells[number].strip() if number < len(cells) else "" for _, cells in rows]

    first = next(number for number in range(width) if any(column(number)))
    filled = sum(map(bool, column(first + 1)))
    coded = (n for n in (first, first + 1) if 2 * sum(map(is_code, column(n))) > filled)
    if (at := next(coded, None)) is None:
        return None
    codes = column(at)
    known, headings = set(codes), {at: "code"}
    for number in (n for n in range(width) if n != at):
        cells = [(cell, code) for cell, code in zip(column(number), codes, strict=True) if cell]
        if 2 * sum(cell in known and cell != code for cell, code in cells) > len(cells):
            headings[number] = f"parent {number + 1}"
        elif "label" not in headings.values() and any(re.search(r"[^\W\d]", c) for c, _ in cells):
            headings[number] = "label"
    if "label" not in headings.values():
        return None
    start = len(list(takewhile(lambda code: not is_code(code), codes)))
    header = rows[start][0], [headings.get(n, f"column {n + 1}") for n in range(width)]
    above = (" ".join(filter(None, cells)) for _, cells in rows[:start])
    warnings = list(report(table.name, "rows above the first code were not read", above))
    return replace(table, header=header, body=iter(rows[start:]), has_header=False), warnings


def is_spaced_list(file: File) -> bool:
    """Whether spaces part the codes from their titles, as in the codes files of CMS."""
    lines = [line.strip() for line in file.start().splitlines() if line.strip()][:_SAMPLE_LINES]
    matches = [_SPACED.fullmatch(line) for line in lines]
    return bool(lines) and all(match and is_code(match[1]) for match in matches)


def read_spaced_list(file: File) -> Iterator[Concept]:
    for number, line in enumerate(file.lines(), 1):
        if text := clean(line).strip():
            if not (match := _SPACED.fullmatch(text)) or not is_code(match[1]):
                raise file.error("a line must hold a code, a space and a title.", number)
            yield Concept(match[1], " ".join(match[2].split()), notation=match[1])
