"""Connections and transactions."""

import json
import re
import shutil
import sqlite3
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock
from sqlite_utils import Database

from lmtc_assist.errors import StorageError, UserError
from lmtc_assist.store.read_only import ReadOnlySource, is_read_only, journal
from lmtc_assist.store.schema import MIGRATIONS, migrations

LOCK_WAIT_SECONDS = 60
_JOURNAL_BYTES = 64 * 2**20
_NEXT_TO_NO_ROOM = 2**16
_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk is full, over a quota, or failing",
    sqlite3.SQLITE_CANTOPEN: "a file in its folder could not be opened",
    sqlite3.SQLITE_READONLY: "the database is read-only",
    sqlite3.SQLITE_PERM: "permission was denied",
    sqlite3.SQLITE_BUSY: "another program keeps the database locked",
    sqlite3.SQLITE_PROTOCOL: "the database could not be locked",
    sqlite3.SQLITE_CORRUPT: "the database is damaged",
    sqlite3.SQLITE_NOTADB: "the file is not a database",
}
"""Any other error is a fault in our SQL, not in the disk."""
_BACKUP = re.compile(r"project-after-m\d+_\w+\.db(\.partial)?(-wal|-shm|-journal)?")


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


@contextmanager
def explaining(what: str, folder: Path, comfort: str = "") -> Iterator[None]:
    """Turn what the disk under `folder` did to SQLite into an error that names the cause."""
    try:
        yield
    except sqlite3.Error as error:
        if (code := _code(error)) not in _CAUSES:
            raise
        # SQLite has several other names for a full disk, by the file that it could not make.
        if code in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
            with suppress(OSError):
                if shutil.disk_usage(folder).free < _NEXT_TO_NO_ROOM:
                    code = sqlite3.SQLITE_FULL
        raise StorageError(f"{what}: {_CAUSES[code]}. {comfort}".rstrip()) from error


