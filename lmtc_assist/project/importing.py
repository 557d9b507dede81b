"""Import documents, a whole file or none of it, without holding curators up.

A file is first read and checked into a staging file, which is published by rename. Its records
then enter the project in short transactions. If the process dies among those, the next one to
open the project finishes them.
"""

import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout
from sqlite_utils import Database

from lmtc_assist.documents import Document, fingerprint
from lmtc_assist.errors import InputError, StorageError, UserError
from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.own_files import staged
from lmtc_assist.project.reading import resolve_labels
from lmtc_assist.project.report import Batch, ImportReport
from lmtc_assist.store import batches, documents, log
from lmtc_assist.store.database import explaining
from lmtc_assist.store.decisions import IMPORTER, Event, derive
from lmtc_assist.text import Terms, count_terms

OnProgress = Callable[[str, int, int | None], None]
"""Takes what is being done, how many items are done, and of how many if that is known."""

_RECORDS_A_TRANSACTION = 200
_Item = TypeVar("_Item")


def no_progress(_stage: str, _done: int, _total: int | None) -> None:
    pass


def counting(
    items: Iterable[_Item], stage: str, total: int | None, progress: OnProgress
) -> Iterator[_Item]:
    for count, item in enumerate(items, 1):
        progress(stage, count, total)
        yield item


class Importer:
    def __init__(self, data: ProjectData) -> None:
        self._data = data
        self._folder = data.folder / "imports"

    def add(
        self,
        source: str,
        records: Iterable[Document],
        partial: bool = False,
        progress: OnProgress = no_progress,
    ) -> ImportReport:
        """Import one source. With `partial`, its labels are known ones, not complete sets."""
        with self.idle():
            staging = self._folder / f"{uuid.uuid4().hex}.part"
            try:
                self._stage(staging, source, records, partial, progress)
            except UserError as error:
                staging.unlink()
                return self.refuse(source, error)
            try:
                return self._apply(staging.rename(staging.with_suffix(".ready")), progress)
            except StorageError as error:
                rest = f"The rest of {source} goes in when the project is next opened."
                raise StorageError(f"{error} {rest}") from error

    @contextmanager
    def idle(self) -> Iterator[None]:
        """Wait until no file is half imported, and keep others waiting."""
        self._data.store.check_writable()
        self._folder.mkdir(exist_ok=True)
        with FileLock(self._folder / "lock"):
            self._finish_staged()
            yield

    def refuse(self, source: str, error: UserError) -> ImportReport:
        """Keep the reason why a source did not go in, for the Documents page."""
        report = ImportReport(source, error=str(error))
        with self._data.store.write() as db:
            batches.begin(db, uuid.uuid4().hex, report.to_record())
        return report

    def recover(self) -> None:
        """Finish an import that was cut short, unless another process is at work here."""
        if not self._data.store.read_only and staged(self._folder, ".ready", ".part"):
            # On a disk that is still full the project must open all the same.
            with suppress(Timeout, UserError), FileLock(self._folder / "lock", timeout=0):
                self._finish_staged()

    def reports(self, limit: int = 20) -> dict[int, ImportReport]:
        """The latest imports by batch number, newest first."""
        with self._data.store.read() as db:
            return {b.id: ImportReport.from_record(b.report) for b in batches.recent(db, limit)}

    def batches(self, limit: int = 200) -> list[Batch]:
        """The latest imports that hold documents, newest first."""
        with self._data.store.read() as db:
            found = batches.filled(db, limit)
        return [Batch(batch.id, batch.report["source"], batch.time, n) for batch, n in found]

    def last_batch(self) -> int:
        return max(self.reports(1), default=0)

    def conflicts(self, after_batch: int = 0) -> list[str]:
        """The ids of documents for which a new text waits to replace the old, or be dropped."""
        with self._data.store.read() as db:
            return batches.waiting_replacements(db, after_batch)

    def new_text(self, document_id: str) -> Document | None:
        with self._data.store.read() as db:
            waiting = batches.replacement(db, document_id)
        return waiting[0] if waiting else None

    def settle(
        self, ids: Sequence[str], replace_text: bool, progress: OnProgress = no_progress
    ) -> None:
        """Answer conflicts. Replacing a text keeps the document's decisions and reopens it."""
        for count, document_id in enumerate(ids):
            progress("Saving", count, len(ids))
            with self._data.store.write() as db:
                waiting, old = batches.replacement(db, document_id), documents.get(db, document_id)
                batches.drop_replacement(db, document_id)
                if replace_text and waiting and old:
                    new, batch = waiting
                    metadata = batches.merge_metadata(old, new)
                    new = replace(new, title=new.title or old.title, metadata=metadata)
                    terms = count_terms(new.title, new.text, self._data.language)
                    documents.replace_text(db, new, terms)
                    log.append(db, Event("replace", new.id, IMPORTER, {"batch": batch}))
                    log.append(db, _import_event(_as_partial(new), batch))

    def _finish_staged(self) -> None:
        for unfinished in staged(self._folder, ".part"):
            unfinished.unlink()
        for ready in staged(self._folder, ".ready"):
            self._apply(ready, no_progress)

    def _stage(
        self,
        path: Path,
        source: str,
        records: Iterable[Document],
        partial: bool,
        progress: OnProgress,
    ) -> None:
        report = ImportReport(source)
        release = self._data.release
        with (
            explaining(f"{source} could not be imported", self._folder),
            closing(batches.Staging(path)) as staging,
        ):
            for count, record in enumerate(records, 1):
                document, unknown = resolve_labels(record, release, source, report.note)
                for name in unknown:
                    report.note("unknown", name)
                if unknown:
                    kept = replace(document, metadata={"unknown_labels": unknown})
                    document = replace(kept, metadata=batches.merge_metadata(document, kept))
                if partial:
                    document = _as_partial(document)
                terms = count_terms(document.title, document.text, self._data.language)
                if first := staging.put(document, terms):
                    if fingerprint(first.text) != fingerprint(document.text):
                        cause = f"the id {document.id!r} was used before, for another text"
                        raise InputError(source, cause, document.line)
                    report.note("repeated", document.id)
                progress(f"Reading {source}", count, None)
            staging.seal(report.to_record())

    def _apply(self, path: Path, progress: OnProgress) -> ImportReport:
        with closing(batches.Staging(path)) as staging:
            with self._data.store.write() as db:
                batch = batches.begin(db, path.stem, staging.report())
            report, applied = ImportReport.from_record(batch.report), batch.applied
            while records := staging.records(applied, _RECORDS_A_TRANSACTION):
                applied += len(records)
                # Until the last is on disk, the staging file can make good a power failure.
                with self._data.store.write(durable=applied == len(staging)) as db:
                    for document, terms in records:
                        _store(db, document, terms, batch.id, report)
                    batches.advance(db, batch.id, applied, report.to_record())
                progress(f"Storing {report.source}", applied, len(staging))
                time.sleep(0.004)  # Long enough for a waiting curator to take the lock.
        path.unlink()
        return report


