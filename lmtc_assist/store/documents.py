"""Stored documents: writing, reading and searching."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import numpy as np
from sqlite_utils import Database

from lmtc_assist.documents import HELD_OUT_FOLD, Document, fold
from lmtc_assist.errors import UserError
from lmtc_assist.store import totals
from lmtc_assist.store.database import get_setting, now, to_json
from lmtc_assist.store.decisions import UNRESOLVED
from lmtc_assist.store.search import match_query
from lmtc_assist.text.features import TERM, Terms

_WHOLE = (
    "SELECT id, text, title, done, accepted, rejected, metadata, principal, machine "
    "FROM documents JOIN texts USING (key)"
)
_FOUND = (
    "SELECT key FROM documents WHERE id = ? "
    "{} SELECT rowid FROM text_search WHERE text_search MATCH ?"
)


@dataclass(frozen=True, slots=True)
class Filter:
    """Which documents to list or export. The default is all of them."""

    done: bool | None = None
    search: str = ""
    """Words of the title or text, or a whole id."""
    concept: str | None = None
    batch: int | None = None
    since: str | None = None
    """An ISO date or time, in UTC unless it says otherwise: changed at or after it."""
    held: bool | None = None
    machine: bool | None = None
    """Whether it has machine-assigned labels that nobody has reviewed."""
    unresolved: bool = True
    """Whether to include documents whose double review has not ended."""
    less_blind: float = 0.0
    """Leave out the documents that a blind sample of this share draws."""


@dataclass(frozen=True, slots=True)
class Summary:
    id: str
    title: str
    """The title, or the text's opening where there is none."""
    done: bool
    accepted: tuple[str, ...]
    changed: str
    hold: str | None = None
    """The comment with which it was put on hold."""
    machine: tuple[str, ...] = ()


def insert(db: Database, document: Document, terms: Terms, batch: int) -> None:
    """Store a new document's text. Its labels go through the log."""
    key = db.conn.execute(
        "INSERT INTO documents (id, fingerprint, held_out, batch) VALUES (?, ?, ?, ?)",
        [document.id, *_marks(document), batch],
    ).lastrowid
    _write_text(db, key, document, terms)


def replace_text(db: Database, document: Document, terms: Terms) -> None:
    (key,) = db.execute("SELECT key FROM documents WHERE id = ?", [document.id]).fetchone()
    db.execute("DELETE FROM texts WHERE key = ?", [key])
    _write_text(db, key, document, terms)
    db.execute(
        "UPDATE documents SET fingerprint = ?, held_out = ? WHERE key = ?", [*_marks(document), key]
    )


def set_metadata(db: Database, document_id: str, metadata: dict[str, Any]) -> None:
    db.execute(
        "UPDATE texts SET metadata = ? WHERE key = (SELECT key FROM documents WHERE id = ?)",
        [to_json(metadata), document_id],
    )
    db.execute("UPDATE documents SET changed = ? WHERE id = ?", [now(), document_id])


def get(db: Database, document_id: str) -> Document | None:
    row = db.conn.execute(f"{_WHOLE} WHERE id = ?", [document_id]).fetchone()
    return _document(*row) if row else None


def fingerprint_of(db: Database, document_id: str) -> str | None:
    row = db.execute("SELECT fingerprint FROM documents WHERE id = ?", [document_id]).fetchone()
    return row[0] if row else None


def stream(db: Database, which: Filter) -> Iterator[Document]:
    where, values = _where(db, which)
    # The unary plus keeps SQLite on the key's order, where an index would make it sort the texts.
    where = where.replace("done =", "+done =")
    return (_document(*row) for row in db.execute(f"{_WHOLE} {where} ORDER BY key", values))


def count(db: Database, which: Filter) -> int:
    if which == Filter(done=which.done):
        return totals.documents(db, which.done)
    keys, values = _keys(db, which)
    return db.execute(f"SELECT count(*) FROM ({keys})", values).fetchone()[0]


def page(db: Database, which: Filter, limit: int, offset: int = 0) -> list[Summary]:
    keys, values = _keys(db, which, " ORDER BY key")
    return _summaries(db, f"{keys} LIMIT ? OFFSET ?", [*values, limit, offset])


def first_ids(db: Database, which: Filter, limit: int) -> list[str]:
    keys, values = _keys(db, which, " ORDER BY key")
    query = f"SELECT id FROM documents WHERE key IN ({keys} LIMIT ?) ORDER BY key"
    return [document for (document,) in db.execute(query, [*values, limit])]


