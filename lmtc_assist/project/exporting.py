"""Export documents, the decision log and the vocabulary."""

import gzip
import lzma
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from lmtc_assist.documents import Document
from lmtc_assist.errors import UserError, needing_room
from lmtc_assist.formats import EXPORT_FORMATS, write_documents
from lmtc_assist.formats.annif_writing import CORPUS_WRITERS, write_vocabulary
from lmtc_assist.formats.json_records import Record
from lmtc_assist.formats.sheets import check_excel_rows
from lmtc_assist.formats.writing import check_format, write_log
from lmtc_assist.jobs.folder import flush, publish
from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.importing import OnProgress, counting, no_progress
from lmtc_assist.store import documents, log
from lmtc_assist.store.documents import Filter
from lmtc_assist.taxonomy import Taxonomy

Target = BinaryIO | str | Path
"""An open stream, which is left open, or a path."""

DOCUMENT_FORMATS = (*EXPORT_FORMATS, *CORPUS_WRITERS)
DONE = Filter(done=True)
EMPTY_LOG = "The log is empty: nothing has been imported or decided yet."

_COMPRESSORS: dict[str, Any] = {".gz": gzip.open, ".xz": lzma.open}
_FOLDER = "annif-folder"


class Exporter:
    """Each export streams from one consistent view, and returns how many records it wrote."""

    def __init__(self, data: ProjectData) -> None:
        self._data = data

    def documents(
        self,
        target: Target,
        format: str | None = None,
        which: Filter = DONE,
        text: bool = True,
        ancestors: bool = False,
        progress: OnProgress = no_progress,
    ) -> int:
        """Documents with what was decided about them. A path's name may tell the format."""
        format = format or _format_of(target)
        check_format(format, DOCUMENT_FORMATS)
        if format in CORPUS_WRITERS and not text:
            raise UserError("Annif's corpora need the text. Include it, or choose another format.")
        with self._data.store.read() as db:
            total = documents.count(db, which)
            if format == "xlsx":
                check_excel_rows(total)
            found = counting(documents.stream(db, which), "Exporting", total, progress)
            with _opened(target, format) as stream:
                if format in CORPUS_WRITERS:
                    taxonomy = self._data.release.taxonomy
                    corpus = _corpus(found, taxonomy, ancestors)
                    return CORPUS_WRITERS[format](corpus, stream, taxonomy)
                if ancestors:
                    found = _with_ancestors(found, self._data.release.taxonomy)
                return write_documents(found, stream, format, text=text)

    def why_empty(self, which: Filter = DONE, format: str | None = None) -> str | None:
        """Why `documents` would write no record; None if it would write some."""
        status = "finished" if which.done else "open"
        narrowing = [
            (Filter(), "The project has no documents."),
            (Filter(batch=which.batch), f"Batch {which.batch} holds no documents."),
            (
                Filter(batch=which.batch, since=which.since),
                f"None of the documents has changed since {which.since}.",
            ),
            (replace(which, done=None), "No document matches the filters."),
            (which, f"None of the documents is {status}. Export all of them instead."),
        ]
        with self._data.store.read() as db:
            if not documents.count(db, which):
                return next(why for wider, why in narrowing if not documents.count(db, wider))
            if format in CORPUS_WRITERS and not any(d.labels for d in documents.stream(db, which)):
                return "Annif's corpora hold finished documents with a label, and there are none."
        return None

    def log(
        self, target: Target, format: str | None = None, progress: OnProgress = no_progress
    ) -> int:
        """Every event of the decision log, oldest first, undone ones too."""
        format = format or _format_of(target)
        with self._data.store.read() as db:
            total = log.latest(db)
            if format == "xlsx":
                check_excel_rows(total)

            def events() -> Iterator[Record]:
                for event in counting(log.all_events(db), "Exporting", total, progress):
                    yield {
                        "event": event.id,
                        "time": event.time,
                        "document_id": event.document,
                        "curator": event.curator,
                        "kind": event.kind,
                        "payload": event.payload,
                    }

            with _opened(target, format) as stream:
                return write_log(events, stream, format)

    def vocabulary(self, target: Target) -> int:
        """The concepts that can be assigned, as Annif's CSV vocabulary."""
        with _opened(target, "csv") as stream:
            return write_vocabulary(self._data.release.taxonomy, self._data.language, stream)


def _above(document: Document, taxonomy: Taxonomy) -> list[str]:
    return sorted(set().union(*map(taxonomy.ancestors, document.accepted)) - set(document.accepted))


def _with_ancestors(found: Iterator[Document], taxonomy: Taxonomy) -> Iterator[Document]:
    """They go under a key of their own, so that an import never takes them for labels."""
    return (replace(d, metadata={**d.metadata, "ancestors": _above(d, taxonomy)}) for d in found)


def _corpus(found: Iterator[Document], taxonomy: Taxonomy, ancestors: bool) -> Iterator[Document]:
    """Annif takes every list of subjects as complete, and has no other place for ancestors."""
    for document in found:
        if document.labels:
            above = (
                [c for c in _above(document, taxonomy) if taxonomy[c].offered] if ancestors else []
            )
            yield replace(document, labels=(*document.labels, *above))


def _format_of(target: Target) -> str:
    suffixes = Path(target).suffixes[-2:] if isinstance(target, str | Path) else []
    named = (suffix.lower().lstrip(".") for suffix in reversed(suffixes))
    return next((name for name in named if name in EXPORT_FORMATS), "jsonl")


@contextmanager
def _opened(target: Target, format: str) -> Iterator[BinaryIO]:
    advice = "Free some space."
    if format in ("csv", "xlsx"):
        advice = "A table needs room in the system's temporary folder too."
    with needing_room("The export", advice):
        if isinstance(target, str | Path):
            with _replacing(Path(target), format) as stream:
                yield stream
        else:
            yield target
            target.flush()  # Else a short export is reported as written before the disk has it.


@contextmanager
def _replacing(path: Path, format: str) -> Iterator[BinaryIO]:
    """A path is published by rename, so a failed export leaves the previous one whole."""
    is_folder = format == _FOLDER and path.suffix.lower() != ".zip"
    if not path.parent.is_dir():
        raise UserError(f"There is no folder {path.parent}.")
    if is_folder and path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise UserError(f"{path} already exists. Name a new or empty folder, or a .zip file.")
    if not is_folder and path.exists() and not path.is_file():
        with path.open("wb") as stream:  # A pipe or device must not be renamed over.
            yield stream
        return
    compress = _COMPRESSORS.get(path.suffix, open)
    if compress is not open and format in ("xlsx", _FOLDER):
        raise UserError(f"The {format} format is compressed already. Leave {path.suffix} out.")
    with TemporaryDirectory(dir=path.resolve().parent, prefix=".export-") as scratch:
        written = Path(scratch) / path.resolve().name
        with compress(written, "wb") as stream:
            yield stream
        if is_folder:
            with zipfile.ZipFile(written) as archive:
                (written := Path(scratch) / f"{written.name}-files").mkdir()
                archive.extractall(written)
        flush(written)
        publish(written, path.resolve())