def copy(db: Database, path: Path) -> None:
    """As of the start of `db`'s transaction. The file appears only when it is whole."""
    partial = path.with_name(f"{path.name}.partial")
    for earlier in (path, *path.parent.glob(f"{partial.name}*")):  # A failed try's take room.
        earlier.unlink(missing_ok=True)
    try:
        partial.touch(0o600)
        with closing(sqlite3.connect(partial)) as target:
            db.conn.backup(target)
        partial.rename(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def unnamed_copy(db: Database, scratch: Path) -> Iterator[BinaryIO]:
    """As `copy`, to be read once. Where an open file can lose its name, it has none."""
    path = scratch / "copy.db"
    with path.open("x+b") as file:
        with closing(sqlite3.connect(path)) as target:
            target.execute("PRAGMA journal_mode = OFF")
            with suppress(PermissionError):
                path.unlink()
            db.conn.backup(target)
        yield file


class Store:
    """One existing database file, safe to use from many threads and processes."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        # A pool, because Streamlit runs every page view on a new thread.
        self._idle: deque[Database] = deque()
        self._disk_full = False
        self._abandoned = False
        self._file = _identity(path)
        self._journal_path = journal(path)
        self._journal: tuple[int, int] | None = None
        self._source = ReadOnlySource(path.resolve()) if is_read_only(path) else None
        try:
            self._migrate()
        except sqlite3.DatabaseError as error:
            raise UserError(f"{path} cannot be opened as a project: {error}.") from error

    @property
    def read_only(self) -> bool:
        return self._source is not None

    @property
    def replaced(self) -> bool:
        """Whether the files were moved, deleted or replaced. An open file follows them unawares."""
        if self._abandoned or (self._source and self._source.outdated):
            return True
        held = self._journal
        return _identity(self.path) != self._file or bool(
            held and held != _identity(self._journal_path)
        )

    @property
    def outdated(self) -> bool:
        """Whether opening the path again would give another database, or a writable one."""
        return self.replaced or (self.read_only and not is_read_only(self.path))

    def check_writable(self) -> None:
        self._check_in_place()
        if self.read_only:
            raise StorageError(f"{self.path.parent} is read-only, so nothing can be saved in it.")

    @contextmanager
    def read(self) -> Iterator[Database]:
        """A consistent view, which no writer blocks."""
        with self._connection("The project could not be read") as db:
            db.conn.execute("BEGIN")
            yield db
            if self.read_only:  # No lock kept a writer from changing what was read.
                self._check_in_place()

    @contextmanager
    def write(self, durable: bool = True) -> Iterator[Database]:
        """One transaction. It is on disk when the block ends, or none of it is.

        One that is not `durable` does not wait for the disk, and a power failure may undo it.
        """
        self.check_writable()
        comfort = "What was saved before is safe."
        with self._connection("The project could not be written", comfort) as db:
            db.conn.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            _begin_immediate(db.conn)
            changes = db.conn.total_changes
            yield db
            self._check_in_place()
            db.conn.execute("COMMIT")
            self._check_in_place()
            if db.conn.total_changes > changes:  # An empty transaction passes on a read-only one.
                self._disk_full = False

    def scrub(self) -> None:
        """Rewrite the database, so that nothing deleted can be read from its files."""
        with self.write() as db:
            db.execute("INSERT INTO text_search (text_search) VALUES ('optimize')")
        with self._connection("The database could not be rewritten") as db:
            # secure_delete misses the copies that SQLite left behind when it moved a row.
            db.conn.execute("VACUUM")
            busy, *_ = db.conn.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if busy:
            raise StorageError("Something, such as an export, is still reading the database.")

    def backups(self) -> list[Path]:
        """The copies made before migrations, with their journals."""
        return [path for path in self.path.parent.iterdir() if _BACKUP.fullmatch(path.name)]

    def close(self) -> None:
        self._disconnect()
        if self._source:
            self._source.close()

    def abandon(self) -> None:
        """Close for good. Once a deleted file is closed, a new one may be given its inode."""
        self._abandoned = True
        self.close()

    def _disconnect(self) -> None:
        with suppress(IndexError):
            while True:
                self._close(self._idle.pop())
        self._journal = None

    def _close(self, db: Database) -> None:
        with suppress(sqlite3.Error, OSError):
            # If the file alone was replaced, what it left in the journal would go into the new one.
            if (
                _identity(self.path) != self._file
                and _identity(self._journal_path) == self._journal
                and self._journal_path.stat().st_mtime_ns <= self.path.stat().st_ctime_ns
            ):
                db.conn.execute("PRAGMA busy_timeout = 0")
                db.conn.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        db.close()

    def _check_in_place(self) -> None:
        if self.replaced:
            raise StorageError(
                f"{self.path.parent} was moved, deleted or replaced while it was open. "
                "Open it again, or reload the page."
            )

    @contextmanager
    def _connection(self, if_failed: str, comfort: str = "") -> Iterator[Database]:
        self._check_in_place()
        with explaining(if_failed, self.path.parent, comfort):
            try:
                db = self._idle.pop()
            except IndexError:
                db = self._connect()
            try:
                yield db
            except sqlite3.OperationalError as error:
                if self._disk_full and _code(error) == sqlite3.SQLITE_READONLY:
                    error.sqlite_errorcode = sqlite3.SQLITE_IOERR  # What made it read-only.
                raise
            finally:
                db.rollback()
                # While a read-only connection is open, no other in this process can write.
                if self._disk_full or self._abandoned:
                    self._journal = None
                    db.close()
                else:
                    self._idle.append(db)

    def _connect(self) -> Database:
        if self._source:
            return _connect(self._source.uri)
        try:
            db = _connect(f"{self.path.as_uri()}?mode=rw")
            self._journal = _identity(self._journal_path)
            return db
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname not in ("SQLITE_IOERR_SHMOPEN", "SQLITE_IOERR_SHMSIZE"):
                raise
        # A full disk has no room for the journal's index, which a reader can keep in memory.
        self._disk_full = True
        return _connect(f"{self.path.as_uri()}?mode=ro&readonly_shm=1")

    def _migrate(self) -> None:
        with self._connection(f"{self.path} cannot be opened as a project") as db:
            applied = [step.name for step in migrations.applied(db)]
        if not set(applied) <= set(MIGRATIONS):
            raise UserError(
                f"{self.path.parent} was written by a newer version of lmtc-assist. "
                "Upgrade to open it; it has not been changed."
            )
        if len(applied) == len(MIGRATIONS):
            return
        if self._source:
            self._disconnect()
            self._source.copy()
            with self._connection(f"A copy of {self.path} could not be upgraded") as db:
                migrations.apply(db)
            return
        failed = f"{self.path.parent} could not be {'upgraded' if applied else 'written'}"
        comfort = "Nothing was lost. An upgrade needs room for a copy of the database."
        with (
            FileLock(self.path.with_suffix(".lock")),
            self._connection(failed, comfort if applied else "") as db,
        ):
            # Asked again, since another process may have done the work meanwhile.
            if (steps := migrations.applied(db)) and migrations.pending(db):
                copy(db, self.path.with_name(f"project-after-{steps[-1].name}.db"))
            db.enable_wal()
            migrations.apply(db)


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_dev, found.st_ino


def _connect(uri: str) -> Database:
    conn = sqlite3.connect(
        uri, LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False, uri=True
    )
    try:
        conn.execute("PRAGMA foreign_keys = ON")
        conn.execute("PRAGMA synchronous = FULL")
        conn.execute("PRAGMA secure_delete = ON")
        # Else a journal that grew behind a long export keeps its size until the app stops.
        conn.execute(f"PRAGMA journal_size_limit = {_JOURNAL_BYTES}")
    except sqlite3.Error:
        conn.close()
        raise
    return Database(conn, execute_plugins=False)


def _code(error: sqlite3.Error) -> int:
    """SQLite's primary result code. An error of Python's own has none."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _begin_immediate(conn: sqlite3.Connection) -> None:
    """Take the write lock first: a deferred transaction that reads, then writes, fails as locked.

    SQLite's own wait backs off to 100 ms between tries, and would keep missing the short gaps
    that an import leaves for curators.
    """
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    conn.execute("PRAGMA busy_timeout = 2")
    try:
        while True:
            try:
                conn.execute("BEGIN IMMEDIATE")
                return
            except sqlite3.OperationalError as error:
                if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
    finally:
        conn.execute(f"PRAGMA busy_timeout = {LOCK_WAIT_SECONDS * 1000}")


def get_setting(db: Database, key: str, default: Any = None) -> Any:
    row = db.execute("SELECT value FROM settings WHERE key = ?", [key]).fetchone()
    return default if row is None else json.loads(row[0])


def set_setting(db: Database, key: str, value: object) -> None:
    db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", [key, to_json(value)])
