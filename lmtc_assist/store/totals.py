"""Counts for the pages, from tables that triggers keep and from indexes, never from a scan."""

from collections.abc import Iterable

from sqlite_utils import Database

from lmtc_assist.store.database import to_json


def documents(db: Database, done: bool | None = None) -> int:
    query = "SELECT coalesce(sum(documents), 0) FROM totals WHERE done = coalesce(?, done)"
    return db.conn.execute(query, [done]).fetchone()[0]


def labelled(db: Database) -> tuple[int, int]:
    """How many finished documents with a label can be trained on, and how many are held out."""
    return _split(db.conn.execute("SELECT held_out, documents FROM totals WHERE done AND labelled"))


def labelled_under(db: Database, concepts: Iterable[str], most: int) -> tuple[int, int]:
    """The same for documents, finished or not, with any of the concepts. It stops at `most`."""
    rows = db.conn.execute(
        "SELECT held_out, count(*) FROM documents WHERE key IN (SELECT DISTINCT document "
        "FROM labels WHERE concept IN (SELECT value FROM json_each(?)) AND accepted = 1 LIMIT ?) "
        "GROUP BY held_out",
        [to_json(list(concepts)), most],
    )
    return _split(rows)


def finished_since(db: Database, revision: int) -> int:
    """How many finished documents were finished or corrected after a revision."""
    if not revision:
        return documents(db, done=True)
    query = "SELECT count(*) FROM documents WHERE revision > ? AND +done"
    return db.conn.execute(query, [revision]).fetchone()[0]


def newly_finished(db: Database, revision: int) -> int:
    """`finished_since`, less the documents on which all that was done since has been undone."""
    (unchanged,) = db.conn.execute(
        "SELECT count(*) FROM undone CROSS JOIN documents ON key = document "
        "WHERE seq > :then AND standing <= :then AND revision = seq AND done",
        {"then": revision},
    ).fetchone()
    return finished_since(db, revision) - unchanged


def decided_since(db: Database, revision: int, accepted: bool) -> int:
    """How many concepts curators accepted, or rejected, after a revision and have left so."""
    query = "SELECT count(*) FROM decided WHERE accepted = ? AND seq > ?"
    return db.conn.execute(query, [accepted, revision]).fetchone()[0]


def are_true(db: Database) -> bool:
    """Counts every document, for a check."""
    kept = db.execute("SELECT * FROM totals WHERE documents").fetchall()
    query = "SELECT done, accepted != '[]', held_out, count(*) FROM documents GROUP BY 1, 2, 3"
    return set(kept) == set(db.execute(query).fetchall())


def _split(rows: Iterable[tuple[int, int]]) -> tuple[int, int]:
    counts = dict(rows)
    return counts.get(0, 0), counts.get(1, 0)
