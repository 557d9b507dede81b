"""How concepts are used: the counts behind the Taxonomy page and its previews."""

import json
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from sqlite_utils import Database

from lmtc_assist.store.database import to_json
from lmtc_assist.store.decisions import Event

_LABELLED = "FROM labels JOIN documents ON key = document WHERE labels.accepted"
_AMONG = "concept IN (SELECT value FROM json_each(?))"


def finished_by_concept(db: Database) -> dict[str, NDArray[np.int64]]:
    """The keys of the finished documents that have each concept."""
    rows = db.execute(
        "SELECT concept, group_concat(document) FROM labels WHERE accepted "
        "AND +document NOT IN (SELECT key FROM documents WHERE done = 0) GROUP BY concept"
    )
    return {concept: np.fromstring(keys, np.int64, sep=",") for concept, keys in rows}


def labelled_with(db: Database, concepts: Iterable[str]) -> list[tuple[str, bool, str]]:
    """(document, whether it is finished, concept) for each use of one of the concepts."""
    query = f"SELECT id, done, concept {_LABELLED} AND {_AMONG} ORDER BY key"
    rows = db.execute(query, [to_json(list(concepts))])
    return [(document, bool(done), concept) for document, done, concept in rows]


def examples(db: Database, concepts: Iterable[str], limit: int) -> list[str]:
    """The newest documents that have one of the concepts."""
    keys = f"SELECT document FROM labels WHERE accepted AND {_AMONG}"
    query = f"SELECT id FROM documents WHERE key IN ({keys}) ORDER BY key DESC LIMIT ?"
    return [row[0] for row in db.execute(query, [to_json(list(concepts)), limit])]


def verdicts(db: Database) -> list[Event]:
    """Curators' decisions on concepts, and their undos, oldest first."""
    rows = db.execute(
        "SELECT kind, document, curator, payload, id, time FROM events "
        "WHERE kind IN ('accept', 'add', 'reject', 'undo') ORDER BY seq"
    )
    return [
        Event(kind, doc, by, json.loads(payload), *rest) for kind, doc, by, payload, *rest in rows
    ]


def opposed(db: Database, concept: str) -> dict[str, int]:
    """On how many documents each other concept got the opposite verdict to this one."""
    rows = db.execute(
        "SELECT other.concept, count(*) FROM labels AS own JOIN labels AS other USING (document) "
        "WHERE own.concept = ? AND other.accepted != own.accepted GROUP BY other.concept",
        [concept],
    )
    return dict(rows.fetchall())


def releases(db: Database, limit: int) -> list[tuple[int, str, str]]:
    """The number, time and source of the latest releases, newest first."""
    query = "SELECT id, time, source FROM releases ORDER BY id DESC LIMIT ?"
    return db.execute(query, [limit]).fetchall()
