"""Keep what takes seconds to work out from a taxonomy, so that the next process starts at once."""

import hashlib
import json
import shutil
import sys
import uuid
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

INDEXES = "indexes"
"""The folder in a project's cache."""

Tables = dict[str, Any]
"""Arrays, CSR matrices and JSON values, by name."""

_CONTENTS = "contents.json"
_CSR = ("data", "indices", "indptr")
_MOST_RELEASES = 2
"""A job may still be at work on the one before."""
_DAMAGE = (OSError, ValueError, KeyError, TypeError, EOFError)


@dataclass(frozen=True)
class Cache:
    """Of one state of a taxonomy. With no `folder` it keeps nothing."""

    folder: Path | None = None
    digest: str = ""
    """Of the taxonomy's concepts."""

    def tables(self, name: str, build: Callable[[], Tables]) -> Tables:
        """What `build` gave before, memory-mapped. A cache that fails only costs time."""
        if self.folder is None:
            return build()
        place = self.folder / INDEXES / self.key / short_hash(name)
        with suppress(*_DAMAGE):
            return _read(place)
        built = build()
        with suppress(OSError):
            _write(place, built)
            _remove_old(self.folder / INDEXES)
        return built

    @property
    def key(self) -> str:
        """It changes with the taxonomy and with the program, so nothing stale is ever read."""
        return short_hash(f"{self.digest} {_program()}")


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:24]


@cache
def _program() -> str:
    """A hash of all that decides how names and texts are read."""
    digest = hashlib.sha256(f"{sys.version} {version('PyStemmer')}".encode())
    for package in ("suggest", "systems", "taxonomy", "text"):
        for path in sorted((Path(__file__).parent / package).rglob("*.*")):
            if path.suffix in (".py", ".toml", ".tsv"):
                digest.update(path.read_bytes())
    return digest.hexdigest()


def _arrays(tables: Tables) -> Iterator[tuple[str, NDArray]]:
    for name, value in tables.items():
        if isinstance(value, sparse.csr_array):
            yield from ((f"{name}.{part}", getattr(value, part)) for part in _CSR)
        elif isinstance(value, np.ndarray):
            yield name, value
        else:
            yield name, np.frombuffer(json.dumps(value).encode(), np.uint8)


def _kind(value: object) -> str | tuple[int, ...]:
    if isinstance(value, sparse.csr_array):
        return value.shape
    return "array" if isinstance(value, np.ndarray) else "json"


def _checksum(array: NDArray) -> int:
    return zlib.crc32(np.ascontiguousarray(array).data, zlib.crc32(repr(array.shape).encode()))


def _write(place: Path, tables: Tables) -> None:
    partial = place.with_name(f"{uuid.uuid4().hex}.partial")
    # Not with `parents`, which would bring back the folder of a project that was just removed.
    for folder in (*reversed(partial.parents[:3]), partial):
        folder.mkdir(exist_ok=True)
    try:
        checksums = {}
        for name, array in _arrays(tables):
            np.save(partial / f"{name}.npy", array, allow_pickle=False)
            checksums[name] = _checksum(array)
        kinds = {name: _kind(value) for name, value in tables.items()}
        (partial / _CONTENTS).write_text(json.dumps([kinds, checksums]), encoding="utf-8")
        shutil.rmtree(place, ignore_errors=True)
        partial.rename(place)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _read(place: Path) -> Tables:
    kinds, checksums = json.loads((place / _CONTENTS).read_bytes())
    arrays = {name: _mapped(place / f"{name}.npy", own) for name, own in checksums.items()}
    return {name: _value(name, kind, arrays) for name, kind in kinds.items()}


def _mapped(path: Path, checksum: int) -> NDArray:
    # Windows could not delete a project while one of its files is mapped.
    array = np.asarray(np.load(path, mmap_mode=None if sys.platform == "win32" else "c"))
    if _checksum(array) != checksum:  # The compiled loops check no index.
        raise ValueError("wrong checksum")
    return array


def _value(name: str, kind: str | list[int], arrays: Mapping[str, NDArray]) -> Any:
    if kind == "array":
        return arrays[name]
    if kind == "json":
        return json.loads(arrays[name].tobytes())
    return sparse.csr_array(tuple(arrays[f"{name}.{part}"] for part in _CSR), shape=tuple(kind))


def _remove_old(indexes: Path) -> None:
    for folder in sorted(indexes.iterdir(), key=lambda own: -own.stat().st_mtime)[_MOST_RELEASES:]:
        shutil.rmtree(folder, ignore_errors=True)
