"""The cells of a sheet, with what openpyxl's streamed rows leave out: merging and hiding."""

import re
from collections.abc import Iterator
from typing import Any

from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.utils import column_index_from_string
from openpyxl.worksheet._reader import WorkSheetParser, parse_richtext_string
from openpyxl.xml.constants import SHEET_MAIN_NS

from lmtc_assist.formats.io import limits

Merged = tuple[int, int, int, int]
"""The first and the last row, and the first and the last column, counted from 1."""

_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]{1,3})(\d+):([A-Z]{1,3})(\d+)["']""")
_LONGEST_TAG = 200
_RUN = f"{{{SHEET_MAIN_NS}}}is/{{{SHEET_MAIN_NS}}}r"
_FORMULA = f"{{{SHEET_MAIN_NS}}}f"


class _Parser(WorkSheetParser):
    def parse_cell(self, element: Any) -> dict[str, Any]:
        cell = super().parse_cell(element)
        if element.get("t") == "inlineStr" and element.find(_RUN) is not None:
            cell["value"] = parse_richtext_string(element.find(f"{{{SHEET_MAIN_NS}}}is"))
        elif cell["value"] is None and element.get("t") != "str":
            cell["data_type"] = "n" if element.find(_FORMULA) is None else "f"
        return cell


def merged_ranges(sheet: Any) -> list[Merged]:
    """They follow the rows, and a search of the bytes saves parsing the sheet twice."""
    found: set[Merged] = set()
    with sheet._get_source() as source:
        chunk = b""
        while more := source.read(limits.MB):
            chunk = chunk[-_LONGEST_TAG:] + more
            for left, top, right, bottom in _MERGED.findall(chunk) if b"mergeC" in chunk else ():
                first, last = (column_index_from_string(side.decode()) for side in (left, right))
                found.add((int(top), int(bottom), first, last))
    return sorted(found)


def stored_rows(sheet: Any) -> Iterator[tuple[int, list[Any], bool, set[int]]]:
    """Each row's number and cells, whether it is hidden, and the sheet's hidden columns.

    A formula that was saved without its result has the `data_type` "f".
    """
    book = sheet.parent
    columns: set[int] | None = None
    with sheet._get_source() as source:
        parser = _Parser(
            source,
            sheet._shared_strings,
            data_only=True,
            epoch=book.epoch,
            date_formats=book._date_formats,
            timedelta_formats=book._timedelta_formats,
        )
        for number, cells in parser.parse():
            if columns is None:
                columns = set()
                for stated in filter(_is_hidden, parser.column_dimensions.values()):
                    last = min(int(stated.get("max", stated["min"])), limits.COLUMNS)
                    columns.update(range(int(stated["min"]), last + 1))
            is_hidden = _is_hidden(parser.row_dimensions.pop(str(number), {}))
            yield number, [ReadOnlyCell(sheet, **cell) for cell in cells], is_hidden, columns


def _is_hidden(stated: dict[str, str]) -> bool:
    return stated.get("hidden") in ("1", "true") or "0" in (stated.get("ht"), stated.get("width"))
