"""Private temporary files and folders, which a kill does not leave behind."""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock

PREFIX = ".lmtc-scratch-"

_CONTENT, _LOCK = "content", "lock"
_REMOVER = "import shutil, sys; sys.stdin.read(); shutil.rmtree(sys.argv[1], ignore_errors=True)"
_OPEN_FILES = Path("/proc/self/fd")


def private_mode() -> int:
    """The mode of a new folder for its owner alone, or on Windows for whoever may read its parent.

    There 0o700 gives an owner-only access list, which a file keeps when it is moved out.
    """
    return 0o777 if sys.platform == "win32" else 0o700


class ScratchFolder:
    """A temporary folder in `parent`, or else in the system's.

    If this process is killed, a small one that waits for its end removes the folder. If both are,
    as in a power failure, the next scratch folder in the same place does.
    """

    def __init__(self, parent: Path | None = None) -> None:
        sweep(parent)
        outer = Path(parent or tempfile.gettempdir(), PREFIX + secrets.token_hex(8)).absolute()
        outer.mkdir(private_mode())
        self.path = outer / _CONTENT
        lock = FileLock(outer / _LOCK, thread_local=False)
        remover = subprocess.Popen(
            [sys.executable, "-ISBc", _REMOVER, outer],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Out of reach of a signal to this process's group.
        )
        self.remove = weakref.finalize(self, _remove, outer, lock, remover)
        lock.acquire()
        self.path.mkdir(private_mode())

    def __enter__(self) -> Path:
        return self.path

    def __exit__(self, *_: object) -> None:
        self.remove()


def _remove(outer: Path, lock: FileLock, remover: subprocess.Popen[bytes]) -> None:
    shutil.rmtree(outer / _CONTENT, ignore_errors=True)
    lock.release()
    shutil.rmtree(outer, ignore_errors=True)
    remover.kill()
    remover.communicate()


def sweep(parent: Path | None = None) -> None:
    """Remove the scratch folders that no process holds."""
    for outer in Path(parent or tempfile.gettempdir()).glob(f"{PREFIX}*"):
        # Until its content exists, a folder's maker may not have the lock yet.
        with suppress(OSError):
            if not outer.is_symlink() and (outer / _CONTENT).exists():
                FileLock(outer / _LOCK).acquire(blocking=False).lock.release()
                shutil.rmtree(outer)


@contextmanager
def named_when_whole(path: Path) -> Iterator[BinaryIO]:
    """Write a new private file in a scratch folder. On Linux it has no name until it is whole."""
    try:
        descriptor, named = os.open(path.parent, os.O_TMPFILE | os.O_RDWR, 0o600), False
    except (AttributeError, OSError):  # Not Linux, or a file system without unnamed files.
        path.touch(0o600, exist_ok=False)
        descriptor, named = -1, True
    with path.open("r+b") if named else os.fdopen(descriptor, "r+b") as stream:
        yield stream
        stream.flush()
        os.fsync(stream.fileno())
        if not named:
            # Only when given a folder's descriptor does Python follow the link in /proc.
            folder = os.open(_OPEN_FILES, os.O_RDONLY)
            try:
                os.link(str(descriptor), path, src_dir_fd=folder)
            finally:
                os.close(folder)
