"""Queries about double reviews."""

import json
from collections.abc import Iterator

from sqlite_utils import Database

# SQLite uses the partial index only for a query that repeats its condition.
_DOUBLE = "FROM documents WHERE stage != ''"


def stages(db: Database) -> dict[str, int]:
    return dict(db.execute(f"SELECT stage, count(*) {_DOUBLE} GROUP BY stage").fetchall())


def to_settle(db: Database, stage: str, limit: int) -> list[str]:
    query = f"SELECT id {_DOUBLE} AND stage = ? AND reviews != '{{}}' ORDER BY key LIMIT ?"
    return [document for (document,) in db.execute(query, [stage, limit])]


def finished_reviews(db: Database) -> Iterator[dict[str, list[str]]]:
    """For each document in double review, the labels of each curator who finished it."""
    return (json.loads(reviews) for (reviews,) in db.execute(f"SELECT reviews {_DOUBLE}"))
