"""Delete documents, and every copy of their text in the project's folder.

The documents go in one transaction, which also notes that their traces are still to be removed.
If removing those fails or the process dies, the note stays and the next deletion finishes it.
"""

import json
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from lmtc_assist.errors import StorageError, UserError
from lmtc_assist.jobs.folder import JobFolder, Outcome
from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.importing import Importer
from lmtc_assist.project.own_files import snapshotted_jobs, staged
from lmtc_assist.project.training_queue import Queue
from lmtc_assist.store import batches, log
from lmtc_assist.store.database import get_setting, set_setting

_TRACES = "deleted_with_traces"
_PATIENCE_SECONDS = 60
_POLL_SECONDS = 0.1
_STOPPED = Outcome(
    "cancelled", "Stopped, since a document that it learned from was deleted. Resume to start over."
)


def delete(data: ProjectData, ids: Iterable[str], curator: str) -> int:
    data.store.check_writable()
    imports = data.folder / "imports"
    Importer(data).recover()
    # An import's staging file has texts too, and would bring a deleted document back.
    with _locked(imports, "An import is running. Delete once it has ended."):
        if staged(imports, ".ready", ".part"):
            raise UserError("An import was cut short. Open the project again to finish it first.")
        with data.store.write() as db:
            deleted = [document for document in ids if log.delete(db, document, curator)]
            if deleted:  # From a wrongly mapped column, they are a document's own words.
                batches.forget_examples(db, "unknown")
            traced = [*get_setting(db, _TRACES, []), *deleted]
            set_setting(db, _TRACES, traced)
        if traced:
            _remove_traces(data, set(traced))
    return len(deleted)


def traces_remain(data: ProjectData) -> bool:
    return bool(data.setting(_TRACES))


def _remove_traces(data: ProjectData, ids: set[str]) -> None:
    try:
        _forget_jobs(data, ids)
        for path in data.store.backups():  # The cache holds only concepts' names.
            path.unlink(missing_ok=True)
        data.store.scrub()
    except (UserError, OSError) as error:
        raise StorageError(
            "The documents are deleted, but traces of their text are still on disk. "
            f"{str(error).rstrip('.')}. Delete again to remove them."
        ) from error
    data.set_setting(_TRACES, [])


def _forget_jobs(data: ProjectData, ids: set[str]) -> None:
    """Stop a job that learns from the documents, and drop its snapshot and checkpoints."""
    queue, jobs = Queue(data), data.folder / "jobs"
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        # The lock waits for a snapshot that is being written. A later one lacks the documents.
        with _locked(jobs, "A training job is being prepared."):
            running = {
                queue.folder(j.id).path: j for j in queue.unfinished() if j.state != "queued"
            }
            folders = [JobFolder(path) for path in snapshotted_jobs(jobs)]
            stopping = False
            for folder in (folder for folder in folders if _may_hold(folder, ids)):
                if job := running.get(folder.path):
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
