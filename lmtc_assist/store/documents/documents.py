"""Stored documents: writing, reading and searching."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlite_utils import Database

from lmtc_assist.documents import HELD_OUT_FOLD, Document, fold, marks_of
from lmtc_assist.store import totals
from lmtc_assist.store.database import now, to_json
from lmtc_assist.store.documents import filters
from lmtc_assist.store.documents.analyses import Analysis, set_language
from lmtc_assist.store.documents.filters import Filter
from lmtc_assist.text.features import TERM, Terms

_WHOLE = (
    "SELECT id, text, title, done, accepted, rejected, metadata, principal, machine, hold, "
    "marks, wrong_marks FROM documents JOIN texts USING (key) LEFT JOIN marks USING (key)"
)


@dataclass(frozen=True, slots=True)
class Summary:
    id: str
    title: str
    """The title, or the text's opening where there is none."""
    done: bool
    accepted: tuple[str, ...]
    hold: str | None = None
    """The comment with which it was put on hold."""
    machine: tuple[str, ...] = ()


def insert(db: Database, document: Document, analysis: Analysis, batch: int) -> None:
    """Store a new document's text. Its labels go through the log."""
    key = db.conn.execute(
        "INSERT INTO documents (id, fingerprint, held_out, batch) VALUES (?, ?, ?, ?)",
        [document.id, *_fingerprint_and_fold(analysis), batch],
    ).lastrowid
    _write_text(db, key, document, analysis)


def replace_text(db: Database, document: Document, analysis: Analysis) -> None:
    (key,) = db.execute("SELECT key FROM documents WHERE id = ?", [document.id]).fetchone()
    db.execute("DELETE FROM texts WHERE key = ?", [key])
    _write_text(db, key, document, analysis)
    db.execute(
        "UPDATE documents SET fingerprint = ?, held_out = ? WHERE key = ?",
        [*_fingerprint_and_fold(analysis), key],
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


def with_fingerprint(db: Database, fingerprint: str) -> Document | None:
    """Any document with that text."""
    row = db.conn.execute(f"{_WHOLE} WHERE fingerprint = ? LIMIT 1", [fingerprint]).fetchone()
    return _document(*row) if row else None


def stream(db: Database, which: Filter) -> Iterator[Document]:
    # One at a time, since SQLite would sort the texts along with their keys.
    keys = db.execute(*filters.ordered(db, which))
    return (_document(*db.conn.execute(f"{_WHOLE} WHERE key = ?", key).fetchone()) for key in keys)


def count(db: Database, which: Filter) -> int:
    if which.unordered == Filter(done=which.done):
        return totals.documents(db, which.done)
    keys, values = filters.matching(db, which)
    return db.execute(f"SELECT count(*) FROM ({keys})", values).fetchone()[0]


def page(db: Database, which: Filter, limit: int, offset: int = 0) -> list[Summary]:
    ids = first_ids(db, which, limit, offset)
    found = {summary.id: summary for summary in summaries(db, ids)}
    return [found[document] for document in ids]


def first_ids(db: Database, which: Filter, limit: int, offset: int = 0) -> list[str]:
    query, values = filters.ordered(db, which)
    keys = [key for (key,) in db.execute(f"{query} LIMIT ? OFFSET ?", [*values, limit, offset])]
    query = "SELECT key, id FROM documents WHERE key IN (SELECT value FROM json_each(?))"
    ids = dict(db.execute(query, [to_json(keys)]))
    return [ids[key] for key in keys]


def summaries(db: Database, ids: list[str]) -> list[Summary]:
    """In the order added."""
    rows = db.execute(
        "SELECT id, iif(title != '', title, substr(text, 1, 160)), done, accepted, hold, "
        "machine FROM documents JOIN texts USING (key) "
        "WHERE id IN (SELECT value FROM json_each(?)) ORDER BY key",
        [to_json(ids)],
    )
    return [
        Summary(name, " ".join(title.split()), bool(done), _ids(accepted), hold, _ids(machine))
        for name, title, done, accepted, hold, machine in rows
    ]


def latest_terms(db: Database, limit: int) -> list[Terms]:
    """The terms of the newest documents, open or done."""
    rows = db.execute("SELECT terms FROM texts ORDER BY key DESC LIMIT ?", [limit])
    return [np.frombuffer(terms, TERM) for (terms,) in rows]


def last_key(db: Database) -> int:
    """A number that rises with every document added."""
    return db.execute("SELECT coalesce(max(key), 0) FROM documents").fetchone()[0]


def _fingerprint_and_fold(analysis: Analysis) -> tuple[str, bool]:
    return analysis.fingerprint, fold(analysis.fingerprint) == HELD_OUT_FOLD


def _write_text(db: Database, key: int | None, document: Document, analysis: Analysis) -> None:
    db.conn.execute(
        "INSERT INTO texts (key, title, metadata, text, terms, respelled) "
        "VALUES (?, ?, ?, ?, ?, ?)",
        [key, document.title, to_json(document.metadata), document.text, *analysis[:2]],
    )
    set_language(db, key, analysis)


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
    hold: str | None,
    marks: str | None,
    wrong_marks: str | None,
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
        hold=hold,
        marks=marks_of(json.loads(marks or "[]")),
        wrong_marks=marks_of(json.loads(wrong_marks or "[]")),
    )
