"""Rows of CSV, TSV and Excel files, under the header that is found for them."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest

from lmtc_assist.errors import InputError
from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.cells import CONTINUED, Converted, MergedAcross, MergedDown, Row
from lmtc_assist.formats.io.delimited import read_delimited
from lmtc_assist.formats.io.excel import EXCEL_SUFFIXES, open_sheets
from lmtc_assist.formats.io.files import File
from lmtc_assist.formats.io.json_records import RecordError

DELIMITED_SUFFIXES = (".csv", ".tsv", ".tab")
TABLE_SUFFIXES = (*DELIMITED_SUFFIXES, *EXCEL_SUFFIXES)

Recognise = Callable[[list[str]], int]
"""How many cells of a row are headings that the reader knows."""

_SAMPLE_ROWS = 20
_SAMPLE_LINES = 5000
_ROUNDED_NUMBER = re.compile(r"\d[.,]\d+E\+\d\d")


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    """For messages: the file's, and the sheet's where there are several."""
    header: Row
    body: Iterator[Row]
    above: tuple[Row, ...] = ()
    """The rows before the header, such as a title."""
    sheet: str = ""
    has_header: bool = True

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(self.name, cause, line or self.header[0])

    @property
    def headings(self) -> list[str]:
        return list(dict.fromkeys(self._keys()))

    def rows(self) -> Iterator[tuple[int, dict[str, str]]]:
        keys = self._keys()
        for line, cells in self.body:
            if _width(cells) > len(keys):
                cause = (
                    f"the row has {_width(cells)} cells and the header has {len(keys)}. "
                    "Name every column, and put quotes around a cell that holds the delimiter."
                )
                raise self.error(cause, line)
            if cells == self.header[1]:  # Joined files and printed reports repeat it.
                continue
            row = dict.fromkeys(keys, "")
            for key, cell in zip(keys, cells, strict=False):
                row[key] = row[key] + cell if row[key] else cell
            yield line, row

    def without_header(self) -> "Table":
        """The same rows, with the one taken for the header among them, in numbered columns."""
        rows = [*self.above, self.header, *islice(self.body, _SAMPLE_ROWS)]
        width = max(_width(cells) for _, cells in rows)
        start = next(i for i, (_, cells) in enumerate(rows) if _width(cells) >= min(width, 2))
        header = rows[start][0], [f"column {number + 1}" for number in range(width)]
        body = chain(rows[start:], self.body)
        return Table(self.name, header, body, tuple(rows[:start]), self.sheet, has_header=False)

    def _keys(self) -> list[str]:
        keys: dict[int, str] = {}
        seen: Counter[str] = Counter()
        for number, cell in enumerate(self.header[1][: _width(self.header[1])], 1):
            name = cell.strip() or f"column {number}"
            if number > 1 and name == keys[number - 1] + CONTINUED:
                keys[number] = keys[number - 1]
            else:
                seen[name] += 1
                keys[number] = f"{name} {seen[name]}" if seen[name] > 1 else name
        return list(keys.values())


def check_code(cell: str, heading: str) -> str:
    """Refuse an id that a spreadsheet has turned into a number or a date, beyond recall."""
    if isinstance(cell, Converted) or _ROUNDED_NUMBER.fullmatch(cell):
        raise RecordError(
            f"the spreadsheet holds {cell} in {heading!r} as a number or a date, which may have "
            "changed it. Format the column as text and enter the codes again."
        )
    return cell


@contextmanager
def open_tables(file: File, recognise: Recognise) -> Iterator[list[Table]]:
    """The table of a text file, or that of each visible sheet that is not empty."""
    with ExitStack() as stack:
        if file.suffix in EXCEL_SUFFIXES:
            sheets = stack.enter_context(open_sheets(file))
        else:
            quiet = replace(file, report=None)
            delimiter = max(
                "\t,;|" if file.suffix != ".csv" else ",;\t|",
                key=lambda d: _fit(read_delimited(quiet, d, _SAMPLE_LINES), recognise),
            )
            sheets = [("", read_delimited(file, delimiter))]
        tables = []
        for sheet, rows in sheets:
            name = f"{file.name}, sheet {sheet}" if len(sheets) > 1 else file.name
            if table := _table(name, sheet, rows, recognise):
                tables.append(table)
        if not tables:
            raise file.error("it is empty.")
        yield tables


def _table(name: str, sheet: str, rows: Iterator[Row], recognise: Recognise) -> Table | None:
    rows = _filled(name, rows)
    sample = list(islice(rows, _SAMPLE_ROWS))
    if not sample:
        return None
    start = _header_index(sample, recognise)
    if len(sample[start][1]) > limits.COLUMNS:
        raise InputError(name, f"it has more than {limits.COLUMNS:,} columns.", sample[start][0])
    (line, header), end = sample[start], start + 1
    header = _spread(header) if recognise(header) else header
    while end < len(sample) and recognise([c for c in sample[end][1] if isinstance(c, MergedDown)]):
        # A second row of headings names the columns below a merged one, unless that is known.
        pairs = zip_longest(header, _spread(sample[end][1]), fillvalue="")
        header = [top if recognise([top]) else low or top for top, low in pairs]
        end += 1
    return Table(name, (line, header), chain(sample[end:], rows), tuple(sample[:start]), sheet)


def _spread(header: list[str]) -> list[str]:
    """A merged heading heads each of its columns."""
    spread: list[str] = []
    for cell in header:
        spread.append(spread[-1] if isinstance(cell, MergedAcross) else cell)
    return spread


def _header_index(sample: list[Row], recognise: Recognise) -> int:
    """The header may lie below a title. Unless its words give it away, its width does."""
    known = [recognise(cells[: limits.COLUMNS]) for _, cells in sample]
    if max(known) >= 2:
        return known.index(max(known))
    widths = [_width(cells) for _, cells in sample]
    usual = max(widths, key=lambda width: (widths.count(width), width))
    if max(widths) == 1:
        return known.index(max(known))
    first_known = [i for i, count in enumerate(known) if count and widths[i] == max(widths)]
    wide = next(i for i, width in enumerate(widths) if width >= max(usual, 2))
    return 0 if known[0] and usual == 1 else min([wide, *first_known])


def _fit(rows: Iterator[Row], recognise: Recognise) -> tuple[int, bool, int]:
    """How well a delimiter explains the start of a file."""
    sample: list[Row] = []
    with suppress(InputError):  # The delimiter that wins meets the fault again.
        sample.extend(islice(_filled("", rows), _SAMPLE_ROWS))
    if not sample:
        return 0, False, 0
    header, *body = (cells for _, cells in sample[_header_index(sample, recognise) :])
    even = all(len(cells) == len(header) for cells in body)
    return recognise(header[: limits.COLUMNS]), even, len(header)


def _filled(name: str, rows: Iterable[Row]) -> Iterator[Row]:
    blank = size = 0
    for line, cells in rows:
        if "".join(cells).strip():
            blank = size = 0
            yield line, cells
            continue
        blank, size = blank + 1, size + len(cells)
        if blank > limits.BLANK_LINES or size > limits.BLANK_CELLS:
            raise InputError(name, limits.TOO_BLANK, line)


def _width(cells: list[str]) -> int:
    return next((n for n in range(len(cells), 0, -1) if cells[n - 1].strip()), 0)
