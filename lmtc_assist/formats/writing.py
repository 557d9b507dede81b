"""Write documents so that reading them back loses nothing."""

import codecs
import csv
import json
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, BinaryIO

from lmtc_assist.documents import Document
from lmtc_assist.errors import UserError
from lmtc_assist.formats import limits
from lmtc_assist.formats.cells import CONTINUED, JSON_CELLS, escape_csv, escape_excel
from lmtc_assist.formats.columns import DOCUMENT_HEADINGS, plain_heading, split_names
from lmtc_assist.formats.document_records import METADATA
from lmtc_assist.formats.document_tables import STATUS
from lmtc_assist.formats.json_records import Record, RecordError
from lmtc_assist.formats.tables import check_code

EXPORT_FORMATS = ("jsonl", "csv", "xlsx")

_METADATA_COLUMNS = 200
_OWN_NAMES = {*DOCUMENT_HEADINGS, METADATA}
# With no text column, one such as "abstract" would be read back as the text.
_TEXT_NAMES = set(DOCUMENT_HEADINGS["text"].split())
_PLAIN_HEADING = re.compile(r"\w(?:[\w .:/-]{0,100}\w)?")


def write_documents(
    documents: Iterable[Document], stream: BinaryIO, format: str, *, text: bool = True
) -> int:
    """Write one record a document, and return their number. The stream is left open."""
    if format not in EXPORT_FORMATS:
        raise UserError(f"There is no format {format!r}. Choose {', '.join(EXPORT_FORMATS)}.")
    if format != "jsonl":
        return _write_table(documents, stream, _WRITERS[format], text)
    count = 0
    for document in documents:
        stream.write(_json(_record(document, text)).encode() + b"\n")
        count += 1
    return count


def _record(document: Document, text: bool) -> Record:
    record: Record = {"id": document.id}
    if document.title:
        record["title"] = document.title
    if text:
        record["text"] = document.text
    if document.done:
        record["labels"] = document.labels
    if document.known or not (document.done or (text and document.text)):
        record["known"] = document.known
    if document.rejected:
        record["rejected"] = document.rejected
    taken = _OWN_NAMES if text else _OWN_NAMES | _TEXT_NAMES
    return record | _nested(document.metadata, lambda key: plain_heading(key) not in taken)


def _nested(metadata: Mapping[str, Any], is_free: Callable[[str], bool]) -> Record:
    """Metadata with the keys that would be mistaken for others moved under one of their own."""
    awkward = {key: value for key, value in metadata.items() if not is_free(key)}
    free = {key: value for key, value in metadata.items() if key not in awkward}
    return free | {METADATA: awkward} if awkward else free


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def _names_cell(names: tuple[str, ...]) -> str:
    cell = "; ".join(names)
    try:
        return cell if split_names(check_code(cell, ""), "") == names else _json(names)
    except RecordError:
        return _json(names)


_Writer = Callable[[list[str], Callable[[], Iterator[list[str]]], BinaryIO], None]


def _write_table(
    documents: Iterable[Document], stream: BinaryIO, write: _Writer, text: bool
) -> int:
    own = ["id", "title", *(["text"] if text else []), "labels", "known", "rejected", STATUS]
    taken = _OWN_NAMES | {STATUS} | (set() if text else _TEXT_NAMES)
    is_text: dict[str, bool] = {}

    def has_column(key: str) -> bool:
        if key not in is_text and len(is_text) < _METADATA_COLUMNS:
            stem = plain_heading(key).rstrip("0123456789")  # "labels 2" would be read as labels.
            if _PLAIN_HEADING.fullmatch(key) and stem not in taken:
                is_text[key] = True
        return key in is_text and key != METADATA

    # The header depends on the metadata of every document, so the rows wait on disk.
    with tempfile.TemporaryFile() as waiting:
        count = 0
        for document in documents:
            metadata = _nested(document.metadata, has_column)
            for key, value in metadata.items():
                is_text[key] = (
                    is_text.get(key, True) and isinstance(value, str) and bool(value.strip())
                )
            lists = (document.labels or (), document.known, document.rejected)
            cells = [document.id, document.title, *([document.text] if text else [])]
            cells += [*map(_names_cell, lists), "done" if document.done else "open"]
            waiting.write(_json([cells, metadata]).encode() + b"\n")
            count += 1

        def rows() -> Iterator[list[str]]:
            waiting.seek(0)
            for cells, metadata in map(json.loads, waiting):
                yield cells + [
                    "" if key not in metadata else metadata[key] if plain else _json(metadata[key])
                    for key, plain in is_text.items()
                ]

        write(own + [k if plain else k + JSON_CELLS for k, plain in is_text.items()], rows, stream)
    return count


def _write_csv(
    header: list[str], rows: Callable[[], Iterator[list[str]]], stream: BinaryIO
) -> None:
    stream.write(codecs.BOM_UTF8)  # Without it, Excel reads UTF-8 as Windows-1252.
    # Every cell is quoted, so that no locale's Excel starts a new one at a semicolon.
    writer = csv.writer(codecs.getwriter("utf-8")(stream), quoting=csv.QUOTE_ALL)
    writer.writerow(header)
    writer.writerows(map(escape_csv, row) for row in rows())


def _write_excel(
    header: list[str], rows: Callable[[], Iterator[list[str]]], stream: BinaryIO
) -> None:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    def cell(value: str) -> Any:
        made = WriteOnlyCell(sheet, value)
        made.data_type = "s"  # Otherwise a leading = makes a formula.
        made.number_format = "@"
        return made

    spans = [1] * len(header)
    for count, row in enumerate(rows(), 1):
        if count >= limits.EXCEL_ROWS:
            raise UserError(
                f"An Excel sheet holds {limits.EXCEL_ROWS:,} rows. Export CSV or JSONL."
            )
        spans = [max(span, len(_pieces(value))) for span, value in zip(spans, row, strict=True)]

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Documents")
    sheet.freeze_panes = "A2"
    named = zip(header, spans, strict=True)
    sheet.append([cell(name + CONTINUED * bool(i)) for name, span in named for i in range(span)])
    for row in rows():
        cells = []
        for value, span in zip(row, spans, strict=True):
            pieces = _pieces(value)
            cells += [*map(cell, pieces), *[None] * (span - len(pieces))]
        sheet.append(cells)
    book.save(stream)


def _pieces(value: str) -> list[str]:
    """A text, escaped and cut to fit Excel's cells, which count UTF-16 units."""

    def piece(size: int) -> str:
        return escape_excel(value[start : start + size])

    pieces = []
    start = 0
    while start < len(value):
        size = limits.EXCEL_CELL
        while len(piece(size).encode("utf-16-le")) > 2 * limits.EXCEL_CELL:
            size = size * 3 // 4
        pieces.append(piece(size))
        start += size
    return pieces


_WRITERS: dict[str, _Writer] = {"csv": _write_csv, "xlsx": _write_excel}
