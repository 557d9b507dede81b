"""Fit gradient-boosted trees, and judge them by cross-validation."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.suggest.arrays import Features
from lmtc_assist.suggest.ranking.trees import Trees

if TYPE_CHECKING:
    from lightgbm import Dataset

_PATIENCE = 20
_LEAST_GAIN = 0.002
_LEAST_SHARE = 0.0005
"""A feature with less of the gain in cross-validation is noise, and is not used."""
_LEAST_COSTLY_SHARE = 0.003
_MISSED = 7.0
"""The loss from a label that is no candidate: as if it had been given a chance of 0.001."""


def stack(features: Features, names: Sequence[str], rows: int) -> NDArray:
    table = np.empty((rows, len(names)), np.float32, order="F")
    for column, name in enumerate(names):
        table[:, column] = features[name]
    return table


@dataclass(frozen=True)
class Examples:
    """One row a candidate. A list is one document's candidates, given some of its labels."""

    names: list[str]
    table: NDArray[np.float32]
    hit: NDArray[np.bool_]
    weight: NDArray[np.float32]
    """How many candidates the row stands for: unlikely ones are sampled."""
    odds: NDArray[np.float64]
    """What the trees add to."""
    document: NDArray[np.int32]
    """Ascending."""
    list_number: NDArray[np.int32]

    def column(self, name: str) -> NDArray[np.float32]:
        return self.table[:, self.names.index(name)]

    def described_by(self, features: Features, odds: NDArray) -> "Examples":
        """As many of the first rows as there are `odds`, with other features."""
        rows = slice(len(odds))
        table, lists = stack(features, list(features), len(odds)), self.list_number[rows]
        same = self.hit[rows], self.weight[rows]
        return Examples(list(features), table, *same, odds, self.document[rows], lists)

    def loss(self, odds: NDArray) -> float:
        """The log loss of the rows whose `odds` are not NaN."""
        rows = ~np.isnan(odds)
        signs = np.where(self.hit[rows], -1, 1)
        return float(self.weight[rows] @ np.logaddexp(0, signs * odds[rows]))

    def losses(self, odds: NDArray, rows: NDArray[np.bool_], documents: int) -> NDArray:
        """Each document's log loss over `rows`, less a constant that only its labels decide.

        So examples with other candidates for the same documents can be compared.
        """
        rows = rows & ~np.isnan(odds)
        hit = self.hit[rows]
        each = self.weight[rows] * np.logaddexp(0, np.where(hit, -1, 1) * odds[rows])
        return np.bincount(self.document[rows], each - _MISSED * hit, documents)

    def improved(self, before: NDArray, after: NDArray) -> bool:
        """Whether the log-odds `after` rank no worse and fit better, where they are not NaN."""
        rows = ~np.isnan(after)
        old, new = self.loss(np.where(rows, before, np.nan)), self.loss(after)
        ranking = self._average_precision(after, rows) - self._average_precision(before, rows)
        return bool(ranking > -1e-9 and new < (1 - _LEAST_GAIN) * old)

    def _average_precision(self, scores: NDArray, rows: NDArray[np.bool_]) -> float:
        """The mean over the lists in `rows`, counting only the labels that are candidates."""
        lists = np.unique(self.list_number[rows], return_inverse=True)[1]
        order = np.lexsort((-scores[rows], lists))
        lists, hit, weight = lists[order], self.hit[rows][order], self.weight[rows][order]
        starts = np.searchsorted(lists, lists)
        found, passed = np.cumsum(hit), np.cumsum(weight, dtype=float)
        precision = (found - (found - hit)[starts]) / (passed - (passed - weight)[starts])
        hits = np.bincount(lists, hit)
        each = np.bincount(lists, precision * hit)[hits > 0] / hits[hits > 0]
        return float(each.mean()) if len(each) else 0.0


class Trial:
    """Cross-validation, which leaves out each part in turn and decides how many trees to grow."""

    def __init__(
        self,
        examples: Examples,
        parts: Sequence[NDArray[np.bool_]],
        options: Mapping[str, Any],
        most_trees: int,
        report: Callable[[int], None],
        without: Collection[str] = (),
    ) -> None:
        import lightgbm

        self.examples, self.without = examples, frozenset(without)
        """The features that the trees may not use."""
        allowed = [int(name not in without) for name in examples.names]
        self._options: dict[str, Any] = {
            "objective": "binary",
            "verbosity": -1,
            "force_col_wise": True,
        }
        self._options |= {**options, "feature_contri": allowed}
        self._progress = lambda state: report(state.iteration)
        tried: Any = lightgbm.cv(
            self._options,
            self._data,
            most_trees,
            folds=[(np.flatnonzero(~part), np.flatnonzero(part)) for part in parts],
            callbacks=[lightgbm.early_stopping(_PATIENCE, verbose=False), self._progress],
            return_cvbooster=True,
        )["cvbooster"]
        self._trees = tried.best_iteration if tried.best_iteration > 0 else most_trees
        self._gains = np.sum(tried.feature_importance("gain", self._trees), axis=0)
        self.odds = np.full(len(examples.hit), np.nan)
        """Out-of-sample log-odds for the rows in the parts."""
        for part, booster in zip(parts, tried.boosters, strict=True):
            added = booster.predict(examples.table[part], num_iteration=self._trees, raw_score=True)
            self.odds[part] = examples.odds[part] + added

    def idle(self, groups: Iterable[Collection[str]]) -> frozenset[str]:
        """The features of those groups that together bring too little to be worth their time."""
        gains = dict(
            zip(self.examples.names, self._gains / max(self._gains.sum(), 1e-9), strict=True)
        )
        little = (own for own in groups if sum(gains.get(n, 0) for n in own) < _LEAST_COSTLY_SHARE)
        return frozenset(name for own in little for name in own)

    def fit(self, without: Collection[str] = ()) -> Trees:
        """Trees for all the examples."""
        import lightgbm

        kept = self._gains > _LEAST_SHARE * self._gains.sum()
        kept &= ~np.isin(self.examples.names, list(without))
        options = self._options | {"feature_contri": kept.astype(int).tolist()}
        grown = lightgbm.train(options, self._data, self._trees, callbacks=[self._progress])
        return Trees(grown.model_to_string())

    @cached_property
    def _data(self) -> "Dataset":
        import lightgbm

        return lightgbm.Dataset(
            self.examples.table,
            self.examples.hit,
            weight=self.examples.weight,
            init_score=self.examples.odds,
            feature_name=self.examples.names,
            params=self._options,
            free_raw_data=False,
        )
