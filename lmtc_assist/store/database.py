"""Connections and transactions."""

import json
import sqlite3
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock
from sqlite_utils import Database

from lmtc_assist.errors import StorageError, UserError
from lmtc_assist.store.schema import MIGRATIONS, migrations

_LOCK_WAIT_SECONDS = 60


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


class Store:
    """One database file, safe to use from many threads and processes."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # A pool, because Streamlit runs every page view on a new thread.
        self._idle: deque[Database] = deque()
        try:
            self._migrate()
        except sqlite3.DatabaseError as error:
            raise UserError(f"{path} cannot be opened as a project: {error}.") from error

    @contextmanager
    def read(self) -> Iterator[Database]:
        """A consistent view, which no writer blocks."""
        with self._connection() as db:
            db.conn.execute("BEGIN")
            yield db

    @contextmanager
    def write(self, durable: bool = True) -> Iterator[Database]:
        """One transaction. It is on disk when the block ends, or none of it is.

        One that is not `durable` does not wait for the disk, and a power failure may undo it.
        """
        with self._connection() as db:
            try:
                db.conn.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                _begin_immediate(db.conn)
                yield db
                db.conn.execute("COMMIT")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_ERROR:
                    raise  # A fault in our SQL, not in the disk.
                raise StorageError(
                    f"The project could not be written: {error}. What was saved before is safe."
                ) from error

    def scrub(self) -> None:
        """Rewrite the database, so that nothing deleted can be read from its files."""
        with self.write() as db:
            db.execute("INSERT INTO text_search (text_search) VALUES ('optimize')")
        with self._connection() as db:
            try:
                # secure_delete misses the copies that SQLite left behind when it moved a row.
                db.conn.execute("VACUUM")
                busy, *_ = db.conn.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            except sqlite3.OperationalError as error:
                raise StorageError(f"The database could not be rewritten: {error}.") from error
        if busy:
            raise StorageError("Something, such as an export, is still reading the database.")

    def backups(self) -> list[Path]:
        """The copies made before migrations, with their journals."""
        return list(self.path.parent.glob("project-after-*.db*"))

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    @contextmanager
    def _connection(self) -> Iterator[Database]:
        try:
            db = self._idle.pop()
        except IndexError:
            conn = sqlite3.connect(
                self.path, _LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False
            )
            conn.execute("PRAGMA foreign_keys = ON")
            conn.execute("PRAGMA synchronous = FULL")
            conn.execute("PRAGMA secure_delete = ON")
            db = Database(conn, execute_plugins=False)
        try:
            yield db
        finally:
            db.rollback()
            self._idle.append(db)

    def _migrate(self) -> None:
        with self._connection() as db:
            applied = [step.name for step in migrations.applied(db)]
            if not set(applied) <= set(MIGRATIONS):
                raise UserError(
                    f"{self.path.parent} was written by a newer version of lmtc-assist. "
                    "Upgrade to open it; it has not been changed."
                )
            if len(applied) == len(MIGRATIONS):
                return
            with FileLock(self.path.with_suffix(".lock")):
                if applied and migrations.pending(db):
                    backup = self.path.with_name(f"project-after-{applied[-1]}.db")
                    with closing(sqlite3.connect(backup)) as copy:
                        db.conn.backup(copy)
                db.enable_wal()
                migrations.apply(db)


def _begin_immediate(conn: sqlite3.Connection) -> None:
    """Take the write lock first: a deferred transaction that reads, then writes, fails as locked.

    SQLite's own wait backs off to 100 ms between tries, and would keep missing the short gaps
    that an import leaves for curators.
    """
    deadline = time.monotonic() + _LOCK_WAIT_SECONDS
    conn.execute("PRAGMA busy_timeout = 2")
    try:
        while True:
            try:
                conn.execute("BEGIN IMMEDIATE")
                return
            except sqlite3.OperationalError as error:
                busy = error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY
                if not busy or time.monotonic() > deadline:
                    raise
    finally:
        conn.execute(f"PRAGMA busy_timeout = {_LOCK_WAIT_SECONDS * 1000}")


def get_setting(db: Database, key: str, default: Any = None) -> Any:
    row = db.execute("SELECT value FROM settings WHERE key = ?", [key]).fetchone()
    return default if row is None else json.loads(row[0])


def set_setting(db: Database, key: str, value: object) -> None:
    db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", [key, to_json(value)])
