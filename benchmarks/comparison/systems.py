"""What Annif and the product have in common as the two sides of a benchmark."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from benchmarks.processes import Cost
from lmtc_assist.documents import Document
from lmtc_assist.taxonomy import Taxonomy


@dataclass(frozen=True)
class Setting:
    """What every system is given, apart from its training documents."""

    taxonomy_files: Sequence[Path]
    taxonomy: Taxonomy
    language: str
    test: Sequence[Document]
    top: int
    cores: int
    seed: int


@dataclass(frozen=True)
class Training:
    documents: int
    taxonomy: Cost
    add: Cost
    train: Cost


class Side(Protocol):
    """Several systems that learn from one set of documents, and share what work they can."""

    def train(self, system: str) -> Training: ...

    def suggest(self, system: str, output: Path) -> Cost:
        """Write suggestions in the product's format."""
