"""Find the files that hold documents."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Source:
    path: Path
    name: str


def find_sources(path: Path) -> Iterator[Source]:
    yield Source(path, path.name)
