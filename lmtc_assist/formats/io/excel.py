"""The rows of an Excel workbook, with each cell as it is shown."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.cells import (
    Converted,
    MergedAcross,
    MergedDown,
    Row,
    WholeNumber,
    unescape_excel,
)
from lmtc_assist.formats.io.files import File, clean
from lmtc_assist.formats.io.office import open_package

EXCEL_SUFFIXES = (".xlsx", ".xlsm")

_STRICT = b"purl.oclc.org/ooxml"
_UNREAD_PARTS = {"comments": r"xl/comments", "embedded": r"xl/drawings/drawing\d"}


@contextmanager
def open_sheets(file: File) -> Iterator[list[tuple[str, Iterator[Row]]]]:
    """The name and the rows of each visible sheet."""
    import openpyxl

    with file.parsing("Excel"), warnings.catch_warnings(action="ignore"):
        package = open_package(file, limits.FILE_BYTES, limits.FILE_BYTES)
        _check_parts(file, zipfile.ZipFile(package))
        book = openpyxl.load_workbook(
            package, read_only=True, data_only=True, keep_links=False, rich_text=True
        )
    with closing(book):
        for sheet in book.worksheets:
            if sheet.sheet_state != "visible":
                file.note("hidden", f"sheet {sheet.title}")
        yield [(s.title, _rows(file, s)) for s in book.worksheets if s.sheet_state == "visible"]


def _check_parts(file: File, package: zipfile.ZipFile) -> None:
    with package.open("_rels/.rels") as links:
        if _STRICT in links.read(limits.MB):
            raise file.error(
                "it is saved as Strict Open XML. Save it again as an Excel Workbook (.xlsx)."
            )
    for kind, pattern in _UNREAD_PARTS.items():
        if any(re.match(pattern, name) for name in package.namelist()):
            file.note(kind)


def _rows(file: File, sheet: Any) -> Iterator[Row]:
    from lmtc_assist.formats.io.excel_rows import merged_ranges, stored_rows

    with file.parsing("Excel"):
        merging, last, told = _Merging(merged_ranges(sheet)), 0, set()
        struck = {n for n, font in enumerate(sheet.parent._fonts) if font.strike}
        for number, cells, is_hidden, hidden_columns in stored_rows(sheet):
            if number - last > limits.BLANK_LINES + 1:
                raise file.error(limits.TOO_BLANK, last + 1)
            last, texts = number, {}
            for cell in cells:
                if cell.data_type == "f":
                    file.note("formula", f"{sheet.title}!{cell.coordinate}")
                text = _cell_text(cell)
                if file.as_shown and text.strip():
                    whole = bool(struck) and cell.style_array.fontId in struck
                    if (kept := _unstruck(cell.value, text, whole)) != text:
                        file.note("struck", f"{sheet.title}!{cell.coordinate}")
                        text = kept
                texts[cell.column] = text
            texts = merging.fill(number, texts)
            if file.as_shown and is_hidden and any(text.strip() for text in texts.values()):
                file.note("hidden", f"{sheet.title}, row {number}")
                continue
            for cell in cells if file.as_shown and hidden_columns else ():
                if cell.column in hidden_columns and texts[cell.column] and cell.column not in told:
                    told.add(cell.column)
                    file.note("hidden", f"{sheet.title}, column {cell.column_letter}")
            row = [""] * max(texts, default=0)
            for column, text in texts.items():
                row[column - 1] = "" if file.as_shown and column in hidden_columns else text
            yield number, row


class _Merging:
    """Gives a merged cell's text to each of its rows that holds anything else."""

    def __init__(self, ranges: list[tuple[int, int, int, int]]) -> None:
        self._waiting = ranges[::-1]
        self._open: dict[int, tuple[int, str]] = {}
        """By column, the last row of the merged cell that has reached it, and its text there."""

    def fill(self, number: int, texts: dict[int, str]) -> dict[int, str]:
        self._open = {c: merged for c, merged in self._open.items() if merged[0] >= number}
        firsts = {}
        while self._waiting and self._waiting[-1][0] <= number:
            top, bottom, left, right = self._waiting.pop()
            if bottom < number or left in self._open:
                continue
            text = firsts[left] = texts.get(left, "") if top == number else ""
            self._open[left] = bottom, MergedDown(text) if type(text) is str else text
            self._open |= dict.fromkeys(range(left + 1, right + 1), (bottom, MergedAcross()))
        if not self._open:
            return texts
        own = {c: text for c, text in texts.items() if c not in self._open} | firsts
        if not any(text.strip() for text in own.values()):
            return dict.fromkeys((*texts, *self._open), "")
        return {column: text for column, (_, text) in self._open.items()} | own


def _unstruck(value: Any, text: str, is_struck: bool) -> str:
    """Parts of a cell may have a font of their own."""
    if not isinstance(value, list):
        return "" if is_struck else text
    kept = (p for p in value if not (is_struck if isinstance(p, str) else p.font.strike))
    return clean(unescape_excel("".join(map(str, kept))))


def _cell_text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str | list):  # A list has parts in several fonts.
        return clean(unescape_excel(str(value)))
    if isinstance(value, bool):
        return str(value)
    if not isinstance(value, int | float):
        return Converted(str(value).removesuffix(" 00:00:00"))
    if re.fullmatch(r"0+(\.0+)?", shown := cell.number_format):  # 406 shown as 0406
        return f"{value:0{len(shown)}.{len(shown.partition('.')[2])}f}"
    is_whole = value % 1 == 0 and abs(value) < 10**15
    return WholeNumber(int(value)) if is_whole else Converted(value)
