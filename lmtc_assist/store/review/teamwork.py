"""Queries about double reviews."""

import json
from collections.abc import Iterator

from sqlite_utils import Database

from lmtc_assist.store.review.decisions import person

# SQLite uses the partial index only for a query that repeats its condition.
_DOUBLE = "FROM documents WHERE stage != ''"
AWAITING = f"{_DOUBLE} AND stage = 'apart' AND ? NOT IN (SELECT value FROM json_each(excluded))"
"""The documents in double review to which a `person` may still give a review."""


def stages(db: Database) -> dict[str, int]:
    return dict(db.execute(f"SELECT stage, count(*) {_DOUBLE} GROUP BY stage").fetchall())


def to_settle(db: Database, stage: str, limit: int) -> list[str]:
    query = f"SELECT id {_DOUBLE} AND stage = ? AND reviews != '{{}}' ORDER BY key LIMIT ?"
    return [document for (document,) in db.execute(query, [stage, limit])]


def finished_reviews(db: Database) -> Iterator[dict[str, list[str]]]:
    """For each document in double review, the labels of each curator who finished it."""
    return (json.loads(reviews) for (reviews,) in db.execute(f"SELECT reviews {_DOUBLE}"))


def events_apart(db: Database) -> list[tuple[str, str, str, int]]:
    """Of the documents that wait for a second review: id, kind of event, curator and count."""
    query = f"""SELECT document, kind, curator, count(*) FROM events
        WHERE document IN (SELECT id {_DOUBLE} AND stage = 'apart')
        GROUP BY document, kind, curator"""
    return db.execute(query).fetchall()


def awaiting(db: Database, curator: str) -> int:
    return db.execute(f"SELECT count(*) {AWAITING}", [person(curator)]).fetchone()[0]
