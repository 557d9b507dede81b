"""Word and Excel files."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import IO, Any

from lmtc_assist.formats import limits
from lmtc_assist.formats.cells import Converted, WholeNumber, unescape_excel
from lmtc_assist.formats.files import File, clean

EXCEL_SUFFIXES = (".xlsx", ".xlsm")
OLD_FORMATS = {
    **dict.fromkeys((".doc", ".odt", ".rtf"), "Open it in Word and save it as .docx."),
    **dict.fromkeys((".xls", ".ods"), "Open it in Excel and save it as .xlsx."),
}

Row = tuple[int, list[str]]

_PARSED_PART = re.compile("worksheets/|sharedStrings|styles|workbook|word/")
_ROUGH_DEPTH = 10_000  # Room for miscounts at comments and at the ends of chunks.
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_MARKS = {f"{_WORD}tab": "\t", f"{_WORD}br": "\n", f"{_WORD}cr": "\n", f"{_WORD}noBreakHyphen": "-"}
_NOT_TEXT = {_FALLBACK, f"{_WORD}del", f"{_WORD}moveFrom", f"{_WORD}pPr"}


def refuse_old_format(file: File) -> None:
    if advice := OLD_FORMATS.get(file.suffix):
        raise file.error(f"{file.suffix} files are not read. {advice}")


def read_word(file: File) -> str:
    """The body, with tables, text boxes and tracked insertions."""
    import docx

    with file.parsing("Word"):
        package = _package(file, limits.WHOLE_FILE_BYTES, limits.MARKUP_BYTES)
        return _word_text(docx.Document(package).element.body)


def _word_text(node: Any) -> str:
    if node.tag == f"{_WORD}t":
        return node.text or ""
    if node.tag in _NOT_TEXT:
        return ""
    parts = [_word_text(child) for child in node]
    if node.tag == f"{_WORD}tr":
        return "\t".join(part.strip() for part in parts if part) + "\n"
    return _MARKS.get(node.tag, "") + "".join(parts) + ("\n" if node.tag == f"{_WORD}p" else "")


@contextmanager
def open_sheets(file: File) -> Iterator[list[tuple[str, Iterator[Row]]]]:
    """The name and the rows of each visible sheet."""
    import openpyxl

    with file.parsing("Excel"), warnings.catch_warnings(action="ignore"):
        package = _package(file, limits.FILE_BYTES, limits.FILE_BYTES)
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


def _package(file: File, total_limit: int, part_limit: int) -> io.BytesIO:
    """The zip that an Office file is, once its parts are known to fit."""
    data = file.read(limits.WHOLE_FILE_BYTES)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise file.error(
            "it has a password, or is in an old Office format. "
            f"Save it again as {file.suffix}, with no password."
        )
    package = io.BytesIO(data)
    archive = zipfile.ZipFile(package)
    parts = archive.infolist()
    file.check_size(sum(part.file_size for part in parts), total_limit)
    for part in parts:
        if part.filename.endswith(".xml"):
            # Sheets are streamed; the strings that they share are not.
            is_sheet = "worksheets/" in part.filename
            limit = part_limit if is_sheet else min(part_limit, limits.SHARED_STRINGS_BYTES)
            file.check_size(part.file_size, limit)
            if _PARSED_PART.search(part.filename):
                with archive.open(part) as stream:
                    _check_tree(file, stream)
    return package


def _check_tree(file: File, stream: IO[bytes]) -> None:
    """Count tags before a parser builds a tree of them. It lets go of each row and string."""
    depth = tags = size = 0
    while chunk := stream.read(limits.MB):
        opened = chunk.count(b"<")
        depth += opened - 2 * chunk.count(b"</") - chunk.count(b"/>")
        lets_go = b"row>" in chunk or b"si>" in chunk or b"<row " in chunk
        tags, size = (0, 0) if lets_go else (tags + opened, size + len(chunk))
        if depth > _ROUGH_DEPTH:
            raise file.error(limits.TOO_DEEP)
        if tags > limits.HELD_TAGS:
            raise file.error(limits.TOO_MANY)
        file.check_size(size, limits.MARKUP_BYTES)
