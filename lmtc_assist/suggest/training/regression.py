"""Fit a logistic regression that adds to given odds, and judge it by cross-validation."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit
from threadpoolctl import threadpool_limits

from lmtc_assist.suggest.training.boosting import Examples


class Regression:
    """It leaves out each part in turn, as a `Trial` does."""

    def __init__(
        self,
        examples: Examples,
        parts: Sequence[NDArray[np.bool_]],
        priors: Mapping[str, tuple[float, float]],
    ) -> None:
        """`priors` has the terms, each with the mean and the standard deviation of its weight."""
        self.examples, self._names = examples, list(priors)
        self._means, self._deviations = np.array(list(priors.values()), float).T
        self._table = np.column_stack([examples.column(n) for n in self._names]).astype(float)
        self.odds = np.full(len(examples.hit), np.nan)
        """Out-of-sample log-odds for the rows in the parts."""
        for part in parts:
            self.odds[part] = examples.odds[part] + self._table[part] @ self._solve(~part)

    def fit(self) -> dict[str, float]:
        """The weights for all the examples."""
        weights = self._solve(np.ones(len(self._table), bool))
        return dict(zip(self._names, weights.tolist(), strict=True))

    def _solve(self, rows: NDArray[np.bool_]) -> NDArray[np.float64]:
        examples, table = self.examples, self._table[rows]
        hit, weight, start = examples.hit[rows], examples.weight[rows], examples.odds[rows]

        def loss(point: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
            odds, apart = start + table @ point, (point - self._means) / self._deviations
            total = weight @ (np.logaddexp(0, odds) - hit * odds) + apart @ apart / 2
            return total, (weight * (expit(odds) - hit)) @ table + apart / self._deviations

        # NumPy and SciPy each have a pool of threads, which would spin against the other's.
        with threadpool_limits(1, "blas"):
            return minimize(loss, self._means, jac=True, method="L-BFGS-B").x
