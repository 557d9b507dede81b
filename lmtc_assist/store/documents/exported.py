"""What the database can say about a file that an export would replace."""

from collections.abc import Iterable
from datetime import datetime

from sqlite_utils import Database


def last_import_of(db: Database, name: str) -> datetime | None:
    """When a file or archive of this name, in whatever folder, was last imported."""
    query = """SELECT max(time) FROM batches
        WHERE instr('/' || replace(json_extract(report, '$.source'), '\\', '/') || '/', ?)"""
    (time,) = db.execute(query, [f"/{name}/"]).fetchone()
    return datetime.fromisoformat(time) if time else None


def were_documents(db: Database, ids: Iterable[str]) -> bool:
    """Whether the project has, or has had, a document of each id."""
    query = "SELECT 1 FROM events WHERE document = ? LIMIT 1"
    return all(db.execute(query, [document]).fetchone() for document in ids)
