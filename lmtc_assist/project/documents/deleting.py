"""Delete documents, and every copy of their text in the project's folder.

The documents go in one transaction, which also notes that their traces are still to be removed.
If removing those fails or the process dies, the note stays and the next deletion finishes it.
"""

import json
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout
from sqlite_utils import Database

from lmtc_assist.errors import StorageError, UserError
from lmtc_assist.jobs.folder import JobFolder, Outcome
from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.documents.importing import Importer
from lmtc_assist.project.documents.metadata import UNKNOWN_LABELS
from lmtc_assist.project.documents.report import PROBLEMS, Finding, ImportReport
from lmtc_assist.project.own_files import snapshotted_jobs, staged
from lmtc_assist.project.taxonomy import blocking
from lmtc_assist.project.training.queue import Queue
from lmtc_assist.store import blocked_phrases
from lmtc_assist.store.database import get_setting, set_setting
from lmtc_assist.store.documents import batches, documents, unresolved
from lmtc_assist.store.review import log
from lmtc_assist.store.versions import Job
from lmtc_assist.suggest.document_cache import READINGS
from lmtc_assist.suggest.embeddings import DOCUMENT_VECTORS

_TRACES = "deleted_with_traces"
_PATIENCE_SECONDS = 60
_POLL_SECONDS = 0.1
_STOPPED = Outcome(
    "cancelled", "Stopped, since a document that it learned from was deleted. Resume to start over."
)


@dataclass
class Deletion:
    """All that deleting some documents does."""

    documents: int = 0
    stopped_jobs: list[int] = field(default_factory=list)
    reset_jobs: list[int] = field(default_factory=list)
    """Jobs that had stopped already, and lose the checkpoints from which they would resume."""
    backups: list[str] = field(default_factory=list)
    """The copies of the database that were made before upgrades."""
    waiting: int = 0
    """Replacements that wait for these documents."""
    unresolved: int = 0
    """Their labels in import reports."""
    blocks: int = 0
    """Blocked phrases that no other document has."""

    @property
    def warnings(self) -> list[str]:
        """What will happen beside the documents' going."""
        return self._effects("will be")

    @property
    def summary(self) -> str:
        return f"Documents deleted: {self.documents:,}."

    @property
    def outcomes(self) -> list[str]:
        return self._effects("was")

    def _effects(self, be: str) -> list[str]:
        were = "were" if be == "was" else be
        lines = [
            f"Training job {job}, which learns from deleted text, {be} stopped. "
            "Resuming starts it over."
            for job in self.stopped_jobs
        ]
        lines += [
            f"The checkpoints of training job {job} {were} removed. Resuming starts it over."
            for job in self.reset_jobs
        ]
        lines += [f"{name}, a copy from before an upgrade, {be} removed." for name in self.backups]
        if self.waiting:
            lines.append(f"Their waiting replacements ({self.waiting:,}) {were} dropped.")
        if self.unresolved:
            lines.append(
                f"Their unresolved labels ({self.unresolved:,}) {were} removed from import reports."
            )
        if self.blocks:
            lines.append(
                f"Blocked phrases that no other document has ({self.blocks:,}) {were} forgotten."
            )
        return lines


class Deleter:
    def __init__(self, data: ProjectData) -> None:
        self._data = data

    def preview(self, ids: Iterable[str]) -> Deletion:
        """What `delete` would do now. Nothing changes."""
        data = self._data
        with data.store.read() as db:
            found = [summary.id for summary in documents.summaries(db, list(ids))]
            deletion = _in_database(db, found)
            deletion.blocks = len(blocking.lost_with(db, found, data.language))
            traced = {*get_setting(db, _TRACES, []), *found}
        if traced:
            for folder, job in _jobs_holding(data, traced):
                _note_job(deletion, folder, job)
            deletion.backups = _backups(data)
        return deletion

    def delete(self, ids: Iterable[str], curator: str) -> Deletion:
        """Delete documents for good, and return what that did. Their log stays."""
        if not curator.strip():
            raise UserError("A deletion is logged with a name. In the app, give yours under You.")
        data, imports = self._data, self._data.folder / "imports"
        data.store.check_writable()
        Importer(data).recover()
        # An import's staging file has texts too, and would bring a deleted document back.
        with _locked(imports, "An import is running. Delete once it has ended."):
            if staged(imports, ".ready", ".part"):
                raise UserError(
                    "An import was cut short. Open the project again to finish it first."
                )
            with data.store.write() as db:
                found = [summary.id for summary in documents.summaries(db, list(ids))]
                deletion = _in_database(db, found)
                blocked_phrases.remove(db, lost := blocking.lost_with(db, found, data.language))
                deletion.blocks = len(lost)
                _forget_labels(db, found)
                for document in found:
                    log.delete(db, document, curator)
                traced = [*get_setting(db, _TRACES, []), *found]
                set_setting(db, _TRACES, traced)
            if traced:
                _remove_traces(data, set(traced), deletion)
        return deletion


