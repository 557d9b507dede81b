"""Import documents, a whole file or none of it, without holding curators up.

A file is first read and checked into a staging file, which is published by rename. Its records
then enter the project in short transactions. If the process dies among those, the next one to
open the project finishes them.
"""

import time
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout
from sqlite_utils import Database

from lmtc_assist import formats
from lmtc_assist.documents import Document
from lmtc_assist.errors import StorageError, UserError
from lmtc_assist.forking import forked_map
from lmtc_assist.formats.documents.document_records import made_id
from lmtc_assist.formats.documents.marks import placed
from lmtc_assist.formats.io.cells import HOLD
from lmtc_assist.formats.io.sheets import write_table
from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.documents import replacing
from lmtc_assist.project.documents.export_targets import Target, format_of, opened
from lmtc_assist.project.documents.headings import with_labels
from lmtc_assist.project.documents.imported_marks import for_labels, marks_payload
from lmtc_assist.project.documents.metadata import gathered
from lmtc_assist.project.documents.outcomes import hold_event, import_event
from lmtc_assist.project.documents.replacing import LABELS, METADATA, TEXT, TITLE, Change
from lmtc_assist.project.documents.report import Batch, ImportReport
from lmtc_assist.project.documents.staging import Stager
from lmtc_assist.project.own_files import staged
from lmtc_assist.project.progress import OnProgress, no_progress
from lmtc_assist.store.database import explaining
from lmtc_assist.store.documents import batches, documents, marc_records, unresolved
from lmtc_assist.store.documents.analyses import Analysis
from lmtc_assist.store.documents.staging import Staging
from lmtc_assist.store.review import log

_RECORDS_A_TRANSACTION = 200
_FEWEST_APART = 2_000
_ROWS_SHOWN = 3
_LABELS_A_TRANSACTION = 5_000
_UNRESOLVED_HEADER = ["file", "row", "document id", "listed in", "name", "problem", "candidates"]
_ANSWERS = {
    TEXT: ("Old texts kept", "Texts replaced and reopened"),
    TITLE: ("Old titles kept", "Titles replaced"),
    LABELS: ("Documents whose old labels were kept", "Documents whose labels were replaced"),
    METADATA: ("Documents whose old metadata was kept", "Documents whose metadata was replaced"),
}