def _store(db: Database, new: Document, terms: Terms, batch: int, report: ImportReport) -> None:
    old = documents.get(db, new.id)
    if old is None and not new.text:
        report.note("missing", new.id)
    elif old is None:
        if documents.has_text(db, fingerprint(new.text)):
            report.note("twin", new.id)
        documents.insert(db, new, terms, batch)
        log.append(db, _import_event(new, batch))
        if new.hold:
            log.append(db, Event("hold", new.id, IMPORTER, {"comment": new.hold}))
        report.added += 1
    elif new.text and (
        fingerprint(new.text) != fingerprint(old.text)
        or new.title.split() not in ([], old.title.split())
    ):
        batches.propose_replacement(db, new, batch)
        report.note("conflict", new.id)
    elif _update(db, old, new, batch, report):
        report.updated += 1
    else:
        report.unchanged += 1


def _update(db: Database, old: Document, new: Document, batch: int, report: ImportReport) -> bool:
    """Attach a record's labels and metadata to its document. Says whether anything changed."""
    if not new.accepted and "unknown_labels" in new.metadata:
        new = _as_partial(new)  # A wrong column must not empty the document's labels.
    history, event = log.history(db, old.id), _import_event(new, batch)
    before, after = derive(history), derive([*history, event])
    if not set(new.accepted) <= set(after.accepted) or (new.done and not after.done):
        report.note("curated", new.id)
    if after != before:
        log.append(db, event)
    metadata = batches.merge_metadata(old, new)
    if metadata != old.metadata:
        documents.set_metadata(db, old.id, metadata)
    return after != before or metadata != old.metadata


def _as_partial(document: Document) -> Document:
    return replace(document, labels=None, known=document.accepted)


def _import_event(document: Document, batch: int) -> Event:
    payload = {"done": document.done, "accepted": document.accepted, "rejected": document.rejected}
    if document.principal:
        payload["principal"] = document.principal
    if document.machine:
        payload["machine"] = document.machine
    return Event("import", document.id, IMPORTER, {**payload, "batch": batch})
