"""The phrases that must not be learned for a concept."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlite_utils import Database

from lmtc_assist.store.database import to_json
from lmtc_assist.store.search import match_query


class Block(NamedTuple):
    concept: str
    words: str


def every(db: Database) -> list[Block]:
    rows = db.conn.execute("SELECT concept, words FROM blocked_phrases ORDER BY concept, words")
    return [Block(*row) for row in rows]


def add(db: Database, block: Block) -> None:
    db.conn.execute("INSERT OR IGNORE INTO blocked_phrases VALUES (?, ?)", block)


def remove(db: Database, blocks: Iterable[Block]) -> None:
    db.conn.executemany("DELETE FROM blocked_phrases WHERE concept = ? AND words = ?", blocks)


def likely_sources(
    db: Database, block: Block, language: str, without: list[str], limit: int
) -> list[str]:
    """Documents that have all of its words somewhere, first those that have its concept."""
    rows = db.conn.execute(
        """SELECT id FROM documents
        WHERE key IN (SELECT rowid FROM text_search WHERE text_search MATCH ?)
            AND id NOT IN (SELECT value FROM json_each(?))
        ORDER BY key IN (SELECT document FROM labels WHERE concept = ? AND accepted) DESC, key DESC
        LIMIT ?""",
        [match_query(block.words, language) or '""', to_json(without), block.concept, limit],
    )
    return [document for (document,) in rows]
