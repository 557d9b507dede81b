"""The append-only decision log, and the columns that are kept in step with it."""

import json
from collections.abc import Iterator
from typing import Any

from sqlite_utils import Database

from lmtc_assist.store.database import to_json
from lmtc_assist.store.decisions import Event, resolve, standing

_SELECT = "SELECT kind, document, curator, payload, id, time FROM events"


def append(db: Database, event: Event) -> bool:
    """Log an event of a stored document. Replaying an id changes nothing and returns False."""
    if (seq := _insert(db, event)) is None:
        return False
    events = history(db, event.document)
    found = resolve(events)
    state, run = found.state, db.conn.execute
    skips = [earlier.id for earlier in standing(events) if earlier.kind == "skip"]
    (key,) = run("SELECT key FROM documents WHERE id = ?", [event.document]).fetchone()
    run(
        """UPDATE documents SET done = :done, accepted = :accepted, rejected = :rejected,
            principal = :principal, machine = :machine, hold = :hold, stage = :stage,
            reviews = :reviews, revision = :seq, changed = :time,
            queue = coalesce((SELECT seq FROM events WHERE id = :skip), 0)
        WHERE key = :key""",
        {
            "done": state.done,
            "accepted": to_json(state.accepted),
            "rejected": to_json(state.rejected),
            "principal": state.principal,
            "machine": to_json(state.machine),
            "hold": state.hold,
            "stage": found.stage,
            "reviews": to_json({name: own.accepted for name, own in found.finished.items()}),
            "seq": seq,
            "time": event.time,
            "skip": skips[-1] if skips else None,
            "key": key,
        },
    )
    run("DELETE FROM labels WHERE document = ?", [key])
    db.conn.executemany(
        "INSERT INTO labels VALUES (?, ?, ?)",
        [(key, c, True) for c in state.accepted] + [(key, c, False) for c in state.rejected],
    )
    return True


def delete(db: Database, document: str, curator: str) -> bool:
    """Remove a document with all that hangs on it but its events. False if there is none."""
    if not db.conn.execute("DELETE FROM documents WHERE id = ?", [document]).rowcount:
        return False
    _insert(db, Event("delete", document, curator))
    return True


def history(db: Database, document: str) -> list[Event]:
    rows = db.conn.execute(f"{_SELECT} WHERE document = ? ORDER BY seq", [document])
    return [_event(*row) for row in rows]


def all_events(db: Database) -> Iterator[Event]:
    return (_event(*row) for row in db.conn.execute(f"{_SELECT} ORDER BY seq"))


def latest(db: Database) -> int:
    """The place of the newest event: a revision number for the whole project."""
    return db.execute("SELECT coalesce(max(seq), 0) FROM events").fetchone()[0]


def _insert(db: Database, event: Event) -> int | None:
    cursor = db.conn.execute(
        "INSERT OR IGNORE INTO events (id, kind, document, curator, time, payload) "
        "VALUES (?, ?, ?, ?, ?, ?)",
        [event.id, event.kind, event.document, event.curator, event.time, to_json(event.payload)],
    )
    return cursor.lastrowid if cursor.rowcount else None


def _event(kind: str, document: str, curator: str, payload: str, *rest: Any) -> Event:
    return Event(kind, document, curator, json.loads(payload), *rest)
