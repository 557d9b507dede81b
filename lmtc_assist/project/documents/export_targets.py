"""Where an export goes: never among a project's files, nor unasked over anything but an export."""

import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO

from lmtc_assist.errors import UserError, needing_room
from lmtc_assist.formats.documents.writing import check_format
from lmtc_assist.jobs.folder import flush, publish
from lmtc_assist.project import own_files, privacy
from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.documents import earlier_exports
from lmtc_assist.project.documents.earlier_exports import Kind
from lmtc_assist.project.documents.file_names import COMPRESSORS, format_for
from lmtc_assist.scratch import ScratchFolder, named_when_whole, private_mode

Target = BinaryIO | str | Path
"""An open stream, which is left open, or a path."""


class WouldOverwriteError(UserError):
    """A file that is replaced only after a yes."""

    def __init__(self, path: Path, reason: str) -> None:
        self.objection = f"{path} exists, and {reason}."
        super().__init__(f"{self.objection} Choose another name, or pass overwrite=True.")


def check_place(path: Path) -> None:
    own_files.refuse_own(path)
    if not path.parent.is_dir():
        raise UserError(f"There is no folder {path.parent}.")


def format_of(target: Target, stated: str | None, choices: Sequence[str]) -> str:
    """The format to write, if the target can take it."""
    if stated:
        check_format(stated, tuple(choices))
    if not isinstance(target, str | Path):
        return stated or choices[0]
    check_place(Path(target))
    return format_for(Path(target), stated, choices)


@contextmanager
def opened(
    target: Target, format: str, data: ProjectData, kind: Kind, overwrite: bool
) -> Iterator[BinaryIO]:
    """`format` is what `format_of` gave for this target."""
    advice = "Free some space."
    if format in ("csv", "xlsx"):
        advice = "A table needs room in the system's temporary folder too."
    with needing_room("The export", advice):
        if not isinstance(target, str | Path):
            yield target
            target.flush()  # Else a short export is reported as written before the disk has it.
            return
        path = Path(target)
        if format == "annif-folder" and path.suffix.lower() != ".zip":
            writing = _folder(path)
        elif path.exists() and not path.is_file():
            writing = _device(path)
        else:
            if path.exists() and not overwrite:
                with data.store.read() as db:
                    if reason := earlier_exports.objection(db, path, kind, format):
                        raise WouldOverwriteError(path, reason)
            writing = _file(path, kind)
        with writing as stream:
            yield stream


@contextmanager
def _device(path: Path) -> Iterator[BinaryIO]:
    """A pipe or device must not be renamed over."""
    with path.open("wb") as stream:
        yield stream


@contextmanager
def _file(path: Path, kind: Kind) -> Iterator[BinaryIO]:
    """Published by rename, so a failed export leaves the previous one whole."""
    compress, path = COMPRESSORS.get(path.suffix.lower()), path.resolve()
    with ScratchFolder(path.parent) as scratch:
        written = scratch / path.name
        with (
            named_when_whole(written) as file,
            compress(file, "wb") if compress else nullcontext(file) as stream,
        ):
            yield stream
        with suppress(OSError):  # Some network disks let nobody set a file's time.
            earlier_exports.mark(written, kind)
        # A marked export began private, so whoever else may read it was let in on purpose.
        if path.exists() and earlier_exports.is_marked(path, kind):
            privacy.copy_permissions(path, written)
        publish(written, path)


@contextmanager
def _folder(path: Path) -> Iterator[BinaryIO]:
    """Takes a zip, and publishes what it holds."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise UserError(f"{path} already exists. Name a new or empty folder, or a .zip file.")
    with ScratchFolder(path.resolve().parent) as scratch:
        (unpacked := scratch / "files").mkdir(private_mode())
        with named_when_whole(scratch / "files.zip") as stream:
            yield stream
            with zipfile.ZipFile(stream) as archive:
                archive.extractall(unpacked)
        flush(unpacked)
        if path.exists():
            path.resolve().rmdir()  # Windows cannot rename over a folder, even an empty one.
        publish(unpacked, path.resolve())
