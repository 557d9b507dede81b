"""The marks that derive from each document's events."""

from sqlite_utils import Database

from lmtc_assist.store.migrations import run


def migrate(db: Database) -> None:
    run(
        db,
        """CREATE TABLE marks (
            key INTEGER PRIMARY KEY REFERENCES documents(key) ON DELETE CASCADE,
            marks TEXT NOT NULL, wrong_marks TEXT NOT NULL)""",
    )
