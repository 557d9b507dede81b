"""The append-only decision log, and the columns that are kept in step with it."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from sqlite_utils import Database

from lmtc_assist.store.database import to_json
from lmtc_assist.store.review.decisions import ABOUT_A_CONCEPT, UNRESOLVED, Event, resolve, standing

_SELECT = "SELECT kind, document, curator, payload, id, time FROM events"
_VERDICTS = (*ABOUT_A_CONCEPT, "undo")


def append(db: Database, *logged: Event) -> bool:
    """Log events of one stored document. Replaying ids changes nothing and returns False."""
    if not (new := [(seq, event) for event in logged if (seq := _insert(db, event))]):
        return False
    seq, event = new[-1]
    events = history(db, event.document)
    found = resolve(events)
    state, run = found.state, db.conn.execute
    skips = [earlier.id for earlier in standing(events) if earlier.kind == "skip"]
    (key,) = run("SELECT key FROM documents WHERE id = ?", [event.document]).fetchone()
    run(
        """UPDATE documents SET done = :done, accepted = :accepted, rejected = :rejected,
            principal = :principal, machine = :machine, hold = :hold, stage = :stage,
            reviews = :reviews, excluded = :excluded, revision = :seq, changed = :time,
            finished = coalesce(finished, iif(:done, :seq, NULL)),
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
            "excluded": to_json(sorted(found.excluded)),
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
    run("DELETE FROM marks WHERE key = ?", [key])
    if state.marks or state.wrong_marks:
        records = ([mark.to_record() for mark in own] for own in (state.marks, state.wrong_marks))
        run("INSERT INTO marks VALUES (?, ?, ?)", [key, *map(to_json, records)])
    if found.stage or any(event.kind in _VERDICTS for _, event in new):
        write_verdicts(db, key, events)
    return True


def write_verdicts(db: Database, key: int, events: Sequence[Event]) -> None:
    """Record what became of a document's suggestions, from its whole log."""
    accepted: dict[str, bool] = {}
    successors: dict[str, str] = {}
    # A rare concept's acceptance would tell one curator of a double review what the other chose.
    told = [] if resolve(events).stage in UNRESOLVED else standing(events)
    for event in (e for e in told if e.kind in ABOUT_A_CONCEPT):
        concept = event.payload["concept"]
        if replaced := event.payload.get("instead_of"):
            accepted[replaced], successors[replaced] = False, concept
        if event.kind != "add":  # A concept that the curator had to search for was not suggested.
            accepted[concept] = event.kind == "accept"
    db.conn.execute("DELETE FROM verdicts WHERE document = ?", [key])
    db.conn.executemany(
        "INSERT INTO verdicts VALUES (?, ?, ?, ?)",
        [(key, concept, yes, successors.get(concept)) for concept, yes in accepted.items()],
    )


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
