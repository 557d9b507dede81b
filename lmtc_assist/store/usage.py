"""How concepts are used: the counts behind the Taxonomy page and its previews."""

import json
from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from sqlite_utils import Database

from lmtc_assist.store.database import to_json
from lmtc_assist.store.review.decisions import IMPORTER, Event

_NEWEST = 2_000
_LABELLED = "FROM labels JOIN documents ON key = document WHERE labels.accepted"
_AMONG = "concept IN (SELECT value FROM json_each(?))"


def finished_by_concept(db: Database) -> dict[str, NDArray[np.int32]]:
    """The keys of the finished documents that have each concept."""
    rows = db.execute(
        "SELECT concept, group_concat(document) FROM labels WHERE accepted "
        "AND +document NOT IN (SELECT key FROM documents WHERE done = 0) GROUP BY concept"
    )
    return _key_arrays(rows)


def finished_after(
    db: Database, revision: int
) -> tuple[NDArray[np.int32], dict[str, NDArray[np.int32]]]:
    """The keys of the documents changed after a revision, and the same for those alone."""
    changed = db.execute("SELECT key FROM documents WHERE revision > ?", [revision])
    rows = db.execute(
        "SELECT concept, group_concat(key) FROM documents CROSS JOIN labels ON key = document "
        "WHERE revision > ? AND +done AND labels.accepted GROUP BY concept",
        [revision],
    )
    return np.array([key for (key,) in changed], np.int32), _key_arrays(rows)


def _key_arrays(rows: Iterable[tuple[str, str]]) -> dict[str, NDArray[np.int32]]:
    return {concept: np.fromstring(keys, np.int32, sep=",") for concept, keys in rows}


def labelled_with(db: Database, concepts: Iterable[str]) -> list[tuple[str, bool, str]]:
    """(document, whether it is finished, concept) for each use of one of the concepts."""
    query = f"SELECT id, done, concept {_LABELLED} AND {_AMONG} ORDER BY key"
    rows = db.execute(query, [to_json(list(concepts))])
    return [(document, bool(done), concept) for document, done, concept in rows]


def reopened_by_releases(db: Database) -> list[tuple[Event, list[str]]]:
    """For each open document that a release ever reopened: the last such event, and its labels."""
    # SQLite uses the partial index only for a query that repeats its condition.
    rows = db.execute(
        "SELECT document, payload, events.id, time, accepted, max(seq) "
        "FROM events INDEXED BY events_kind CROSS JOIN documents ON documents.id = document "
        "WHERE kind != 'import' AND kind = 'reopen' AND curator = ? AND NOT done "
        "AND json_extract(payload, '$.reason') = 'retired' GROUP BY document",
        [IMPORTER],
    )
    return [
        (Event("reopen", document, IMPORTER, json.loads(payload), event, time), json.loads(labels))
        for document, payload, event, time, labels, _ in rows
    ]


def examples(db: Database, concepts: Iterable[str], limit: int) -> list[str]:
    """The newest documents that have one of the concepts."""
    newest = "SELECT document FROM labels WHERE concept = value AND accepted = 1 "
    rows = db.conn.execute(
        "SELECT id FROM documents WHERE key IN (SELECT key FROM "
        "(SELECT value FROM json_each(:concepts)) CROSS JOIN documents "
        f"WHERE key IN ({newest} ORDER BY document DESC LIMIT :limit)) "
        "ORDER BY key DESC LIMIT :limit",
        {"concepts": to_json(list(concepts)), "limit": limit},
    )
    return [document for (document,) in rows]


def verdicts(db: Database) -> dict[str, tuple[int, int]]:
    """How many suggestions of each concept were accepted, and how many were decided."""
    rows = db.execute(
        "SELECT concept, sum(accepted * verdicts), sum(verdicts) FROM acceptance "
        "WHERE verdicts GROUP BY concept"
    )
    return {concept: (accepted, decided) for concept, accepted, decided in rows}


def swapped(db: Database, concept: str) -> set[str]:
    """The concepts that a curator put in this one's place, or this one in theirs."""
    rows = db.conn.execute(
        "SELECT successor FROM verdicts WHERE concept = :concept AND successor IS NOT NULL "
        "UNION SELECT concept FROM verdicts WHERE successor = :concept",
        {"concept": concept},
    )
    return {other for (other,) in rows}


def opposed(db: Database, concept: str) -> Counter[str]:
    """On how many documents each other concept got the opposite verdict to this one.

    Only the newest that accepted it, and the newest that rejected it, are read.
    """
    query = (
        "SELECT concept FROM labels WHERE +accepted != :verdict AND document IN (SELECT document "
        "FROM labels WHERE concept = :concept AND accepted = :verdict "
        "ORDER BY document DESC LIMIT :limit)"
    )
    asked = ({"concept": concept, "verdict": v, "limit": _NEWEST} for v in (True, False))
    return Counter(other for values in asked for (other,) in db.conn.execute(query, values))


def releases(db: Database, limit: int) -> list[tuple[int, str, str]]:
    """The number, time and source of the latest releases, newest first."""
    query = "SELECT id, time, source FROM releases ORDER BY id DESC LIMIT ?"
    return db.execute(query, [limit]).fetchall()
