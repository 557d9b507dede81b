"""Relabelling many documents: their labels as they stand, the runs, and the events of each."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import NamedTuple

from sqlite_utils import Database

from lmtc_assist.store.database import get_setting, set_setting
from lmtc_assist.store.documents import filters
from lmtc_assist.store.documents.filters import Filter

_RUNS = "relabelling"
_LABELLED = (
    "SELECT id, revision, fingerprint, done, stage, principal, accepted, rejected, machine "
    "FROM documents"
)


class Labelled(NamedTuple):
    """A document without its text."""

    id: str
    revision: int
    """The place in the log of its latest event."""
    fingerprint: str
    done: bool
    stage: str
    principal: str | None
    accepted: list[str]
    rejected: list[str]
    machine: list[str]


@dataclass(frozen=True, slots=True)
class RelabelRun:
    id: int
    time: str
    curator: str
    add: str | None
    remove: str | None
    """With both, `add` took the place of `remove`."""
    changed: int = 0
    skipped: int = 0
    """The previewed documents that it left alone, since they had changed by then."""
    complete: bool = False
    """False while it goes on, and if it was cut short."""
    undone: bool = False
    restored: int = 0
    """The documents on which it has been undone."""


def listed(db: Database, which: Filter) -> Iterator[Labelled]:
    """In the filter's order."""
    for key in db.execute(*filters.ordered(db, which)):
        yield _labelled(db.conn.execute(f"{_LABELLED} WHERE key = ?", key).fetchone())


def labelled(db: Database, document: str) -> Labelled | None:
    row = db.conn.execute(f"{_LABELLED} WHERE id = ?", [document]).fetchone()
    return _labelled(row) if row else None


def runs(db: Database) -> list[RelabelRun]:
    """Oldest first. A run's id is its place in this list, from 1."""
    return [RelabelRun(**record) for record in get_setting(db, _RUNS, [])]


def save(db: Database, run: RelabelRun) -> None:
    stored = {record["id"]: record for record in get_setting(db, _RUNS, [])}
    set_setting(db, _RUNS, list((stored | {run.id: asdict(run)}).values()))


def events(db: Database, run: int) -> list[tuple[str, str]]:
    """The id and the document of each of a run's events."""
    # SQLite uses the partial index only for a query that repeats its condition.
    return db.conn.execute(
        "SELECT id, document FROM events WHERE kind != 'import' AND kind = 'relabel' "
        "AND json_extract(payload, '$.run') = ? ORDER BY seq",
        [run],
    ).fetchall()


def _labelled(row: tuple) -> Labelled:
    name, revision, fingerprint, done, stage, principal, *lists = row
    return Labelled(
        name, revision, fingerprint, bool(done), stage, principal, *map(json.loads, lists)
    )
