"""Write a table as CSV or Excel, with every cell as text."""

import codecs
import csv
from collections.abc import Callable, Iterable, Iterator
from typing import Any, BinaryIO

from lmtc_assist.errors import UserError
from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.cells import CONTINUED, escape_csv, escape_excel

Rows = Callable[[], Iterable[list[str]]]
"""Gives the same rows each time: Excel's are measured before they are written."""


def write_table(header: list[str], rows: Rows, stream: BinaryIO, format: str, title: str) -> int:
    """Returns the number of rows."""
    if format == "csv":
        return write_csv(header, rows(), stream)
    return _write_excel(header, rows, stream, title)


def write_csv(header: list[str], rows: Iterable[list[str]], stream: BinaryIO) -> int:
    stream.write(codecs.BOM_UTF8)  # Without it, Excel reads UTF-8 as Windows-1252.
    # Every cell is quoted, so that no locale's Excel starts a new one at a semicolon.
    writer = csv.writer(codecs.getwriter("utf-8")(stream), quoting=csv.QUOTE_ALL)
    writer.writerow(header)
    count = 0
    for row in rows:
        writer.writerow(map(escape_csv, row))
        count += 1
    return count


def check_excel_rows(count: int) -> None:
    if count >= limits.EXCEL_ROWS:
        raise UserError(
            f"An Excel sheet holds {limits.EXCEL_ROWS - 1:,} rows below its header, and this "
            "export has more. Export CSV or JSONL."
        )


def _write_excel(header: list[str], rows: Rows, stream: BinaryIO, title: str) -> int:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    from lmtc_assist.formats.io.excel_spill import spill_unnamed

    def cell(value: str) -> Any:
        made = WriteOnlyCell(sheet, value)
        made.data_type = "s"  # Otherwise a leading = makes a formula.
        made.number_format = "@"
        return made

    spans, count = [1] * len(header), 0
    for count, row in enumerate(rows(), 1):
        check_excel_rows(count)
        spans = [max(span, len([*_pieces(value)])) for span, value in zip(spans, row, strict=True)]
    if sum(spans) > limits.COLUMNS:
        raise UserError(
            f"An Excel sheet holds {limits.COLUMNS:,} columns of {limits.EXCEL_CELL:,} characters, "
            "and this export needs more. Export CSV or JSONL."
        )

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet(title)
    sheet.freeze_panes = "A2"
    spill_unnamed(sheet)
    named = zip(map(escape_excel, header), spans, strict=True)
    sheet.append([cell(name + CONTINUED * bool(i)) for name, span in named for i in range(span)])
    for row in rows():
        cells = []
        for value, span in zip(row, spans, strict=True):
            pieces = list(_pieces(value))
            cells += [*map(cell, pieces), *[None] * (span - len(pieces))]
        sheet.append(cells)
    book.save(stream)
    return count


def _pieces(value: str) -> Iterator[str]:
    """A text, escaped and cut to fit Excel's cells, which count UTF-16 units."""
    start, size = 0, limits.EXCEL_CELL
    while start < len(value):
        piece = escape_excel(value[start : start + size])
        if len(piece.encode("utf-16-le")) > 2 * limits.EXCEL_CELL:
            size = size * 3 // 4
        else:
            yield piece
            start, size = start + size, limits.EXCEL_CELL
