"""The rows of an Excel workbook, with each cell as it is shown."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.cells import Converted, Row, WholeNumber, unescape_excel
from lmtc_assist.formats.io.files import File, clean
from lmtc_assist.formats.io.office import open_package

EXCEL_SUFFIXES = (".xlsx", ".xlsm")


@contextmanager
def open_sheets(file: File) -> Iterator[list[tuple[str, Iterator[Row]]]]:
    """The name and the rows of each visible sheet."""
    import openpyxl

    with file.parsing("Excel"), warnings.catch_warnings(action="ignore"):
        package = open_package(file, limits.FILE_BYTES, limits.FILE_BYTES)
        book = openpyxl.load_workbook(package, read_only=True, data_only=True, keep_links=False)
    with closing(book):
        yield [(s.title, _rows(file, s)) for s in book.worksheets if s.sheet_state == "visible"]


def _rows(file: File, sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs declare too few, which would lose rows.
    with file.parsing("Excel"):
        for number, row in enumerate(sheet.iter_rows(), 1):
            yield number, [_cell_text(cell) for cell in row]


def _cell_text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return clean(unescape_excel(value))
    if isinstance(value, bool):
        return str(value)
    if not isinstance(value, int | float):
        return Converted(str(value).removesuffix(" 00:00:00"))
    if re.fullmatch(r"0+(\.0+)?", shown := cell.number_format):  # 406 shown as 0406
        return f"{value:0{len(shown)}.{len(shown.partition('.')[2])}f}"
    is_whole = value % 1 == 0 and abs(value) < 10**15
    return WholeNumber(int(value)) if is_whole else Converted(value)
