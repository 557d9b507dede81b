"""Annif's forms that have no header: the TSV corpus, subject files and the TSV vocabulary."""

import re
from collections.abc import Iterator
from itertools import chain, dropwhile, islice
from urllib.parse import unquote

from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.cells import Row, escape_csv, unescape_csv
from lmtc_assist.formats.io.files import File, clean
from lmtc_assist.formats.io.json_records import Record
from lmtc_assist.formats.io.uris import from_uri
from lmtc_assist.taxonomy import Concept

SUBJECT_SUFFIXES = (".tsv", ".key")

_SAMPLE_ROWS = 20
_URI = re.compile(r"<([^<>\s]+)>")
_URI_LIST = re.compile(r"(<[^<>\s]+>\s*)+")
_UNFIT_FOR_NAMES = re.compile(r'[\x00-\x1f/\\:*?"<>|%]|^[.~]')
_JSONL_KEYS = {"document_id", "text", "metadata", "subjects"}


def is_corpus(file: File) -> bool:
    """Whether the lines are a text, a tab and URIs, with no header above them."""
    filled = ([*filter(None, cells)] for _, cells in islice(_rows(file), _SAMPLE_ROWS))
    subjects = [cells[-1] for cells in filled if len(cells) > 1]
    return bool(subjects) and all(map(_URI_LIST.fullmatch, subjects))


def read_corpus(file: File) -> Iterator[tuple[int, Record]]:
    rows = _rows(file)
    first = list(islice(rows, 2))
    has_title = len(first) == 2 and _is_title(first[0])
    if has_title and first[1][0] == first[0][0] + 1:
        raise file.error(
            "a line must hold a text, a tab and its <URI>s. If this one is a title, "
            "delete it or leave a blank line below it.",
            first[0][0],
        )
    for number, cells in chain(first[has_title:], rows):
        while len(cells) > 2 and not cells[-1]:  # A spreadsheet's empty columns.
            cells.pop()
        *text, subjects = cells
        if not text:
            raise file.error("a line must hold a text, a tab and its <URI>s.", number)
        yield number, {"text": "\t".join(text), "labels": subjects}


def with_title(record: Record) -> Record:
    """Annif's JSON keeps the title among the metadata. Any other record is returned as it is."""
    metadata = record.get("metadata")
    if not (record.keys() <= _JSONL_KEYS and isinstance(metadata, dict)):
        return record
    if not isinstance(metadata.get("title"), str):
        return record
    rest = {key: value for key, value in metadata.items() if key != "title"}
    return {**record, "title": metadata["title"], "metadata": rest}


def file_stem(document_id: str) -> str:
    """The name of a document's files in a folder corpus, which has no subfolders."""
    return _UNFIT_FOR_NAMES.sub(lambda match: f"%{ord(match[0]):02X}", document_id)


def id_of_stem(stem: str) -> str:
    document_id = clean(unquote(stem))
    return document_id if file_stem(document_id) == stem else stem


def tsv_cell(text: str) -> str:
    """A text on one line. A spreadsheet would run a formula that it found inside quotes too."""
    cell = escape_csv(" ".join(text.split()))
    return '"' + cell.replace('"', '""') + '"' if cell.startswith('"') else cell


def is_subject_list(file: File) -> bool:
    """Whether a file lists the concepts of a text beside it."""
    first = next(_rows(file), None)
    return file.suffix == ".key" or first is None or bool(_URI.fullmatch(first[1][0]))


def is_vocabulary(file: File) -> bool:
    first = next(dropwhile(_is_title, islice(_rows(file), _SAMPLE_ROWS)), None)
    return first is not None and bool(_URI.fullmatch(first[1][0]))


def read_subjects(file: File) -> tuple[str, ...]:
    """Each line's URI or, where it has none, its label."""
    names = (next(filter(None, cells)) for _, cells in _rows(file))
    return tuple(dict.fromkeys(from_uri(m[1]) if (m := _URI.match(n)) else n for n in names))


def read_vocabulary(file: File) -> Iterator[Concept]:
    for number, cells in dropwhile(_is_title, _rows(file)):
        uri, label, notation, *rest = *cells, "", ""
        if not (match := _URI.fullmatch(uri)) or not label or any(rest):
            raise file.error("a line must hold a <URI>, a label and at most a notation.", number)
        yield Concept(from_uri(match[1]), label, notation=notation)


def _is_title(row: Row) -> bool:
    first, *rest = row[1]
    return not any(rest) and not _URI.match(first)


def _rows(file: File) -> Iterator[Row]:
    """Annif knows no quoting, so a quotation mark never joins lines; spreadsheets add it anyway."""
    for number, line in enumerate(file.lines(), 1):
        if line.isspace():
            continue
        cells = [cell.strip() for cell in clean(line).split("\t", limits.COLUMNS)]
        cells = [cell[1:-1].replace('""', '"') if _is_quoted(cell) else cell for cell in cells]
        if any(cells):
            yield number, [unescape_csv(cell) for cell in cells]


def _is_quoted(cell: str) -> bool:
    return len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in cell[1:-1].replace('""', "")
