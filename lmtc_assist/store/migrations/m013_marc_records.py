"""The MARC records that documents came as."""

from sqlite_utils import Database

from lmtc_assist.store.migrations import run


def migrate(db: Database) -> None:
    run(
        db,
        """CREATE TABLE marc_records (
            key INTEGER PRIMARY KEY REFERENCES documents(key) ON DELETE CASCADE,
            vocabulary TEXT NOT NULL, concepts TEXT NOT NULL, data BLOB NOT NULL)""",
    )
