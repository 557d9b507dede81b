"""Find a person's claims and finished reviews whichever way their name is spelled."""

import json
from unicodedata import normalize

from sqlite_utils import Database

from lmtc_assist.store.migrations import run


def migrate(db: Database) -> None:
    db.conn.create_function("person", 1, _person)
    db.conn.create_function("people", 1, lambda own: json.dumps([*map(_person, json.loads(own))]))
    run(
        db,
        # Derives from `events`: the people who cannot give a double review's second review.
        "ALTER TABLE documents ADD COLUMN excluded TEXT NOT NULL DEFAULT '[]'",
        "UPDATE documents SET excluded = people(reviews) WHERE stage != ''",
        "ALTER TABLE claims RENAME TO claims_by_spelling",
        """CREATE TABLE claims (
            document INTEGER NOT NULL REFERENCES documents(key) ON DELETE CASCADE,
            person TEXT NOT NULL, curator TEXT NOT NULL,
            until REAL NOT NULL DEFAULT 0, seen INTEGER,
            PRIMARY KEY (document, person)) WITHOUT ROWID""",
        "INSERT INTO claims SELECT document, person(curator), curator, max(until), seen "
        "FROM claims_by_spelling GROUP BY 1, 2",
        "DROP TABLE claims_by_spelling",
        "CREATE INDEX claims_until ON claims (until)",
    )


def _person(name: str) -> str:
    return " ".join(normalize("NFKC", normalize("NFKC", name).casefold()).split())
