"""Read the documents of a source, whatever its format."""

import json
import unicodedata
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain, islice

from lmtc_assist.documents import Document
from lmtc_assist.formats import annif
from lmtc_assist.formats.archives import is_archive, unpack
from lmtc_assist.formats.columns import DOCUMENT_HEADINGS, UNMAPPED, Columns, match_headings
from lmtc_assist.formats.document_records import chosen_roles, from_eurlex, key_roles, to_document
from lmtc_assist.formats.document_tables import document_tables, read_table
from lmtc_assist.formats.files import File, within_memory
from lmtc_assist.formats.json_records import JSON_SUFFIXES, Record, RecordError, read_json
from lmtc_assist.formats.office import refuse_old_format
from lmtc_assist.formats.prose import PROSE_SUFFIXES, read_prose
from lmtc_assist.formats.sources import Source, document_files
from lmtc_assist.formats.tables import TABLE_SUFFIXES

_RECORDS_FOR_KEYS = 200


@dataclass(frozen=True, slots=True)
class Preview:
    """The start of a table, and the columns that would be read if none were chosen."""

    columns: list[str]
    rows: list[dict[str, str]]
    guess: Columns


def read_documents(source: Source, columns: Columns | None = None) -> Iterator[Document]:
    """Stream a source's documents, with labels named as its file names them."""
    file = File.at(source.path, source.name)
    empty = True
    with within_memory(file.name), ExitStack() as stack:
        if is_archive(file):
            members = document_files(unpack(file, stack))
        else:
            file.measure()
            beside = source.subjects
            members = [(file, File.at(beside, beside.name) if beside else None)]
        for member, subjects in members:
            for document in _read(member, subjects, columns):
                empty = False
                yield document
    if empty:
        raise file.error("it holds no documents.")


def preview(source: Source, rows: int = 5) -> Preview | None:
    """The first rows of a table or of JSON records; None for any other source."""
    file = File.at(source.path, source.name)
    with within_memory(file.name):
        return None if is_archive(file) else _preview(file, rows)


def _preview(file: File, rows: int) -> Preview | None:
    if (records := _records(file)) is not None:
        sample = [record for _, record in islice(records, rows)]
        later = (record for _, record in islice(records, _RECORDS_FOR_KEYS))
        keys = list(dict.fromkeys(key for record in chain(sample, later) for key in record))
        shown = [{key: _shown(record.get(key)) for key in keys} for record in sample]
        return Preview(keys, shown, _columns(key_roles(tuple(keys))))
    if file.suffix in TABLE_SUFFIXES:
        for table in document_tables(file):
            shown = [{k: str(v) for k, v in row.items()} for _, row in islice(table.rows(), rows)]
            guess = _columns(match_headings(table.headings, DOCUMENT_HEADINGS))
            return Preview(table.headings, shown, guess)
    return None


def _read(file: File, subjects: File | None, columns: Columns | None) -> Iterator[Document]:
    refuse_old_format(file)
    if file.suffix in PROSE_SUFFIXES:
        title, text = read_prose(file)
        if subjects:
            yield Document(annif.id_of_stem(_own_id(file)), text, "", annif.read_subjects(subjects))
        else:
            yield Document(_own_id(file), text, title)
    elif (records := _records(file)) is not None:
        yield from _from_records(file, records, columns)
    elif file.suffix in TABLE_SUFFIXES:
        for table in document_tables(file, columns):
            yield from read_table(table, columns)
    else:
        raise file.error(
            "its name does not end like a format that is read: "
            ".txt, .md, .pdf, .docx, .html, .csv, .tsv, .xlsx, .jsonl, .json or .zip."
        )


def _records(file: File) -> Iterator[tuple[int, Record]] | None:
    if file.suffix in JSON_SUFFIXES:
        return _json_records(file)
    return annif.read_corpus(file) if file.suffix == ".tsv" and annif.is_corpus(file) else None


def _json_records(file: File) -> Iterator[tuple[int, Record]]:
    for line, found in read_json(file):
        # An API wraps its list, as in {"documents": [...]}.
        inner = next(iter(found.values())) if len(found) == 1 else None
        is_wrapped = isinstance(inner, list) and all(isinstance(item, dict) for item in inner)
        for record in inner if inner and is_wrapped else [found]:
            try:
                yield line, from_eurlex(annif.with_title(record), file.path.parent.name)
            except RecordError as error:
                raise file.error(str(error), line) from None


def _from_records(
    file: File, records: Iterator[tuple[int, Record]], columns: Columns | None
) -> Iterator[Document]:
    first = list(islice(records, 2))
    own_id = _own_id(file) if file.suffix == ".json" and len(first) == 1 else ""
    for line, record in chain(first, records):
        roles = chosen_roles(columns, record) if columns else key_roles(tuple(record))
        try:
            yield to_document(record, roles, columns.separator if columns else None, line, own_id)
        except RecordError as error:
            raise file.error(str(error), line) from None


def _own_id(file: File) -> str:
    # macOS stores a name's accents apart from their letters; a table of labels does not.
    return unicodedata.normalize("NFC", str(file.path.with_suffix("")))


def _columns(roles: dict[str, str]) -> Columns:
    return Columns(**{role: name for role, name in roles.items() if role not in UNMAPPED})


def _shown(value: object) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
