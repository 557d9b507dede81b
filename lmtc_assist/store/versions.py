"""Training jobs and model versions."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from sqlite_utils import Database

from lmtc_assist.store.database import get_setting, now, set_setting, to_json

UNFINISHED = ("queued", "running")

_JOB = "SELECT id, state, request, revision, queued, started, ended, message, version FROM jobs"
_VERSION = "SELECT name, job, time, previous, manifest, checksums FROM versions"


@dataclass(frozen=True)
class Job:
    id: int
    state: str
    """queued, running, done, failed or cancelled."""
    request: dict[str, Any]
    revision: int
    """The project's, when the job was asked for."""
    queued: str
    started: str | None
    ended: str | None
    message: str
    """Why it stopped, or what has become of its version."""
    version: str | None
    """The name of the version that it made."""

    @property
    def finished(self) -> bool:
        return self.state not in UNFINISHED

    @property
    def awaits_activation(self) -> bool:
        """Whether it made a version that has never been active."""
        return " is ready, but " in self.message

    @property
    def task(self) -> str | None:
        """The root of the task that it adapts. None for a training."""
        return self.request["order"]["task"]

    @property
    def order(self) -> dict[str, Any]:
        return self.request["order"]


@dataclass(frozen=True)
class Version:
    name: str
    job: int
    time: str
    previous: str | None
    """The version that it displaced when it was last activated."""
    manifest: dict[str, Any]
    checksums: dict[str, str] | None = field(compare=False)
    """By file. None for a version that was saved without any, until it has been seen to load."""

    @property
    def base(self) -> str | None:
        """The version that its job started from: the active one, or a waiting adaptation."""
        return self.manifest["snapshot"]["base"]

    @property
    def builds_on(self) -> list[str | None]:
        """Its base, and so on back to the version that was active when its job began."""
        return [self.base, *self.manifest["snapshot"].get("earlier", ())]

    @property
    def against(self) -> str | None:
        """The version that it was scored against: its base, unless that could not be loaded."""
        return self.metrics.get("against", self.base)

    @property
    def task_level(self) -> int:
        return self.manifest["task_level"]

    @property
    def tasks(self) -> dict[str, dict[str, Any]]:
        """By root, a task's `state` (trained or adapted) and `documents`. Others are untrained."""
        return self.manifest["tasks"]

    @property
    def metrics(self) -> dict[str, Any]:
        """Fractions of 1 on held-out documents; docs/training.md gives the layout."""
        return self.manifest["metrics"]

    def task_metrics(self, root: str, engine: str = "combined") -> dict[str, Any]:
        """A task's held-out `documents`, with `accuracy` and `recall`, which may be None."""
        tasks = self.metrics["engines"].get(engine, {}).get("tasks", {})
        return tasks.get(root, {"documents": 0, "accuracy": None, "recall": None})


def add_job(db: Database, request: dict[str, Any], revision: int) -> int:
    insert = "INSERT INTO jobs (state, request, revision, queued) VALUES ('queued', ?, ?, ?)"
    return db.conn.execute(insert, [to_json(request), revision, now()]).lastrowid or 0


def job(db: Database, job_id: int) -> Job | None:
    return next(_jobs(db, "WHERE id = ?", job_id), None)


def latest_jobs(db: Database, limit: int) -> list[Job]:
    return list(_jobs(db, "ORDER BY id DESC LIMIT ?", limit))


def unfinished_jobs(db: Database) -> list[Job]:
    """The running job, then the queue."""
    return list(_jobs(db, "WHERE state IN (?, ?) ORDER BY state DESC, queued, id", *UNFINISHED))


def last_training(db: Database) -> Job | None:
    """The latest job that was to train every part, whatever came of it."""
    whole = "WHERE json_extract(request, '$.order.only') IS NULL"
    return next(_jobs(db, f"{whole} ORDER BY id DESC LIMIT 1"), None)


def start_job(db: Database, job_id: int) -> bool:
    """False if the job was cancelled meanwhile."""
    update = "UPDATE jobs SET state = 'running', started = ? WHERE id = ? AND state = 'queued'"
    return bool(db.conn.execute(update, [now(), job_id]).rowcount)


