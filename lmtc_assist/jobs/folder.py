"""A job's folder: all that the app and a worker, perhaps on two machines, know of each other."""

import json
import os
import shutil
import uuid
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from lmtc_assist.errors import UserError, is_disk_full
from lmtc_assist.jobs import failures

_NO_MEMORY = ("out of memory", "can't allocate memory", "cannot allocate memory", "bad_alloc")


@dataclass(frozen=True)
class Order:
    """What a worker is to do."""

    recipe: str
    settings: dict[str, dict[str, Any]]
    """By part."""
    device: str = "auto"
    seed: int = 0
    only: str | None = None
    """The one model to train. The other is kept from the starting version."""
    task: str | None = None
    """The root of the task to adapt. None for a training."""
    checkpoint_seconds: float = 60
    full: bool = False
    """Whether to train every part anew, even if an update of the active version would do."""


@dataclass(frozen=True)
class Outcome:
    state: Literal["done", "failed", "cancelled"]
    message: str = ""

    @classmethod
    def of(cls, error: BaseException) -> "Outcome":
        """A failure in the user's words. A stray error's own message might quote a document."""
        if isinstance(error, UserError):
            return cls("failed", str(error))
        if isinstance(error, MemoryError) or any(s in str(error).lower() for s in _NO_MEMORY):
            advice = "Close other programs, or choose a smaller recipe."
            return cls("failed", f"Training ran out of memory. {advice}")
        if is_disk_full(error):
            return DISK_FULL
        if isinstance(error, OSError) and error.strerror:
            return cls("failed", f"{error.filename or 'A file'}: {error.strerror}.")
        return cls("failed", f"Training failed with {failures.summary(error)}; see worker.log.")


CANCELLED = Outcome("cancelled", "Cancelled.")
DISK_FULL = Outcome("failed", "The disk is full. Free some space, then resume.")


class JobFolder:
    """`PROJECT/jobs/N`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.versions = path.parent.parent / "models"
        self.cache = path.parent.parent / "cache"
        self.snapshot = path / "snapshot"
        self.texts = self.snapshot / "texts.jsonl"
        self.checkpoints = path / "checkpoints"
        self.model = path / "model"
        self.progress = path / "progress.json"
        self.expected = path / "expected.json"
        self.launched = path / "launched.json"
        self.cancel = path / "cancel"
        self.no_room = path / "no-room"
        self.log = path / "worker.log"
        self._order = path / "order.json"
        self._outcome = path / "outcome.json"

    def begin(self, order: Order) -> None:
        """Make ready for a first or a further attempt."""
        self.path.mkdir(parents=True, exist_ok=True)
        for stale in (self._outcome, self.cancel, self.launched, self.no_room):
            stale.unlink(missing_ok=True)
        write_json(self._order, asdict(order))

    def order(self) -> Order:
        if not (record := read_json(self._order)):
            raise UserError(f"{self.path} is not a job's folder, or this machine cannot read it.")
        return Order(**record)

    def outcome(self) -> Outcome | None:
        return Outcome(**record) if (record := read_json(self._outcome)) else None

    def end(self, outcome: Outcome) -> None:
        """The first outcome stands: when one process fails, the others only lose contact."""
        self.texts.unlink(missing_ok=True)  # First, since on a full disk that makes room.
        try:
            if not self._outcome.exists():
                write_json(self._outcome, asdict(outcome))
        except OSError as error:
            if not is_disk_full(error):
                raise
            self.no_room.touch()  # An empty file still fits.

    def forget(self) -> None:
        """Remove what only a resumption needs."""
        for folder in (self.snapshot, self.checkpoints, self.model):
            shutil.rmtree(folder, ignore_errors=True)


def read_json(path: Path) -> dict[str, Any]:
    """Empty if the file is absent, or was cut short by a power failure."""
    with suppress(OSError, ValueError):
        return json.loads(path.read_text(encoding="utf-8"))
    return {}


def write_json(path: Path, record: object) -> None:
    """By rename, so that a reader never sees half."""
    partial = path.with_name(f"{path.name}.{uuid.uuid4().hex}.partial")
    try:
        partial.write_text(json.dumps(record), encoding="utf-8")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def flush(path: Path) -> None:
    """Put a file, or all of a folder's, on the disk."""
    for member in filter(Path.is_file, (path, *path.rglob("*"))):
        with member.open("r+b") as file:
            os.fsync(file.fileno())


def publish(made: Path, path: Path) -> None:
    """Move a flushed file or folder into place, so that a power failure cannot undo the move."""
    made.replace(path)
    with suppress(OSError):  # Windows and some network disks cannot flush a folder.
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def link_tree(source: Path, target: Path) -> None:
    """Copy a part of a version. Versions never change, so they can share a file."""
    shutil.copytree(source, target, copy_function=_link, dirs_exist_ok=True)


def _link(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)
