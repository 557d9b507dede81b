"""Read a database whose file or folder cannot be written, and change nothing there."""

import os
import shutil
from pathlib import Path

from lmtc_assist.errors import StorageError, needing_room
from lmtc_assist.scratch import ScratchFolder


def is_read_only(path: Path) -> bool:
    return not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK))


def journal(path: Path) -> Path:
    return Path(f"{path.resolve() if path.is_symlink() else path}-wal")


def file_state(path: Path) -> tuple[tuple[int, int, int], ...]:
    """The time, size and inode of a database and of its journal, if that holds anything."""
    found = []
    for file in (path, journal(path)):
        try:
            state = file.stat()
        except OSError:
            continue
        if state.st_size:
            found.append((state.st_mtime_ns, state.st_size, state.st_ino))
    return tuple(found)


class ReadOnlySource:
    """SQLite reads through an index beside the journal, which it cannot make here."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._state = file_state(path)
        self._copy: ScratchFolder | None = None
        journalled = len(self._state) > 1
        self._live = journalled and path.with_name(f"{path.name}-shm").exists()
        self.uri = f"{path.as_uri()}?mode=ro{'' if journalled else '&immutable=1'}"
        if journalled and not self._live:
            self.copy()

    @property
    def outdated(self) -> bool:
        """Whether someone who can write has done so, unseen by SQLite."""
        return not self._live and file_state(self._path) != self._state

    def copy(self) -> None:
        """From now on read a private copy, which can be migrated."""
        if self._copy:
            return
        self._state, self._live = file_state(self._path), False
        advice = "It needs room in the system's temporary folder."
        with needing_room(f"A copy of the read-only {self._path}", advice):
            self._copy = ScratchFolder()
            for file in filter(Path.exists, (self._path, journal(self._path))):
                shutil.copyfile(file, self._copy.path / file.name)
        if self.outdated:
            raise StorageError(f"{self._path} changed while it was read. Try again.")
        self.uri = f"{(self._copy.path / self._path.name).as_uri()}?mode=rw"

    def close(self) -> None:
        if self._copy:
            self._copy.remove()
