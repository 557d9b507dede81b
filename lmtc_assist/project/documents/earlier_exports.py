"""Tell an earlier export, which may be replaced unasked, from any other file."""

import codecs
import json
import lzma
import os
import re
import zlib
from itertools import islice
from pathlib import Path
from typing import Literal
from zipfile import BadZipFile, ZipFile

from sqlite_utils import Database

from lmtc_assist.formats.annif import id_of_stem
from lmtc_assist.formats.io.json_records import encode
from lmtc_assist.project.documents.file_names import COMPRESSORS
from lmtc_assist.store.documents import documents, exported
from lmtc_assist.store.documents.documents import Filter

Kind = Literal["documents", "log", "vocabulary", "unresolved labels"]

_SECOND = 10**9
_SAMPLE = 200
_LONGEST_LINE = 2**26
_CSV_HEADERS = {
    ("documents", "csv"): b'"id","title",',
    ("documents", "annif-csv"): b'"document_id","title","text","subject_uris"',
    ("log", "csv"): b'"event","time","document_id",',
    ("vocabulary", "csv"): b'"uri","notation","label_',
}
_FIRST_KEYS = {
    ("documents", "jsonl"): "id",
    ("documents", "annif-jsonl"): "document_id",
    ("log", "jsonl"): "event",
}
_SHEETS = {"documents": b"Documents", "log": b"Decisions"}
_UNREADABLE = (OSError, EOFError, ValueError, LookupError, BadZipFile, lzma.LZMAError, zlib.error)


def mark(path: Path, kind: Kind) -> None:
    """Put a checksum in the fraction of a second of the file's time, where any edit destroys it.

    The formats have no place for a mark, and a read-only project cannot keep a list of its exports.
    """
    found = path.stat()
    behind = (found.st_mtime_ns - _checksum(kind, found)) % _SECOND
    os.utime(path, ns=(found.st_atime_ns, found.st_mtime_ns - behind))


def is_marked(path: Path, kind: Kind) -> bool:
    found = path.stat()
    return found.st_mtime_ns % _SECOND == _checksum(kind, found)


def objection(db: Database, path: Path, kind: Kind, format: str) -> str | None:
    """Why an existing file must not be replaced without a yes, if it must not."""
    found, marked = path.stat(), is_marked(path, kind)
    if not found.st_size:
        return None
    imported = exported.last_import_of(db, path.name)
    if imported and not (marked and found.st_ctime > imported.timestamp()):
        return "documents were imported from a file of that name"
    try:
        if marked or _reads_as_export(db, path, kind, format):
            return None
    except _UNREADABLE:
        pass
    return f"it is not an unchanged export of the {kind}"


def _checksum(kind: Kind, found: os.stat_result) -> int:
    """In whole microseconds, which most file systems keep."""
    return (zlib.crc32(f"{kind} {found.st_size}".encode()) % 999_999 + 1) * 1000


def _reads_as_export(db: Database, path: Path, kind: Kind, format: str) -> bool:
    """For a file with no mark: an older version's export, a copy, or one on a FAT disk."""
    if kind == "unresolved labels":  # People note their corrections in it.
        return False
    if format in ("xlsx", "annif-folder"):
        with ZipFile(path) as archive:
            if format == "xlsx":
                return _is_our_workbook(archive, kind)
            names = [Path(name) for name in archive.namelist()[:_SAMPLE]]
            ids = [id_of_stem(name.stem) for name in names if name.suffix in (".txt", ".tsv")]
            return len(ids) == len(names) and exported.were_documents(db, ids)
    with COMPRESSORS.get(path.suffix.lower(), open)(path, "rb") as stream:
        lines = list(islice(iter(lambda: stream.readline(_LONGEST_LINE), b""), _SAMPLE))
    if not lines:
        return True
    if header := _CSV_HEADERS.get((kind, format)):
        return lines[0].startswith(codecs.BOM_UTF8 + header)
    if key := _FIRST_KEYS.get((kind, format)):
        records = [json.loads(line) for line in lines]
        as_written = all(
            isinstance(record, dict) and [*record][:1] == [key] and encode(record) == line.strip()
            for record, line in zip(records, map(bytes.decode, lines), strict=True)
        )
        named = "document_id" if kind == "log" else key
        return as_written and exported.were_documents(db, [str(r[named]) for r in records])
    if format != "annif-tsv":  # A catalogue's own MARC or RDF looks just like ours.
        return False
    # Annif's TSV has no ids, and someone else's corpus has the same form.
    text = " ".join(lines[0].decode().partition("\t")[0].split())
    first = islice(documents.stream(db, Filter(done=True)), _SAMPLE)
    return any(text.endswith(" ".join(document.text.split())) for document in first)


def _is_our_workbook(archive: ZipFile, kind: Kind) -> bool:
    """A spreadsheet program that saves the file puts its own name, or its user's, in it."""
    about = archive.read("docProps/core.xml")
    sheets = re.findall(rb'<sheet [^>]*?name="([^"]*)"', archive.read("xl/workbook.xml"))
    return b">openpyxl<" in about and b"lastModifiedBy" not in about and sheets == [_SHEETS[kind]]
