"""The concepts that one way of matching words finds in a text, with a score for each."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from lmtc_assist.suggest.arrays import Features, Rows


@dataclass(frozen=True)
class Matched:
    name: str
    """Of its score among the features. The other features begin with it."""
    rows: Rows = field(default_factory=lambda: np.empty(0, np.intp))
    """Ascending."""
    values: Mapping[str, NDArray] = field(default_factory=dict)
    terms: Mapping[str, NDArray] = field(default_factory=dict)
    """Those of the logistic regression that gives the score."""
    ceiling: NDArray | float = 1
    """What that score is multiplied by."""
    scores: NDArray[np.float64] = field(default_factory=lambda: np.empty(0))

    def weighed(self, wording: Mapping[str, Mapping[str, float]]) -> Self:
        if len(self.scores) == len(self.rows):
            return self
        weights = wording[self.name]
        odds = sum(weights[name] * term for name, term in self.terms.items())
        return replace(self, scores=self.ceiling * expit(weights["bias"] + np.asarray(odds, float)))

    def features(self, rows: Rows, *names: str) -> Features:
        """The score and some of the values, with 0 for a concept that was not found."""
        named = [self.name, *(f"{self.name}_{name}" for name in names)]
        table = np.zeros((len(named), len(rows)), np.float32)
        if len(self.rows):
            at = self.rows.searchsorted(rows).clip(max=len(self.rows) - 1)
            found = np.flatnonzero(self.rows[at] == rows)
            every = np.array([self.scores, *(self.values[name] for name in names)], np.float32)
            table[:, found] = every[:, at[found]]
        return dict(zip(named, table, strict=True))

    def of(self, row: int | None) -> dict[str, float] | None:
        """One concept's values and its `score`."""
        at = len(self.rows) if row is None else int(self.rows.searchsorted(row))
        if at == len(self.rows) or self.rows[at] != row:
            return None
        return {"score": self.scores.item(at)} | {n: v.item(at) for n, v in self.values.items()}
