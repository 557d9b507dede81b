"""The checksums of a model version's files, and how a folder differs from what was saved."""

import hashlib
from collections.abc import Collection, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from lmtc_assist.errors import UserError
from lmtc_assist.jobs.folder import read_json
from lmtc_assist.suggest.version import MANIFEST, SCORES

Stamp = tuple[int, int, int, int]
"""What changes whenever a file is written or replaced."""


def stamps(folder: Path) -> dict[str, Stamp]:
    """By relative path. Hidden files are passed over: a file manager leaves them in any folder."""
    files = (p for p in sorted(folder.rglob("*")) if p.is_file() and not p.name.startswith("."))
    found = {path.relative_to(folder).as_posix(): path.stat() for path in files}
    return {name: (s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in found.items()}


def compute(folder: Path) -> dict[str, str]:
    """The SHA-256 of each file. One is read again only if it has changed."""
    return {name: _sha256(folder / name, stamp) for name, stamp in stamps(folder).items()}


def damage(
    folder: Path, manifest: Mapping[str, Any], checksums: Mapping[str, str] | None
) -> str | None:
    """Why a version cannot be trusted. Without `checksums`, only its manifest can tell."""
    try:
        cause = _difference(folder, manifest, checksums)
    except OSError as error:
        cause = f"a file cannot be read: {error.strerror}"
    return cause and f"The model {folder.name} could not be loaded ({cause})."


def verify(folder: Path) -> None:
    """For a worker, which has no database: raise UserError if the folder belies its manifest."""
    manifest = read_json(folder / MANIFEST)
    if fault := damage(folder, manifest, manifest.get("files")):
        raise UserError(fault)


def _difference(
    folder: Path, manifest: Mapping[str, Any], checksums: Mapping[str, str] | None
) -> str | None:
    if not folder.is_dir():
        return "its folder is missing"
    if not manifest or read_json(folder / MANIFEST) != manifest:
        return f"{MANIFEST} is missing or has changed"
    parts = [p.name for p in folder.iterdir() if p.is_dir() and not p.name.startswith(".")]
    if cause := _unmatched(manifest["parts"], parts, "the part "):
        return cause
    if checksums is None:
        always = [SCORES, *(f"{part}/part.json" for part in parts)]
        return _unmatched(always, stamps(folder).keys() & always)
    found = compute(folder)
    # A manifest cannot hold its own checksum.
    expected = {MANIFEST: found[MANIFEST], **checksums}
    changed = (f"{name} has changed" for name in expected if found[name] != expected[name])
    return _unmatched(expected, found) or next(changed, None)


def _unmatched(expected: Collection[str], found: Collection[str], kind: str = "") -> str | None:
    if missing := set(expected) - set(found):
        return f"{kind}{min(missing)} is missing"
    if extra := set(found) - set(expected):
        return f"{kind}{min(extra)} does not belong to it"
    return None


@lru_cache(maxsize=4096)
def _sha256(path: Path, _stamp: Stamp) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
