"""Claims, holds, double review and machine-assigned labels."""

from sqlite_utils import Database

from lmtc_assist.store.migrations import run


def migrate(db: Database) -> None:
    run(
        db,
        # These five derive from `events` too. `reviews` has the labels of each curator who has
        # finished their part of a double review.
        "ALTER TABLE documents ADD COLUMN principal TEXT",
        "ALTER TABLE documents ADD COLUMN machine TEXT NOT NULL DEFAULT '[]'",
        "ALTER TABLE documents ADD COLUMN hold TEXT",
        "ALTER TABLE documents ADD COLUMN stage TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE documents ADD COLUMN reviews TEXT NOT NULL DEFAULT '{}'",
        "CREATE INDEX documents_machine ON documents (key) WHERE machine != '[]'",
        "CREATE INDEX documents_held ON documents (key) WHERE hold IS NOT NULL",
        "CREATE INDEX documents_stage ON documents (stage) WHERE stage != ''",
        """CREATE TABLE claims (
            document INTEGER NOT NULL REFERENCES documents(key) ON DELETE CASCADE,
            curator TEXT NOT NULL, until REAL NOT NULL DEFAULT 0, seen INTEGER,
            PRIMARY KEY (document, curator)) WITHOUT ROWID""",
        "CREATE INDEX claims_until ON claims (until)",
        """CREATE TABLE priorities (
            document INTEGER PRIMARY KEY REFERENCES documents(key) ON DELETE CASCADE,
            worth REAL NOT NULL)""",
        "CREATE INDEX priorities_worth ON priorities (worth DESC)",
        """CREATE TABLE findings (
            document INTEGER REFERENCES documents(key) ON DELETE CASCADE,
            concept TEXT, score REAL, model TEXT, PRIMARY KEY (document, concept))""",
        # SQLite uses this only for a query that repeats the condition.
        "CREATE INDEX events_kind ON events (kind, seq) WHERE kind != 'import'",
    )
