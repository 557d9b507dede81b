"""What the model says of stored documents: labels probably missing, and the queue's order."""

from collections.abc import Iterator, Mapping

from sqlite_utils import Database

from lmtc_assist.store.never_suggested import COVERED

# Worked out when read, so that undoing a decision or a retirement brings the finding back.
_STANDING = f"""findings CROSS JOIN documents ON documents.key = findings.document
    WHERE done AND findings.concept NOT IN ({COVERED})
    AND NOT EXISTS (
        SELECT 1 FROM labels WHERE document = findings.document AND concept = findings.concept)
    AND EXISTS (
        SELECT 1 FROM concepts
        WHERE concepts.id = findings.concept AND json_extract(record, '$.retired') IS NOT 1)"""


def finished(db: Database) -> Iterator[tuple[str, str]]:
    """The id and fingerprint of each finished document."""
    return db.conn.execute("SELECT id, fingerprint FROM documents WHERE done = 1")


def replace(db: Database, document: str, scores: Mapping[str, float], model: str | None) -> None:
    """Set a document's findings, unless it has been deleted meanwhile."""
    run = db.conn.execute
    for (key,) in run("SELECT key FROM documents WHERE id = ?", [document]).fetchall():
        run("DELETE FROM findings WHERE document = ?", [key])
        db.conn.executemany(
            "INSERT INTO findings (document, concept, score, model) VALUES (?, ?, ?, ?)",
            [(key, concept, score, model) for concept, score in scores.items()],
        )


def keep_likeliest(db: Database, most: int) -> None:
    db.execute(
        "DELETE FROM findings WHERE (document, concept) IN "
        "(SELECT document, concept FROM findings ORDER BY score DESC LIMIT -1 OFFSET ?)",
        [most],
    )


def queue(db: Database, limit: int) -> list[str]:
    query = f"SELECT id FROM {_STANDING} GROUP BY document ORDER BY max(score) DESC, key LIMIT ?"
    return [document for (document,) in db.execute(query, [limit])]


def count(db: Database) -> int:
    return db.execute(f"SELECT count(DISTINCT document) FROM {_STANDING}").fetchone()[0]


def of_document(db: Database, document: str) -> list[tuple[str, float]]:
    query = (
        f"SELECT concept, score FROM {_STANDING} "
        "AND document = (SELECT key FROM documents WHERE id = ?) ORDER BY score DESC, concept"
    )
    return db.execute(query, [document]).fetchall()


def likeliest(db: Database, limit: int) -> list[tuple[str, str, float]]:
    """(document, concept, score), best first."""
    query = f"SELECT id, concept, score FROM {_STANDING} ORDER BY score DESC, key LIMIT ?"
    return db.execute(query, [limit]).fetchall()


def to_prioritise(db: Database, limit: int) -> list[str]:
    """Open documents: the best of the last round for a quarter, and the rest at random.

    Taking the oldest instead would fill the sample with what earlier rounds passed over.
    """
    best = db.execute(
        "SELECT id FROM priorities CROSS JOIN documents ON key = document WHERE NOT done "
        "ORDER BY worth DESC LIMIT ?",
        [limit // 4],
    ).fetchall()
    drawn = db.execute(
        "SELECT id FROM documents WHERE key IN "
        "(SELECT key FROM documents WHERE done = 0 ORDER BY random() LIMIT ?)",
        [limit],
    ).fetchall()
    return list(dict.fromkeys(document for (document,) in best + drawn))[:limit]


def set_priorities(db: Database, priorities: Mapping[str, float]) -> int:
    """Replace them all, and return how many of the documents are still open."""
    db.execute("DELETE FROM priorities")
    db.conn.executemany(
        "INSERT INTO priorities (document, worth) SELECT key, ? FROM documents WHERE id = ?",
        [(value, document) for document, value in priorities.items()],
    )
    return open_priorities(db)


def open_priorities(db: Database) -> int:
    query = "SELECT count(*) FROM priorities CROSS JOIN documents ON key = document WHERE NOT done"
    return db.execute(query).fetchone()[0]


def any_open(db: Database) -> bool:
    return bool(db.execute("SELECT 1 FROM documents WHERE done = 0 LIMIT 1").fetchone())
