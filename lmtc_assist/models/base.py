"""What the rest of the product asks of a trained model."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from lmtc_assist.documents import Document


@dataclass(frozen=True, slots=True)
class Scored:
    """A concept and a score in [0, 1] that ranks it."""

    id: str
    score: float
    path: tuple[str, ...] = ()
    """The likeliest path, top first, from a model that predicts paths."""
    steps: tuple[float, ...] = ()
    """The probability of each node of `path`, given those before it."""


@dataclass(frozen=True, slots=True)
class Progress:
    """One report from a training loop."""

    phase: str
    step: int
    steps: int
    loss: float | None = None
    span: tuple[float, float] | None = None
    """The shares of a part's whole training at which this phase usually begins and ends."""


class Model(Protocol):
    def rank(
        self,
        documents: Sequence[Document],
        top: int,
        among: Collection[str] | None = None,
        ancestors: bool = False,
        least: float = 0,
    ) -> list[list[Scored]]:
        """Each document's best concepts, best first.

        Reads a document's title, text, `known` and `rejected`, never its `labels`. Returns only
        offered concepts that are neither known nor rejected. With `among`, every listed concept
        is scored and no other. With `ancestors`, the ranking is for gold that includes each
        label's ancestors. To save time, concepts scored below `least` may be left out.
        """
        ...

    def save(self, folder: Path) -> None:
        """Write safetensors, arrays, text and JSON, with concepts named by id. No pickle."""
        ...
