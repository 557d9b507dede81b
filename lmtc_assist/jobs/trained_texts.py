"""The fingerprints of the texts that a version was trained on, kept in its folder."""

from collections.abc import Iterable
from pathlib import Path

FILE = "trained-on.txt"


def write(folder: Path, fingerprints: Iterable[str]) -> None:
    (folder / FILE).write_text("\n".join(sorted(set(fingerprints))), encoding="ascii")


def read(folder: Path) -> set[str] | None:
    """None where no list was kept."""
    path = folder / FILE
    return set(path.read_text(encoding="ascii").split()) if path.exists() else None
