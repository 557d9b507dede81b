"""Fit the ranker's trees and its regression, with only the models that help out of sample."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.suggest.ranking import logistic
from lmtc_assist.suggest.ranking.fixed import log_odds
from lmtc_assist.suggest.ranking.ranker import owned, second_features
from lmtc_assist.suggest.ranking.trees import Trees
from lmtc_assist.suggest.signals import SIGNALS, Signal
from lmtc_assist.suggest.training.boosting import Examples
from lmtc_assist.suggest.training.examples import Collected
from lmtc_assist.suggest.training.judging import is_lower, note_no_weight, try_first, try_trees
from lmtc_assist.suggest.training.regression import Regression
from lmtc_assist.suggest.training.settings import Settings

if TYPE_CHECKING:
    from lmtc_assist.models.runtime import Run

_WITHOUT_DETAILS = 0.02
"""The least `worth` of a model there, since it takes longer than all the other signals."""
_ERRORS_FOR_A_MODEL = 2
"""The second trees may have only dozens of documents, where a lucky fit spoils the calibration."""


class Fitted(NamedTuple):
    first: Trees
    regression: dict[str, float]
    second: Trees | None

    def weighs(self, model: str) -> bool:
        """Whether its predictions count. Its dense scores may count without them."""
        return bool(self.second and owned(self.second.used, model))


def fit(
    collected: Collected | None,
    models: Sequence[type[Signal]],
    judged: int,
    detailed: bool,
    settings: Settings,
    run: "Run",
) -> Fitted | None:
    """None if the fixed weights do as well. The models were asked about the first `judged`."""
    if not collected or (best := try_first(collected.examples, settings, run)) is None:
        return None
    if not best.examples.improved(log_odds(collected.scores["untrained"]), best.odds):
        return None
    fitted = Fitted(best.fit(best.idle([s.costly for s in SIGNALS])), {}, None)
    if not models:
        return fitted
    regression, odds = _regression(collected, best.odds, models)
    least = 0 if detailed else _WITHOUT_DETAILS
    second = _second(collected, odds, models, least, judged, settings, run)
    fitted = fitted._replace(regression=regression, second=second)
    idle = [model for model in reversed(models) if not fitted.weighs(model.name)]
    if len(idle) == len(models) and not regression:
        run.note("The neural models added too little to the ranker here, so they have no weight.")
        return fitted
    for model in idle:
        if owned(regression, model.name):
            run.note(f"Of {model.title}, only the part for rare concepts helps the ranker here.")
        else:
            note_no_weight(model, run)
    return fitted


def _regression(
    collected: Collected, first: NDArray, models: Sequence[type[Signal]]
) -> tuple[dict[str, float], NDArray]:
    """Its weights, or none if the models' dense scores do harm, and the odds after it.

    Those scores are there for every document that has out-of-sample odds from the `first` trees.
    """
    every = collected.examples
    scores = [n for m in models for n in owned(collected.scores, m.name) if n != m.name]
    if not scores:
        return {}, first
    rows = slice(
        min(np.count_nonzero(~np.isnan(first)), *(len(collected.scores[n]) for n in scores))
    )
    given = {"frequency": every.column("frequency"), **{n: collected.scores[n] for n in scores}}
    terms = logistic.terms(first[rows], {n: own[rows] for n, own in given.items()}, scores)
    examples = every.described_by({**terms, "frequency": given["frequency"][rows]}, first[rows])
    if not (parts := _quarters(examples)):
        return {}, first
    # Unseen concepts are too few to prove a gain, and the scores cost next to nothing.
    best = Regression(examples, parts, logistic.expected(scores))
    if is_lower(examples, examples.odds, best.odds, _ERRORS_FOR_A_MODEL):
        return {}, first
    return best.fit(), np.append(best.odds, first[rows.stop :])


def _second(
    collected: Collected,
    odds: NDArray,
    models: Sequence[type[Signal]],
    least: float,
    judged: int,
    settings: Settings,
    run: "Run",
) -> Trees | None:
    every = collected.examples
    rows = every.document < judged
    given = {name: every.column(name)[rows] for name in ("frequency", "known")}
    given |= {m.name: collected.scores.get(m.name, np.empty(0))[: rows.sum()] for m in models}
    features = second_features(odds[rows], given, [model.name for model in models])
    examples = every.described_by(features, odds[rows])
    if not (parts := _quarters(examples)):
        return None
    settings = replace(settings, leaves=6)
    best, idle = try_trees(examples, parts, settings, run), 0
    for model in reversed(models) if settings.prune else ():
        without = {*best.without, *owned(features, model.name)}
        other = try_trees(examples, parts, settings, run, without)
        if not is_lower(
            examples, best.odds, other.odds, _ERRORS_FOR_A_MODEL, max(least, model.worth)
        ):
            best, idle = other, idle + 1
    return (
        best.fit() if idle < len(models) and examples.improved(examples.odds, best.odds) else None
    )


def _quarters(examples: Examples) -> list[NDArray[np.bool_]]:
    """The rows to leave out in turn, or none if there are too few to learn from."""
    parts = [examples.document % 4 == part for part in np.unique(examples.document % 4)]
    return parts if len(parts) > 1 and examples.hit.any() else []
