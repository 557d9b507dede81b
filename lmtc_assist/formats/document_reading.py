"""Read the documents of a source, whatever its format."""

import unicodedata
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice

from lmtc_assist.documents import Document, Origin
from lmtc_assist.formats import annif
from lmtc_assist.formats.documents.catalogue.records import NoDocumentsError
from lmtc_assist.formats.documents.columns import (
    STATUS,
    Chosen,
    Roles,
    choices,
    find_roles,
    named_columns,
)
from lmtc_assist.formats.documents.document_records import to_document
from lmtc_assist.formats.documents.document_tables import read_table
from lmtc_assist.formats.documents.layouts import check_readable, open_layouts
from lmtc_assist.formats.documents.marks import Note, no_note
from lmtc_assist.formats.documents.prose import read_prose
from lmtc_assist.formats.io.archives import is_archive, unpack
from lmtc_assist.formats.io.files import File, within_memory
from lmtc_assist.formats.io.json_records import Record, RecordError
from lmtc_assist.formats.io.office import refuse_old_format
from lmtc_assist.formats.registry import (
    DOCUMENTS,
    CatalogueFormat,
    RecordFormat,
    TextFormat,
    format_of,
    listed,
)
from lmtc_assist.formats.sources import Source, document_files, passed_over, shared_names


def read_documents(
    source: Source, columns: Chosen = None, note: Note = no_note
) -> Iterator[Document]:
    """Stream a source's documents, with labels named as its file names them."""
    for name in source.passed_over:
        note("format", name)
    file = source.file()
    empty, error = True, file.error("it holds no documents.")
    with within_memory(file.name), ExitStack() as stack:
        if is_archive(file):
            members = document_files(files := unpack(file, stack))
            for name in passed_over(files):
                note("format", name)
        else:
            file.measure()
            beside = source.subjects
            members = [(file, File.at(beside, beside.name, file.language) if beside else None)]
        shared = {file.path} if source.shares_name else shared_names(m.path for m, _ in members)
        for member, subjects in members:
            try:
                for document in _read(member, subjects, member.path in shared, columns, note):
                    empty = False
                    yield document
            except NoDocumentsError as cause:
                error = cause
    if empty:
        raise error


def _own_document(
    file: File, format: TextFormat, subjects: File | None, shares_name: bool
) -> Document:
    title, text = read_prose(file, format.read)
    path, stem = _own_names(file)
    origin = Origin(file.name, path)
    if subjects:
        name = path if shares_name else annif.id_of_stem(stem)
        return Document(name, text, "", annif.read_subjects(subjects), origin=origin)
    return Document(path if shares_name else stem, text, title, origin=origin)


def _read(
    file: File, subjects: File | None, shares_name: bool, columns: Chosen, note: Note
) -> Iterator[Document]:
    format = format_of(file, DOCUMENTS)
    file = replace(file, report=note, as_shown=True)
    if isinstance(format, TextFormat):
        yield _own_document(file, format, subjects, shares_name)
        return
    refuse_old_format(file)
    if isinstance(format, CatalogueFormat):
        yield from format.read(file)
    elif isinstance(format, RecordFormat):
        yield from _from_records(file, format.read(file), columns, note)
    elif format:
        yield from _from_tables(file, columns, note)
    elif alike := [other for other in DOCUMENTS if file.suffix in other.suffixes]:
        raise file.error(f"it holds no records of {' or '.join(other.name for other in alike)}.")
    else:
        raise file.error(
            f"its name does not end like a format that is read: {listed(DOCUMENTS)}, "
            "alone or in a .zip."
        )


def _from_tables(file: File, columns: Chosen, note: Note) -> Iterator[Document]:
    with open_layouts(file, columns) as layouts:
        check_readable(layouts)
        for layout in layouts:
            table = layout.table
            if not layout.is_read:
                note("sheet", table.name)
                continue
            for line, cells in table.above:
                if not cells[0].startswith("sep="):  # Excel's hint, which it does not show.
                    note("above", f"{table.name}, line {line}")
            yield from (
                layout.dialect.read(table, note) if layout.dialect else read_table(layout, note)
            )


def _from_records(
    file: File, records: Iterator[tuple[int, Record]], columns: Chosen, note: Note
) -> Iterator[Document]:
    first = list(islice(records, 2))
    path, stem = _own_names(file) if file.suffix == ".json" and len(first) == 1 else ("", "")
    choice, origin = choices(columns), Origin(file.name, path)
    separator = choice.get("separator")
    unseen = {name for names in named_columns(choice).values() for name in names}

    @lru_cache(maxsize=64)
    def roles(keys: tuple[str, ...]) -> Roles:
        unseen.difference_update(keys)
        return find_roles(keys, {**choice, STATUS: ""}, is_table=False)

    for line, record in chain(first, records):
        try:
            yield to_document(record, roles(tuple(record)), separator, line, origin, note, stem)
        except RecordError as error:
            raise file.error(str(error), line) from None
    for key in sorted(unseen):
        note("key", f"{key} ({file.name})")


def _own_names(file: File) -> tuple[str, str]:
    """A file's relative path, with and without its extension."""
    # macOS stores a name's accents apart from their letters; a table of labels does not.
    path = unicodedata.normalize("NFC", str(file.path))
    return path, path.removesuffix(file.path.suffix)
