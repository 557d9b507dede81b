"""What the Insights page reads. No query grows with the number of documents or decisions."""

from typing import NamedTuple

from sqlite_utils import Database


class Finish(NamedTuple):
    """A `done` event, which may have been undone since."""

    event: str
    seq: int
    document: str
    revision: int
    """The place in the log of the document's latest event."""


def latest_finishes(db: Database, limit: int) -> list[Finish]:
    """Newest first, on documents that have not been deleted."""
    # SQLite uses the partial index only for a query that repeats its condition.
    rows = db.execute(
        "SELECT events.id, seq, document, revision "
        "FROM events CROSS JOIN documents ON documents.id = document "
        "WHERE kind = 'done' AND kind != 'import' ORDER BY seq DESC LIMIT ?",
        [limit],
    )
    return [Finish(*row) for row in rows]


def first_uses(db: Database, concept: str, limit: int) -> dict[str, int]:
    """The first documents added that have a concept, and where in the log each was finished."""
    rows = db.conn.execute(
        "SELECT id, finished FROM labels CROSS JOIN documents ON key = document "
        "WHERE concept = ? AND labels.accepted = 1 AND done LIMIT ?",
        [concept, limit],
    )
    return dict(rows.fetchall())
