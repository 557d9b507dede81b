"""Move jobs along, one at a time. Any process that has the project open may do it."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial

import psutil
from filelock import FileLock, Timeout

from lmtc_assist.errors import UserError
from lmtc_assist.jobs import launching, snapshot
from lmtc_assist.jobs.folder import CANCELLED, JobFolder, Order, Outcome, write_json
from lmtc_assist.project import own_files, settings
from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.training.activation import Activate
from lmtc_assist.project.training.lineage import waiting_adaptations
from lmtc_assist.project.training.versions import REMEDY, Versions
from lmtc_assist.store import versions
from lmtc_assist.store.documents import examples
from lmtc_assist.store.review import log
from lmtc_assist.store.versions import Job

_GRACE_SECONDS = 10


class Queue:
    def __init__(self, data: ProjectData) -> None:
        self._data = data
        self._folder = data.folder / "jobs"
        self.commands: dict[int, Sequence[str]] = {}
        """Launch commands given for single jobs. One read from a project could be anyone's."""

    def folder(self, job_id: int) -> JobFolder:
        return JobFolder(self._folder / str(job_id))

    def unfinished(self) -> list[Job]:
        with self._data.store.read() as db:
            return versions.unfinished_jobs(db)

    def advance(self, start: bool) -> None:
        """Wind up the running job if it has ended and, with `start`, launch the next."""
        if not any(start or job.state == "running" for job in self.unfinished()):
            return
        with suppress(Timeout), self._locked():
            for job in self.unfinished():
                if job.state == "running":
                    if not self._collect(job):
                        return
                elif not start or self._start(job):
                    return

    def cancel(self, job_id: int) -> None:
        with self._data.store.write() as db:
            job = versions.job(db, job_id)
            if job and job.state == "queued":
                versions.end_job(db, job_id, CANCELLED.state, CANCELLED.message)
                with suppress(OSError):  # The app may have died while it wrote the snapshot.
                    self.folder(job_id).texts.unlink()
        if job and job.state == "running" and not (flag := self.folder(job_id).cancel).exists():
            flag.touch()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        self._folder.mkdir(exist_ok=True)
        with FileLock(self._folder / "lock", timeout=0):
            yield

    def _collect(self, job: Job) -> bool:
        """Says whether the job has ended."""
        folder = self.folder(job.id)
        if launching.is_alive(folder):
            if (
                folder.cancel.exists()
                and time.time() - folder.cancel.stat().st_mtime > _GRACE_SECONDS
            ):
                launching.kill(folder)
            return False
        silent = CANCELLED if folder.cancel.exists() else launching.post_mortem(folder)
        outcome = folder.outcome() or silent
        if outcome.state != "done":
            self._stop(job, outcome)
            return True
        Versions(self._data).publish(job, folder.model)
        # What stopped jobs left behind is out of date now, and can be large.
        for path in own_files.snapshotted_jobs(self._folder):
            if int(path.name) <= job.id:
                JobFolder(path).forget()
        return True

    def _start(self, job: Job) -> bool:
        """Says whether the jobs behind this one must wait."""
        folder, owner = self.folder(job.id), job.request["owner"]
        if owner and job.id not in self.commands:
            if psutil.pid_exists(owner):
                return True
            self._stop(job, Outcome("cancelled", "The command that was to launch it has ended."))
            return False
        try:
            command = self.commands.pop(job.id, None) or launching.configured_command()
            self._prepare(folder, Order(**job.request["order"]), job.request["activate"])
            write_json(folder.expected, job.request.get("expected", {}))
            with self._data.store.write() as db:
                started = versions.start_job(db, job.id)
            if started:
                launching.launch(folder, command)
                return True
            outcome = CANCELLED
        except Exception as error:  # A job that cannot start must not block the queue for ever.
            outcome = Outcome.of(error)
        self._stop(job, outcome)
        return False

    def _prepare(self, folder: JobFolder, order: Order, activate: Activate) -> None:
        own_files.clear_way_for_job(folder.path)
        folder.begin(order)
        release, level = self._data.release, self._data.task_level
        models = Versions(self._data)
        with self._data.store.read() as db:
            if snapshot.restore_texts(folder, partial(examples.example, db)):
                require_intact(models, snapshot.base_of(folder) if order.only else None)
                return
            folder.progress.unlink(missing_ok=True)
            base = versions.version(db, versions.active_name(db))
            if order.task is not None and (obstacle := adaptation_obstacle(self._data, order.task)):
                raise UserError(obstacle)
            earlier: list[str | None] = []
            if order.task is not None:
                active = base.name if base else None
                waiting = waiting_adaptations(db, active, activate)
                if latest := next((v for v in waiting if not models.damage(v.name)), None):
                    base, earlier = latest, latest.builds_on[: latest.builds_on.index(active) + 1]
            kept = base.name if base and order.only else None
            require_intact(models, kept)
            origin = snapshot.Origin(
                self._data.language,
                release.number,
                log.latest(db),
                level,
                base.name if base else None,
                earlier,
                edits=self._data.edits,
                encoder=settings.read(db).multilingual_encoder,
            )
            entries = examples.indexed(db, settings.read(db).learning_limit)
            snapshot.write(folder, origin, release.taxonomy, entries, models.trained_on(kept))

    def _stop(self, job: Job, outcome: Outcome) -> None:
        self.folder(job.id).texts.unlink(missing_ok=True)
        with self._data.store.write() as db:
            versions.end_job(db, job.id, outcome.state, outcome.message)


def require_intact(models: Versions, kept: str | None) -> None:
    """A job that keeps parts of a damaged version would give them fresh checksums."""
    if fault := models.fault(kept):
        raise UserError(f"{fault} {REMEDY}")


def adaptation_obstacle(data: ProjectData, root: str) -> str | None:
    """Why a task cannot be adapted."""
    release, level = data.release, data.task_level
    if release.taxonomy.is_flat:
        return "A flat vocabulary has no tasks (TATs) to adapt. Train instead."
    if all(task.root != root for task in release.tasks(level)):
        roots = [task.root for task in release.tasks(level) if root in task.concepts]
        return f"{root} is not the root of a task (TAT)." + (
            f" It is under {', '.join(roots)}." if roots else ""
        )
    return None