def summaries(db: Database, ids: list[str]) -> list[Summary]:
    keys = "SELECT key FROM documents WHERE id IN (SELECT value FROM json_each(?))"
    return _summaries(db, keys, [to_json(ids)])


def latest_terms(db: Database, limit: int) -> list[Terms]:
    """The terms of the newest documents, open or done."""
    rows = db.execute("SELECT terms FROM texts ORDER BY key DESC LIMIT ?", [limit])
    return [np.frombuffer(terms, TERM) for (terms,) in rows]


def last_key(db: Database) -> int:
    """A number that rises with every document added."""
    return db.execute("SELECT coalesce(max(key), 0) FROM documents").fetchone()[0]


def _marks(document: Document) -> tuple[str, bool]:
    mark = document.fingerprint
    return mark, fold(mark) == HELD_OUT_FOLD


def _write_text(db: Database, key: int | None, document: Document, terms: Terms) -> None:
    db.conn.execute(
        "INSERT INTO texts (key, title, metadata, terms, text) VALUES (?, ?, ?, ?, ?)",
        [key, document.title, to_json(document.metadata), terms.tobytes(), document.text],
    )


def _keys(db: Database, which: Filter, order: str = "") -> tuple[str, list[Any]]:
    where, values = _where(db, which)
    if values and which == Filter(search=which.search):
        # In order, the two lists are merged as they come: a common word's is never stored.
        return f"{_FOUND.format('UNION')} ORDER BY key", values
    return f"SELECT key FROM documents {where}{order}", values


def _where(db: Database, which: Filter) -> tuple[str, list[Any]]:
    clauses: dict[str, list[Any]] = {"1": []}
    if which.done is not None:
        # Most documents end up finished, and the plus keeps SQLite from starting with them all.
        clauses["+done" if which.done else "done = 0"] = []
    if which.batch is not None:
        clauses["batch = ?"] = [which.batch]
    if which.since is not None:
        clauses["changed >= ?"] = [_as_stored(which.since)]
    if which.held is not None:
        clauses["hold IS NOT NULL" if which.held else "hold IS NULL"] = []
    if which.machine is not None:
        clauses["machine != '[]'" if which.machine else "machine = '[]'"] = []
    if not which.unresolved:
        clauses["coalesce(stage, '') NOT IN (?, ?)"] = list(UNRESOLVED)
    if which.less_blind:  # The digits that `project.sampling` draws on.
        last_drawn = math.ceil(which.less_blind * 16**8) - 1
        clauses["substr(fingerprint, 9, 8) > ?"] = [f"{last_drawn:08x}"]
    if which.concept is not None:
        labelled = "key IN (SELECT document FROM labels WHERE concept = ? AND accepted = 1)"
        clauses[labelled] = [which.concept]
    if typed := which.search.strip():
        found = f"key IN ({_FOUND.format('UNION ALL')})"
        clauses[found] = [typed, match_query(typed, get_setting(db, "language")) or '""']
    return "WHERE " + " AND ".join(clauses), [v for values in clauses.values() for v in values]


def _as_stored(time: str) -> str:
    """Times compare as text, so both must be written the same way."""
    try:
        moment = datetime.fromisoformat(time)
        moment = moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        raise UserError(f"{time!r} is not a date or time such as 2026-03-31T14:00.") from None
    return moment.isoformat(timespec="milliseconds")


def _summaries(db: Database, keys: str, values: list[Any]) -> list[Summary]:
    rows = db.execute(
        "SELECT id, iif(title != '', title, substr(text, 1, 160)), done, accepted, changed, "
        f"hold, machine FROM documents JOIN texts USING (key) WHERE key IN ({keys}) ORDER BY key",
        values,
    )
    return [
        Summary(
            name, " ".join(title.split()), bool(done), _ids(accepted), time, hold, _ids(machine)
        )
        for name, title, done, accepted, time, hold, machine in rows
    ]


def _ids(stored: str) -> tuple[str, ...]:
    return () if stored == "[]" else tuple(json.loads(stored))


def _document(
    document_id: str,
    text: str,
    title: str,
    done: int,
    accepted: str,
    rejected: str,
    metadata: str,
    principal: str | None,
    machine: str,
) -> Document:
    return Document(
        document_id,
        text,
        title,
        labels=_ids(accepted) if done else None,
        known=() if done else _ids(accepted),
        rejected=_ids(rejected),
        metadata=json.loads(metadata),
        principal=principal,
        machine=_ids(machine),
    )
