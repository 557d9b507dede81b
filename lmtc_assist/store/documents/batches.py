"""Imported files: their reports, the ids that they gave, and what waits to replace something."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sqlite_utils import Database

from lmtc_assist.documents import Document
from lmtc_assist.store.database import now, to_json
from lmtc_assist.store.documents.staging import decode, encode

_TITLES_COMPARED = 50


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


def with_findings(db: Database) -> list[Batch]:
    return list(_batches(db, "WHERE json_extract(report, '$.findings') != '{}'", []))


def recent(db: Database, limit: int) -> list[Batch]:
    return list(_batches(db, "ORDER BY id DESC LIMIT ?", [limit]))


def filled(db: Database, limit: int) -> list[tuple[Batch, int]]:
    """The latest batches that hold documents, each with their number."""
    clause = "WHERE EXISTS (SELECT 1 FROM documents WHERE batch = batches.id) ORDER BY id DESC"
    count = "SELECT count(*) FROM documents WHERE batch = ?"
    found = _batches(db, f"{clause} LIMIT ?", [limit])
    return [(batch, db.execute(count, [batch.id]).fetchone()[0]) for batch in found]


def has_twin(db: Database, fingerprint: str, title: str) -> bool:
    """Whether a document has this text, under no other title."""
    # Thousands may share "No abstract available", and each would be compared with them all.
    titles = db.conn.execute(
        "SELECT title FROM documents JOIN texts USING (key) WHERE fingerprint = ? "
        "ORDER BY documents.key DESC LIMIT ?",
        [fingerprint, _TITLES_COMPARED],
    )
    return any(titles_agree(other, title) for (other,) in titles)


def titles_agree(one: str, other: str) -> bool:
    return not one.split() or other.split() in ([], one.split())


def record_file(db: Database, document_id: str, path: str) -> None:
    values = [document_id, path.rpartition(".")[0], path]
    db.conn.execute("INSERT OR IGNORE INTO document_files VALUES (?, ?, ?)", values)


def files_named(db: Database, stem: str) -> dict[str, str]:
    """The document of each file that has this path, less its extension."""
    query = "SELECT path, document FROM document_files WHERE stem = ?"
    return dict(db.conn.execute(query, [stem]).fetchall())


def source(db: Database, batch: int) -> str:
    return next(_batches(db, "WHERE id = ?", [batch])).report["source"]


def propose_replacement(db: Database, document: Document, part: str, batch: int) -> None:
    values = [document.id, part, batch, encode(document)]
    db.execute("INSERT INTO replacements VALUES (?, ?, ?, ?)", values)


def waiting_replacements(db: Database, after_batch: int, part: str | None) -> list[str]:
    """The id of each waiting record, oldest first. Several may wait for one document."""
    rows = db.execute(
        "SELECT document FROM replacements WHERE batch > ? AND part = coalesce(?, part) "
        "ORDER BY rowid",
        [after_batch, part],
    )
    return [document for (document,) in rows]


def replacements(
    db: Database, document_id: str, part: str | None = None, after_batch: int = 0
) -> dict[int, tuple[Document, int]]:
    """By their keys and oldest first, the records that wait for a document, with their batches."""
    rows = db.execute(
        "SELECT rowid, record, batch FROM replacements "
        "WHERE document = ? AND part = coalesce(?, part) AND batch > ? ORDER BY rowid",
        [document_id, part, after_batch],
    )
    return {key: (decode(record), batch) for key, record, batch in rows}


def drop_replacement(db: Database, key: int) -> None:
    db.conn.execute("DELETE FROM replacements WHERE rowid = ?", [key])


def _batches(db: Database, clause: str, values: list[Any]) -> Iterator[Batch]:
    rows = db.execute(f"SELECT id, time, report, applied FROM batches {clause}", values).fetchall()
    return (Batch(key, time, json.loads(report), applied) for key, time, report, applied in rows)
