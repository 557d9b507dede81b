"""What is asked about one document, and the candidates that come of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.documents import Document
from lmtc_assist.suggest.arrays import Features, Rows, places
from lmtc_assist.suggest.index import CorpusIndex, Visible
from lmtc_assist.suggest.ranking.parameters import Parameters

BRANCH_QUOTA = 6
SIGNAL_QUOTA = 15
RARE = 2
"""A concept is rare if no more finished documents have it."""


@dataclass(frozen=True)
class Query:
    document: Document
    """With the decisions to condition on. Its `labels` are never read."""
    known: Rows
    rejected: Rows
    branches: NDArray[np.bool_]
    """(known grouping nodes, concepts): whether each concept lies below each."""
    among: Rows
    """The concepts to choose from, or none for all."""
    visible: Visible
    depth: int
    """How many candidates are wanted."""
    parameters: Parameters
    """Of the model version that will rank them."""
    never: Rows
    """Those that must not be suggested. `depth` leaves room for them among a signal's best."""

    @classmethod
    def about(
        cls,
        document: Document,
        index: CorpusIndex,
        visible: Visible,
        parameters: Parameters,
        top: int = 0,
        among: Rows | None = None,
    ) -> "Query":
        taxonomy = index.taxonomy
        known, rejected = index.rows(document.known), index.rows(document.rejected)
        groups = [c for c in document.known if c in taxonomy and not taxonomy[c].assignable]
        inside = index.hierarchy.inside(groups) if groups else np.zeros((0, len(index.ids)), bool)
        never = index.never_rows
        depth = max(parameters.depth, top) + len(known) + len(rejected) + len(never)
        among = known[:0] if among is None else among
        return cls(document, known, rejected, inside, among, visible, depth, parameters, never)


@dataclass(frozen=True)
class Shortlist:
    """The candidates, with the document's known labels among them, as ascending rows."""

    rows: Rows
    known: NDArray[np.bool_]
    inside: NDArray[np.bool_]
    """(known grouping nodes, rows)"""
    prior: NDArray[np.float64]
    """The score under fixed weights, which trees learn to correct."""
    features: Features
    """Every signal's quick ones."""
    concepts: int
    """How many the taxonomy offers."""

    def __getitem__(self, feature: str) -> NDArray:
        return np.asarray(self.features[feature])

    @cached_property
    def belief(self) -> NDArray[np.float64]:
        """The prior of what is undecided, and 0 for a known label."""
        return self.prior * ~self.known

    @cached_property
    def place(self) -> NDArray[np.int32]:
        """Each concept's place among the rows, or -1."""
        return places(self.rows, self.concepts)
