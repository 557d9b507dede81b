"""The review queue, and the claims that keep two curators off one document."""

import time
from dataclasses import dataclass

from sqlite_utils import Database

from lmtc_assist.store.review.decisions import APART, DISPUTED, person

LEASE_SECONDS = 30 * 60
"""How long a document stays a curator's after they last touched it."""
_RENEW_AFTER_SECONDS = 60

_KEY = "(SELECT key FROM documents WHERE id = :document)"
_WAITING = f"done = 0 AND hold IS NULL AND stage != '{DISPUTED}'"
# A double review has two seats, and a curator who has finished keeps theirs.
_FREE = f"""{_WAITING} AND CASE stage WHEN '{APART}'
    THEN NOT EXISTS (SELECT 1 FROM json_each(excluded) WHERE value = :person)
        AND (SELECT count(*) FROM json_each(reviews)) + ({{rivals}}) < 2
    ELSE ({{rivals}}) = 0 END""".format(
    rivals="SELECT count(*) FROM claims WHERE claims.document = documents.key "
    "AND person != :person AND until > :now"
)
_OWN = (
    "SELECT id FROM claims CROSS JOIN documents ON key = document "
    f"WHERE person = :person AND until > :now AND {_FREE}"
)
_INFORMATIVE = (
    "SELECT id FROM priorities CROSS JOIN documents ON key = document "
    f"WHERE queue = 0 AND {_FREE} ORDER BY worth DESC, document LIMIT :limit"
)
_ADDED = f"SELECT id FROM documents WHERE {_FREE} ORDER BY queue, key LIMIT :limit"


@dataclass(frozen=True, slots=True)
class Claim:
    until: float
    """When it lapses, in seconds since the epoch. 0 for a curator who only looked, or has left."""
    seen: int | None
    """How many of the document's events the curator has been shown."""

    @property
    def fresh(self) -> bool:
        return self.until > time.time() + LEASE_SECONDS - _RENEW_AFTER_SECONDS


def waiting(db: Database, limit: int) -> list[str]:
    """The documents that need a curator: in the order added, with skipped ones last."""
    query = f"SELECT id FROM documents WHERE {_WAITING} ORDER BY queue, key LIMIT ?"
    return [document for (document,) in db.execute(query, [limit])]


def upcoming(db: Database, curator: str, limit: int, informative: bool) -> list[str]:
    """The documents that are free for a curator, beginning with the one that they have claimed."""
    values = {"person": person(curator), "now": time.time(), "limit": limit}
    queries = (_OWN, _INFORMATIVE, _ADDED) if informative else (_OWN, _ADDED)
    found = (document for query in queries for (document,) in db.conn.execute(query, values))
    return list(dict.fromkeys(found))[:limit]


def is_free(db: Database, document: str, curator: str) -> bool:
    values = {"document": document, "person": person(curator), "now": time.time()}
    query = f"SELECT 1 FROM documents WHERE id = :document AND {_FREE}"
    return bool(db.conn.execute(query, values).fetchone())


def claim_of(db: Database, document: str, curator: str) -> Claim:
    query = f"SELECT until, seen FROM claims WHERE document = {_KEY} AND person = :person"
    row = db.conn.execute(query, {"document": document, "person": person(curator)}).fetchone()
    return Claim(*row) if row else Claim(0, None)


def holders(db: Database, document: str) -> list[str]:
    query = f"SELECT curator FROM claims WHERE document = {_KEY} AND until > :now ORDER BY until"
    rows = db.conn.execute(query, {"document": document, "now": time.time()})
    return [curator for (curator,) in rows]


def at_work(db: Database) -> dict[str, str]:
    """The document that each curator has claimed."""
    query = "SELECT curator, id FROM claims CROSS JOIN documents ON key = document WHERE until > ?"
    return dict(sorted(db.execute(query, [time.time()])))


def claim(db: Database, document: str, curator: str) -> None:
    """Take or renew a claim. A curator has one at a time."""
    release(db, curator)
    _set(db, document, curator, "until", time.time() + LEASE_SECONDS)


def release(db: Database, curator: str, document: str | None = None) -> None:
    """End a curator's claim: on this document only, if one is given."""
    db.conn.execute(
        "UPDATE claims SET until = 0 WHERE person = :person AND until > 0 "
        f"AND (:document IS NULL OR document = {_KEY})",
        {"person": person(curator), "document": document},
    )


def mark_seen(db: Database, document: str, curator: str, events: int) -> None:
    _set(db, document, curator, "seen", events)


def _set(db: Database, document: str, curator: str, column: str, value: float) -> None:
    db.conn.execute(
        f"INSERT INTO claims (document, person, curator, {column}) "
        f"VALUES ({_KEY}, :person, :curator, :value) "
        f"ON CONFLICT DO UPDATE SET curator = :curator, {column} = :value",
        {"document": document, "person": person(curator), "curator": curator, "value": value},
    )
