"""The learned phrases that a lead has blocked for a concept."""

from sqlite_utils import Database

from lmtc_assist.store.migrations import run


def migrate(db: Database) -> None:
    run(
        db,
        """CREATE TABLE blocked_phrases (
            concept TEXT NOT NULL, words TEXT NOT NULL,
            PRIMARY KEY (concept, words)) WITHOUT ROWID""",
    )