def end_job(
    db: Database, job_id: int, state: str, message: str, version: str | None = None
) -> None:
    db.execute(
        "UPDATE jobs SET state = ?, message = ?, version = ?, ended = ? "
        "WHERE id = ? AND state IN (?, ?)",
        [state, message, version, now(), job_id, *UNFINISHED],
    )


def requeue_job(db: Database, job_id: int, request: dict[str, Any]) -> bool:
    """False unless the job had failed or been cancelled."""
    update = (
        "UPDATE jobs SET state = 'queued', request = ?, queued = ?, started = NULL, ended = NULL, "
        "message = '' WHERE id = ? AND state IN ('failed', 'cancelled')"
    )
    return bool(db.conn.execute(update, [to_json(request), now(), job_id]).rowcount)


def next_name(db: Database) -> str:
    """Counted from the jobs, so that the name of a deleted version is never given again."""
    (made,) = db.execute("SELECT count(*) FROM jobs WHERE state = 'done'").fetchone()
    return f"v{made + 1}"


def add_version(db: Database, name: str, job_id: int, manifest: dict[str, Any]) -> None:
    db.execute(
        "INSERT INTO versions (name, job, time, manifest) VALUES (?, ?, ?, ?)",
        [name, job_id, now(), to_json(manifest)],
    )


def set_checksums(db: Database, name: str, checksums: Mapping[str, str]) -> None:
    update = "UPDATE versions SET checksums = ? WHERE name = ? AND checksums IS NULL"
    db.execute(update, [to_json(checksums), name])


def version(db: Database, name: str | None) -> Version | None:
    return next(_versions(db, "WHERE name = ?", name), None)


def all_versions(db: Database) -> list[Version]:
    """Newest first."""
    return list(_versions(db, "ORDER BY rowid DESC"))


def remove_version(db: Database, name: str) -> None:
    """A rollback that would have returned to it goes one version further back."""
    db.execute(
        "UPDATE versions SET previous = (SELECT previous FROM versions WHERE name = :name) "
        "WHERE previous = :name",
        {"name": name},
    )
    db.execute("DELETE FROM versions WHERE name = ?", [name])
    db.execute("UPDATE jobs SET message = ? WHERE version = ?", [f"{name} has been deleted.", name])


def active_name(db: Database) -> str | None:
    return get_setting(db, "active_version")


def activate(db: Database, name: str | None, forward: bool = True) -> None:
    """Going `forward` records what to roll back to. Going back must not, or two would alternate."""
    if forward and name != active_name(db):
        db.execute("UPDATE versions SET previous = ? WHERE name = ?", [active_name(db), name])
    set_setting(db, "active_version", name)
    db.execute(
        "UPDATE jobs SET message = ? WHERE version = ? AND message LIKE '% is ready, but %'",
        [f"{name} was activated after its job ended.", name],
    )


def texts_taught_by(db: Database, revision: int) -> set[str]:
    """The fingerprints of all texts with a label or a decision at a revision, held out or not.

    Of a text that was deleted or replaced since, only a review has kept the fingerprint.
    """
    rows = db.execute(
        """SELECT fingerprint FROM documents WHERE id IN (
            SELECT document FROM events WHERE seq <= :revision AND CASE kind
                WHEN 'import' THEN json_extract(payload, '$.done')
                    OR json_array_length(payload, '$.accepted')
                    OR json_array_length(payload, '$.rejected')
                ELSE kind IN ('accept', 'add', 'reject', 'done', 'settle', 'relabel') END)
        UNION SELECT json_extract(payload, '$.fingerprint') FROM events
        WHERE kind != 'import' AND kind = 'done' AND seq <= :revision""",
        {"revision": revision},
    )
    return {fingerprint for (fingerprint,) in rows if fingerprint}


def _jobs(db: Database, clause: str, *values: object) -> Iterator[Job]:
    for job_id, state, request, *rest in db.execute(f"{_JOB} {clause}", values).fetchall():
        yield Job(job_id, state, json.loads(request), *rest)


def _versions(db: Database, clause: str, *values: object) -> Iterator[Version]:
    for name, job_id, time, previous, made, sums in db.execute(f"{_VERSION} {clause}", values):
        yield Version(name, job_id, time, previous, json.loads(made), json.loads(sums or "null"))
