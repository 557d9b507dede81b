"""Where an export goes, and the format that a file's name stands for."""

import gzip
import lzma
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from lmtc_assist.errors import UserError, needing_room
from lmtc_assist.formats import EXPORT_FORMATS
from lmtc_assist.jobs.folder import flush, publish

Target = BinaryIO | str | Path
"""An open stream, which is left open, or a path."""

_COMPRESSORS: dict[str, Any] = {".gz": gzip.open, ".xz": lzma.open}
_FOLDER = "annif-folder"


def format_of(target: Target) -> str:
    suffixes = Path(target).suffixes[-2:] if isinstance(target, str | Path) else []
    named = (suffix.lower().lstrip(".") for suffix in reversed(suffixes))
    return next((name for name in named if name in EXPORT_FORMATS), "jsonl")


@contextmanager
def opened(target: Target, format: str) -> Iterator[BinaryIO]:
    advice = "Free some space."
    if format in ("csv", "xlsx"):
        advice = "A table needs room in the system's temporary folder too."
    with needing_room("The export", advice):
        if isinstance(target, str | Path):
            with _replacing(Path(target), format) as stream:
                yield stream
        else:
            yield target
            target.flush()  # Else a short export is reported as written before the disk has it.


@contextmanager
def _replacing(path: Path, format: str) -> Iterator[BinaryIO]:
    """A path is published by rename, so a failed export leaves the previous one whole."""
    is_folder = format == _FOLDER and path.suffix.lower() != ".zip"
    if not path.parent.is_dir():
        raise UserError(f"There is no folder {path.parent}.")
    if is_folder and path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise UserError(f"{path} already exists. Name a new or empty folder, or a .zip file.")
    if not is_folder and path.exists() and not path.is_file():
        with path.open("wb") as stream:  # A pipe or device must not be renamed over.
            yield stream
        return
    compress = _COMPRESSORS.get(path.suffix, open)
    if compress is not open and format in ("xlsx", _FOLDER):
        raise UserError(f"The {format} format is compressed already. Leave {path.suffix} out.")
    with TemporaryDirectory(dir=path.resolve().parent, prefix=".export-") as scratch:
        written = Path(scratch) / path.resolve().name
        with compress(written, "wb") as stream:
            yield stream
        if is_folder:
            with zipfile.ZipFile(written) as archive:
                (written := Path(scratch) / f"{written.name}-files").mkdir()
                archive.extractall(written)
        flush(written)
        publish(written, path.resolve())
