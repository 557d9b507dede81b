"""Imported files: their reports, their staging files, and texts that wait to replace others."""

import json
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
from sqlite_utils import Database

from lmtc_assist.documents import Document
from lmtc_assist.formats.document_records import united
from lmtc_assist.store.database import now, to_json
from lmtc_assist.text.features import TERM, Terms


@dataclass(frozen=True, slots=True)
class Batch:
    id: int
    time: str
    report: dict[str, Any]
    applied: int
    """How many of its staged records are in the project."""


def begin(db: Database, token: str, report: dict[str, Any]) -> Batch:
    """The batch of a staging file: a new one, or the one that was interrupted."""
    db.execute(
        "INSERT OR IGNORE INTO batches (token, time, report) VALUES (?, ?, ?)",
        [token, now(), to_json(report)],
    )
    return next(_batches(db, "WHERE token = ?", [token]))


def advance(db: Database, batch: int, applied: int, report: dict[str, Any]) -> None:
    db.execute(
        "UPDATE batches SET applied = ?, report = ? WHERE id = ?", [applied, to_json(report), batch]
    )


def forget_examples(db: Database, kind: str) -> None:
    """Empty one finding's examples in every report. Its count stays."""
    path = f"$.findings.{kind}.examples"
    db.execute("UPDATE batches SET report = json_replace(report, ?, json('[]'))", [path])


def recent(db: Database, limit: int) -> list[Batch]:
    return list(_batches(db, "ORDER BY id DESC LIMIT ?", [limit]))


def filled(db: Database, limit: int) -> list[tuple[Batch, int]]:
    """The latest batches that hold documents, each with their number."""
    clause = "WHERE EXISTS (SELECT 1 FROM documents WHERE batch = batches.id) ORDER BY id DESC"
    count = "SELECT count(*) FROM documents WHERE batch = ?"
    found = _batches(db, f"{clause} LIMIT ?", [limit])
    return [(batch, db.execute(count, [batch.id]).fetchone()[0]) for batch in found]


def propose_replacement(db: Database, document: Document, batch: int) -> None:
    values = [document.id, batch, _encode(document)]
    db.execute("INSERT OR REPLACE INTO replacements VALUES (?, ?, ?)", values)


def waiting_replacements(db: Database, after_batch: int) -> list[str]:
    query = "SELECT document FROM replacements WHERE batch > ? ORDER BY rowid"
    return [document for (document,) in db.execute(query, [after_batch])]


def replacement(db: Database, document_id: str) -> tuple[Document, int] | None:
    """The text that waits to replace a document's, and the batch that brought it."""
    query = "SELECT record, batch FROM replacements WHERE document = ?"
    row = db.execute(query, [document_id]).fetchone()
    return (_decode(row[0]), row[1]) if row else None


def drop_replacement(db: Database, document_id: str) -> None:
    db.execute("DELETE FROM replacements WHERE document = ?", [document_id])


class Staging:
    """One file's checked records, in a database of their own until all of them are read."""

    def __init__(self, path: Path) -> None:
        self._conn = sqlite3.connect(path)
        self._conn.execute("PRAGMA journal_mode = OFF")  # An unfinished file is thrown away.
        self._conn.execute("CREATE TABLE IF NOT EXISTS report (json)")
        for table in ("records", "attachments"):
            self._conn.execute(
                f"CREATE TABLE IF NOT EXISTS {table} (id TEXT, record TEXT, terms BLOB)"
            )
            self._conn.execute(f"CREATE INDEX IF NOT EXISTS {table}_id ON {table} (id)")

    def put(self, document: Document, terms: Terms) -> Document | None:
        """Stage a record. One that repeats an id adds its labels to the first, which it returns."""
        table, run = "records" if document.text else "attachments", self._conn.execute
        row = run(f"SELECT record FROM {table} WHERE id = ?", [document.id]).fetchone()
        if row is None:
            values = [document.id, _encode(document), terms.tobytes()]
            run(f"INSERT INTO {table} VALUES (?, ?, ?)", values)
            return None
        first = _decode(row[0])
        merged = _encode(replace(united(first, document), metadata=merge_metadata(first, document)))
        run(f"UPDATE {table} SET record = ? WHERE id = ?", [merged, document.id])
        return first

    def seal(self, report: dict[str, Any]) -> None:
        """Labels without a text come last, so that they find documents of the same archive."""
        self._conn.execute("INSERT INTO records SELECT * FROM attachments ORDER BY rowid")
        self._conn.execute("INSERT INTO report VALUES (?)", [to_json(report)])
        self._conn.commit()

    def report(self) -> dict[str, Any]:
        return json.loads(self._conn.execute("SELECT json FROM report").fetchone()[0])

    def __len__(self) -> int:
        return self._conn.execute("SELECT coalesce(max(rowid), 0) FROM records").fetchone()[0]

    def records(self, after: int, limit: int) -> list[tuple[Document, Terms]]:
        rows = self._conn.execute(
            "SELECT record, terms FROM records WHERE rowid > ? ORDER BY rowid LIMIT ?",
            [after, limit],
        )
        return [(_decode(record), np.frombuffer(terms, TERM)) for record, terms in rows]

    def close(self) -> None:
        self._conn.close()


def merge_metadata(old: Document, new: Document) -> dict[str, Any]:
    """Newer values win, but labels that the taxonomy lacks add up."""
    merged = {**old.metadata, **new.metadata}
    unknown = [d.metadata.get("unknown_labels") for d in (old, new)]
    if isinstance(unknown[0], list) and isinstance(unknown[1], list):
        merged["unknown_labels"] = unknown[0] + [n for n in unknown[1] if n not in unknown[0]]
    return merged


def _batches(db: Database, clause: str, values: list[Any]) -> Iterator[Batch]:
    rows = db.execute(f"SELECT id, time, report, applied FROM batches {clause}", values).fetchall()
    return (Batch(key, time, json.loads(report), applied) for key, time, report, applied in rows)


def _encode(d: Document) -> str:
    return to_json([getattr(d, field.name) for field in fields(d)])


def _decode(record: str) -> Document:
    values: list[Any] = [tuple(v) if isinstance(v, list) else v for v in json.loads(record)]
    return Document(*values)