class Importer:
    def __init__(self, data: ProjectData) -> None:
        self.analyses_apart = False
        """Whether a long import forks a process to analyse its texts. See `forked_map`."""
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
        return self._add(ImportReport(source), records, partial, progress)

    def add_file(
        self, source: formats.Source, columns: formats.Chosen, partial: bool, progress: OnProgress
    ) -> ImportReport:
        report = ImportReport(source.name)
        records = formats.read_documents(source, columns, report.note)
        return self._add(report, records, partial, progress)

    def add_text(
        self, text: str, title: str = "", name: str = "", progress: OnProgress = no_progress
    ) -> ImportReport:
        """Import one document. Without a `name`, its id is made from its title and text."""
        document = Document(name or made_id(title, text), text, title)
        return self.add(document.id, [document], progress=progress)

    def previews(self, path: Path, header: bool | None = None) -> list[formats.Preview]:
        """The first rows of each table in a file, with the columns that would be read."""
        source = formats.Source(path, path.name, language=self._data.language)
        return formats.previews(source, _ROWS_SHOWN, {"header": header})

    def lines(self, stream: BinaryIO) -> list[str]:
        """The entries of a user's list, one a line, decoded as documents are."""
        return formats.read_lines(stream, getattr(stream, "name", "-"), self._data.language)

    def _add(
        self, report: ImportReport, records: Iterable[Document], partial: bool, progress: OnProgress
    ) -> ImportReport:
        source = report.source
        with self.idle():
            staging = self._folder / f"{uuid.uuid4().hex}.part"
            try:
                self._stage(staging, report, records, partial, progress)
            except UserError as error:
                staging.unlink()
                # What was found in the file is void, but not what was found beside it.
                beside = {kind: f for kind, f in report.findings.items() if kind == "format"}
                return self._keep(ImportReport(source, str(error), findings=beside))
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
        return self._keep(ImportReport(source, error=str(error)))

    def _keep(self, report: ImportReport) -> ImportReport:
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

    def write_unresolved(
        self,
        target: Target,
        format: str | None = None,
        first_batch: int = 0,
        last_batch: int | None = None,
        overwrite: bool = False,
    ) -> int:
        """Export each unresolved label with its row, and return how many."""
        format = format_of(target, format, ("csv", "xlsx"))
        last = self.last_batch() if last_batch is None else last_batch
        with self._data.store.read() as db:

            def rows() -> Iterator[list[str]]:
                for label in unresolved.stream(db, first_batch, last):
                    yield [str(cell or "") for cell in label]

            with opened(target, format, self._data, "unresolved labels", overwrite) as stream:
                return write_table(_UNRESOLVED_HEADER, rows, stream, format, "Unresolved labels")

    def conflicts(self, after_batch: int = 0, part: str | None = None) -> list[str]:
        """The ids of documents for which a new text, title, labels or metadata wait."""
        with self._data.store.read() as db:
            return list(dict.fromkeys(batches.waiting_replacements(db, after_batch, part)))

    def count_changes(self, part: str, after_batch: int = 0) -> int:
        """How many wait. It exceeds the `conflicts` if several imports brought one id."""
        with self._data.store.read() as db:
            return len(batches.waiting_replacements(db, after_batch, part))

    def changes(self, ids: Iterable[str], part: str, after_batch: int = 0) -> list[Change]:
        """What a yes would do to one part of these documents, for each record that waits."""
        with self._data.store.read() as db:
            return [found for one in ids for found in replacing.changes(db, one, part, after_batch)]

    def named(self, concepts: Iterable[str]) -> str:
        """Every one of a change's labels, by id and name."""
        return "; ".join(self._data.release.resolver.listed([concept]) for concept in concepts)

    def new_text(self, document_id: str) -> Document | None:
        return next((found.new for found in self.changes([document_id], TEXT)), None)

    def settle(
        self,
        ids: Sequence[str],
        replace_text: bool,
        progress: OnProgress = no_progress,
        part: str | None = None,
        last_batch: int | None = None,
        after_batch: int = 0,
    ) -> str:
        """Replace what waits for these documents, or drop it, and say what was done.

        `part` answers for one part alone. The answer covers the imports after `after_batch`, up to
        `last_batch`; the others wait on. Of several texts or titles, a yes takes the latest.
        """
        answered: Counter[str] = Counter()
        for count, document_id in enumerate(ids):
            progress("Saving", count, len(ids))
            with self._data.store.write() as db:
                for asked in (one for one in _ANSWERS if part in (None, one)):
                    found = batches.replacements(db, document_id, asked, after_batch)
                    seen = {key: w for key, w in found.items() if w[1] <= (last_batch or w[1])}
                    answered += self._answer(db, seen, asked, replace_text)
        return " ".join(f"{what}: {n:,}." for what, n in answered.items()) or "Nothing was waiting."

    def _answer(
        self, db: Database, waiting: dict[int, tuple[Document, int]], part: str, yes: bool
    ) -> Counter[str]:
        for key in waiting:
            batches.drop_replacement(db, key)
        told = Counter({_ANSWERS[part][yes]: int(bool(waiting))})
        if yes:
            records = list(waiting.values())
            taken = records[-1:] if part in (TEXT, TITLE) else records
            for new, batch in taken:
                replacing.accept(db, new, part, batch, self._data.language)
            told[f"New {part}s dropped for a later one with the same id"] = len(records) - len(
                taken
            )
        return told

    def _finish_staged(self) -> None:
        for unfinished in staged(self._folder, ".part"):
            unfinished.unlink()
        for ready in staged(self._folder, ".ready"):
            self._apply(ready, no_progress)

    def _stage(
        self,
        path: Path,
        report: ImportReport,
        records: Iterable[Document],
        partial: bool,
        progress: OnProgress,
    ) -> None:
        with (
            explaining(f"{report.source} could not be imported", self._folder),
            closing(Staging(path)) as staging,
        ):
            stager = Stager(self._data, staging, report, partial)
            for count, record in enumerate(with_labels(records, self._data, report.note), 1):
                stager.put(record)
                progress(f"Reading {report.source}", count, None)
            staging.seal(report.to_record())

    def _apply(self, path: Path, progress: OnProgress) -> ImportReport:
        with closing(Staging(path)) as staging:
            with self._data.store.write() as db:
                batch = batches.begin(db, path.stem, staging.report())
            for labels in staging.unresolved(_LABELS_A_TRANSACTION):
                with self._data.store.write() as db:
                    unresolved.insert(db, batch.id, labels)
            report, applied = ImportReport.from_record(batch.report), batch.applied
            starts = range(applied, len(staging), _RECORDS_A_TRANSACTION)
            lists = (staging.records(start, _RECORDS_A_TRANSACTION) for start in starts)
            processes = int(self.analyses_apart and len(staging) >= _FEWEST_APART)
            for records, texts in forked_map(self._analyse, lists, processes):
                applied += len(records)
                # Until the last is on disk, the staging file can make good a power failure.
                with self._data.store.write(durable=applied == len(staging)) as db:
                    for document, text in zip(records, texts, strict=True):
                        self._store(db, document, text, batch.id, report)
                    batches.advance(db, batch.id, applied, report.to_record())
                progress(f"Storing {report.source}", applied, len(staging))
                time.sleep(0.004)  # Long enough for a waiting curator to take the lock.
        path.unlink()
        return report

    def _analyse(self, records: Sequence[Document]) -> list[Analysis]:
        return [Analysis.of(document, self._data.language) for document in records]

    def _store(
        self, db: Database, new: Document, text: Analysis, batch: int, report: ImportReport
    ) -> None:
        if old := documents.get(db, new.id):
            replacing.update(db, old, new, batch, self._data.language, report)
        elif new.text or new.title:
            if not new.text:
                report.note("textless", new.id)
            if batches.has_twin(db, text.fingerprint, new.title):
                report.note("twin", new.id)
            if new.hold and new.done:
                report.note("comment", new.id)
                new = replace(new, hold=None, metadata=gathered(new.metadata, {HOLD: new.hold}))
            documents.insert(db, new, text, batch)
            marc_records.put(db, new)
            new = for_labels(placed(new, new, report.note), None, report.note)
            event = import_event(new, batch)
            marks = marks_payload(new, text.fingerprint)
            log.append(db, replace(event, payload={**event.payload, **marks}))
            if new.hold:
                log.append(db, hold_event(new))
            report.added += 1
        else:
            report.note("missing", new.id)
        if new.origin.path and new.text and not (old and old.text and old.text != new.text):
            batches.record_file(db, new.id, new.origin.path)
