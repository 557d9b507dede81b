"""The labels of imported files that named no one current concept."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from sqlite_utils import Database

from lmtc_assist.store.database import to_json

_OF_DOCUMENTS = "FROM unresolved_labels WHERE document IN (SELECT value FROM json_each(?))"


class Unresolved(NamedTuple):
    file: str
    line: int | None
    document: str
    part: str
    """Of its record: labels, known, rejected, machine or principal."""
    label: str
    problem: str
    """Unknown, ambiguous, retired or grouping."""
    candidates: str
    """The concepts that it could mean, that replace it, or that it groups."""


def insert(db: Database, batch: int, labels: Mapping[int, Unresolved]) -> None:
    db.conn.executemany(
        "INSERT OR IGNORE INTO unresolved_labels VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [(batch, number, *label) for number, label in labels.items()],
    )


def stream(db: Database, first_batch: int, last_batch: int) -> Iterator[Unresolved]:
    rows = db.conn.execute(
        f"SELECT {', '.join(Unresolved._fields)} FROM unresolved_labels "
        "WHERE batch BETWEEN ? AND ? ORDER BY batch, number",
        [first_batch, last_batch],
    )
    return map(Unresolved._make, rows)


def count_by_batch(db: Database, documents: Collection[str]) -> dict[int, int]:
    query = f"SELECT batch, count(*) {_OF_DOCUMENTS} GROUP BY batch"
    return dict(db.execute(query, [to_json(list(documents))]).fetchall())


def delete(db: Database, documents: Collection[str]) -> None:
    db.execute(f"DELETE {_OF_DOCUMENTS}", [to_json(list(documents))])
