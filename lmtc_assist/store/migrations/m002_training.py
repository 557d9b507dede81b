"""Training jobs and model versions."""

from sqlite_utils import Database

from lmtc_assist.store.migrations import run


def migrate(db: Database) -> None:
    run(
        db,
        """CREATE TABLE jobs (
            id INTEGER PRIMARY KEY, state TEXT NOT NULL, request TEXT NOT NULL,
            revision INTEGER NOT NULL, queued TEXT NOT NULL, started TEXT, ended TEXT,
            message TEXT NOT NULL DEFAULT '', version TEXT)""",
        "CREATE INDEX jobs_state ON jobs (state)",
        # `previous` is the version that this one displaced, which a rollback returns to.
        """CREATE TABLE versions (
            name TEXT PRIMARY KEY, job INTEGER NOT NULL REFERENCES jobs(id), time TEXT NOT NULL,
            previous TEXT REFERENCES versions(name) ON DELETE SET NULL, manifest TEXT NOT NULL)""",
    )