def traces_remain(data: ProjectData) -> bool:
    return bool(data.setting(_TRACES))


def _in_database(db: Database, ids: list[str]) -> Deletion:
    waiting = sum(len(batches.replacements(db, document)) for document in ids)
    labels = sum(unresolved.count_by_batch(db, ids).values())
    return Deletion(len(ids), waiting=waiting, unresolved=labels)


def _forget_labels(db: Database, ids: list[str]) -> None:
    """Take their unresolved labels out of reports: from a wrong column, they are their words."""
    listed_in = unresolved.count_by_batch(db, ids)
    words: set[str] = set()
    unresolved.delete(db, ids)
    for document in ids:
        waiting = [record for record, _ in batches.replacements(db, document).values()]
        for record in filter(None, (documents.get(db, document), *waiting)):
            if isinstance(labels := record.metadata.get(UNKNOWN_LABELS), list):
                words.update(map(str, labels))
    for batch in batches.with_findings(db):
        report = ImportReport.from_record(batch.report)
        if batch.id in listed_in:
            rest = ImportReport(report.source)
            for label in unresolved.stream(db, batch.id, batch.id):
                rest.note_unresolved(label)
            report.unresolved = rest.unresolved
            for problem in report.findings.keys() & PROBLEMS:
                report.findings[problem].examples = rest.findings.get(problem, Finding()).examples
        elif not report.unresolved and (unknown := report.findings.get("unknown")):
            # An earlier version's report, which does not say whose its examples are.
            unknown.examples = [example for example in unknown.examples if example not in words]
        else:
            continue
        batches.advance(db, batch.id, batch.applied, report.to_record())


def _backups(data: ProjectData) -> list[str]:
    return sorted(path.name for path in data.store.backups() if path.suffix == ".db")


def _note_job(deletion: Deletion, folder: JobFolder, running: Job | None) -> None:
    if (job := int(folder.path.name)) in deletion.stopped_jobs:
        return
    if running:
        deletion.stopped_jobs.append(job)
    elif any(folder.checkpoints.glob("*")):
        deletion.reset_jobs.append(job)


def _remove_traces(data: ProjectData, ids: set[str], deletion: Deletion) -> None:
    try:
        _forget_jobs(data, ids, deletion)
        deletion.backups = _backups(data)
        for path in data.store.backups():
            path.unlink(missing_ok=True)
        # The rest of the cache holds only concepts' names.
        for folder in (DOCUMENT_VECTORS, READINGS):
            for path in (data.cache / folder).glob("*"):
                path.unlink(missing_ok=True)
        data.store.scrub()
    except (UserError, OSError) as error:
        raise StorageError(
            "The documents are deleted, but traces of their text are still on disk. "
            f"{str(error).rstrip('.')}. Delete again to remove them."
        ) from error
    data.set_setting(_TRACES, [])


def _forget_jobs(data: ProjectData, ids: set[str], deletion: Deletion) -> None:
    """Stop a job that learns from the documents, and drop its snapshot and checkpoints."""
    queue, jobs = Queue(data), data.folder / "jobs"
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        # The lock waits for a snapshot that is being written. A later one lacks the documents.
        with _locked(jobs, "A training job is being prepared."):
            stopping = False
            for folder, job in _jobs_holding(data, ids):
                _note_job(deletion, folder, job)
                if job:
                    folder.end(_STOPPED)
                    queue.cancel(job.id)
                    stopping = True
                else:
                    folder.texts.unlink(missing_ok=True)  # Unlike `forget`, this fails aloud.
                    folder.forget()
        if not stopping:
            return
        if time.monotonic() > deadline:
            raise UserError("A training job has not stopped yet.")
        time.sleep(_POLL_SECONDS)
        queue.advance(start=False)


def _jobs_holding(data: ProjectData, ids: set[str]) -> list[tuple[JobFolder, Job | None]]:
    """The folders whose snapshot may hold the documents, each with its job if that is running."""
    queue = Queue(data)
    running = {queue.folder(j.id).path: j for j in queue.unfinished() if j.state != "queued"}
    folders = map(JobFolder, sorted(snapshotted_jobs(data.folder / "jobs")))
    return [(folder, running.get(folder.path)) for folder in folders if _may_hold(folder, ids)]


def _may_hold(folder: JobFolder, ids: set[str]) -> bool:
    try:
        with (folder.snapshot / "decisions.jsonl").open(encoding="utf-8") as lines:
            held = any(json.loads(line)[0] in ids for line in lines)
    except (OSError, ValueError):
        return True
    # In a snapshot that was cut short, the texts may run ahead of the decisions.
    return held or not (folder.snapshot / "origin.json").exists()


@contextmanager
def _locked(folder: Path, if_busy: str) -> Iterator[None]:
    folder.mkdir(exist_ok=True)
    try:
        with FileLock(folder / "lock", timeout=_PATIENCE_SECONDS):
            yield
    except Timeout:
        raise UserError(if_busy) from None
