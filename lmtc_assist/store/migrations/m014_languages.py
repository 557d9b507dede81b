"""The language that each text was analysed in. Opening a project fills it."""

from sqlite_utils import Database

from lmtc_assist.store.migrations import run


def migrate(db: Database) -> None:
    run(db, "ALTER TABLE documents ADD COLUMN language TEXT NOT NULL DEFAULT ''")
