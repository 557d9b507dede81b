"""Fit the ranker's trees and its regression, with only the signals that help out of sample."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.models.base import Progress
from lmtc_assist.suggest import signals
from lmtc_assist.suggest.query import RARE
from lmtc_assist.suggest.ranking import logistic
from lmtc_assist.suggest.ranking.fixed import log_odds
from lmtc_assist.suggest.ranking.ranker import owned, second_features
from lmtc_assist.suggest.ranking.trees import Trees
from lmtc_assist.suggest.signals import SIGNALS, Signal, Training
from lmtc_assist.suggest.training.boosting import Examples, Trial, stack
from lmtc_assist.suggest.training.examples import Collected
from lmtc_assist.suggest.training.regression import Regression
from lmtc_assist.suggest.training.settings import Settings
from lmtc_assist.threads import usable_cores

if TYPE_CHECKING:
    from lmtc_assist.models.runtime import Run

BOOSTING = "Training the ranker"
LARGEST_SLICE = 1_200
"""The most documents that are kept from the neural models, or left out of a trial."""

_ERRORS_FOR_A_MODEL = 2
"""The second trees may have only dozens of documents, where a lucky fit spoils the calibration."""


class Fitted(NamedTuple):
    first: Trees
    regression: dict[str, float]
    second: Trees | None
    dropped: list[type[Signal]]
    """The trained signals that the first trees do as well without."""

    def weighs(self, model: str) -> bool:
        return bool(owned([*self.regression, *(self.second.used if self.second else ())], model))


def fit(
    collections: Mapping[type[Signal] | None, Collected | None],
    models: Sequence[type[Signal]],
    judged: int,
    settings: Settings,
    run: "Run",
) -> Fitted | None:
    """None if the fixed weights do as well. The models were asked about the first `judged`.

    `collections` has the examples under None, and under a signal the same documents without it.
    That is for one that may shape the candidates and the prior, where hiding its own columns
    would not take it out.
    """
    collected = collections[None]
    dropped: list[type[Signal]] = []
    if not collected or (best := _try_first(collected.examples, settings, run)) is None:
        return None
    for signal, fewer in collections.items():
        if signal and fewer and not dropped:  # The other collections have the one that went.
            other = _try_first(fewer.examples, settings, run)
            if other and not _helps(best, other):
                best, collected, dropped = other, fewer, [signal]
    for signal in reversed(signals.trained(Training.ONCE)) if settings.prune else ():
        if own := owned(best.examples.names, signal.name):
            other = _try_first(best.examples, settings, run, {*best.without, *own})
            if other and not _helps(best, other):
                best, dropped = other, [*dropped, signal]
    for signal in dropped:
        _no_weight(signal, run)
    if not best.examples.improved(log_odds(collected.scores["untrained"]), best.odds):
        return None
    fitted = Fitted(best.fit([name for s in SIGNALS for name in s.costly]), {}, None, dropped)
    if not models:
        return fitted
    regression, odds = _regression(collected, best, models, settings)
    second = _second(collected, odds, models, judged, settings, run)
    fitted = fitted._replace(regression=regression, second=second)
    idle = [model for model in reversed(models) if not fitted.weighs(model.name)]
    if len(idle) == len(models):
        run.note("The neural models added nothing to the ranker here, so it gives them no weight.")
    else:
        for model in idle:
            _no_weight(model, run)
    return fitted


def _regression(
    collected: Collected, first: Trial, models: Sequence[type[Signal]], settings: Settings
) -> tuple[dict[str, float], NDArray]:
    """Its weights, or none if the models' dense scores do not help, and the odds after it.

    Those scores are there for every document, and not only for the reserved ones.
    """
    every = first.examples
    scores = [n for m in models for n in owned(collected.scores, m.name) if n != m.name]
    if not scores or not (parts := _quarters(every)):
        return {}, first.odds
    odds, given = first.completed(), {"frequency": every.column("frequency"), **collected.scores}
    terms = logistic.terms(odds, given, scores)
    examples = replace(every, names=list(terms), table=stack({**terms}, list(terms), len(odds)))
    examples = replace(examples, odds=odds)
    best = Regression(examples, parts)
    # Against a regression without those scores too, which could gain from its other terms alone.
    plain = Regression(examples, parts, [name for own in scores for name in owned(terms, own)])
    ours, errors = _losses(every, best.odds), int(settings.prune)
    if all(_lower(ours, _losses(every, other), errors) for other in (odds, plain.odds)):
        return best.fit(), best.odds
    return {}, first.odds


def _second(
    collected: Collected,
    odds: NDArray,
    models: Sequence[type[Signal]],
    judged: int,
    settings: Settings,
    run: "Run",
) -> Trees | None:
    every = collected.examples
    rows = every.document < judged
    given = {name: every.column(name)[rows] for name in ("frequency", "known")}
    given |= {m.name: collected.scores.get(m.name, np.empty(0))[: rows.sum()] for m in models}
    features = second_features(odds[rows], given, [model.name for model in models])
    table = stack(features, list(features), rows.sum())
    same = (every.document[rows], every.list_number[rows])
    examples = Examples(
        list(features), table, every.hit[rows], every.weight[rows], odds[rows], *same
    )
    if not (parts := _quarters(examples)):
        return None
    settings = replace(settings, leaves=6)
    best, idle = _try(examples, parts, settings, run), 0
    for model in reversed(models) if settings.prune else ():
        without = {*best.without, *owned(features, model.name)}
        other = _try(examples, parts, settings, run, without)
        if not _helps(best, other, _ERRORS_FOR_A_MODEL):
            best, idle = other, idle + 1
    return (
        best.fit() if idle < len(models) and examples.improved(examples.odds, best.odds) else None
    )


def _quarters(examples: Examples) -> list[NDArray[np.bool_]]:
    """The rows to leave out in turn, or none if there are too few to learn from."""
    parts = [examples.document % 4 == part for part in np.unique(examples.document % 4)]
    return parts if len(parts) > 1 and examples.hit.any() else []


def _no_weight(signal: type[Signal], run: "Run") -> None:
    run.note(f"{signal.title} added nothing to the ranker here, so it has no weight.")


def _helps(with_signal: Trial, without: Trial, errors: float = 1) -> bool:
    trials = (with_signal, without)
    documents = max(trial.examples.document[-1] for trial in trials) + 1
    ours, theirs = (_losses(trial.examples, trial.odds, documents) for trial in trials)
    return _lower(ours, theirs, errors)


def _losses(examples: Examples, odds: NDArray, documents: int = 0) -> list[NDArray]:
    """Each document's over all concepts, and over the rare ones, too few to move the whole."""
    frequency = examples.column("frequency")
    return [examples.losses(odds, frequency <= most, documents) for most in (np.inf, RARE)]


def _lower(losses: Sequence[NDArray], others: Sequence[NDArray], errors: float) -> bool:
    """Whether either of the losses is lower by more than so many standard `errors`."""
    for ours, theirs in zip(losses, others, strict=True):
        gains = (theirs - ours)[(theirs != 0) | (ours != 0)]
        if len(gains) > 1 and gains.mean() > errors * gains.std(ddof=1) / np.sqrt(len(gains)):
            return True
    return False


def _try_first(
    examples: Examples, settings: Settings, run: "Run", without: Collection[str] = ()
) -> Trial | None:
    """None where only the first few documents had any candidate."""
    parts = _parts(examples)
    return None if parts[0].all() else _try(examples, parts, settings, run, without)


def _parts(examples: Examples) -> list[NDArray[np.bool_]]:
    """The rows to leave out in turn. A large project needs one part, with the reserved texts."""
    documents = examples.document[-1] + 1
    if documents >= 3 * LARGEST_SLICE:
        return [examples.document < LARGEST_SLICE]
    part = examples.document * 3 // documents
    return [part == number for number in np.unique(part)]


def _try(
    examples: Examples,
    parts: list[NDArray[np.bool_]],
    settings: Settings,
    run: "Run",
    without: Collection[str] = (),
) -> Trial:
    hits, rising = int(examples.hit.sum()), {name for signal in SIGNALS for name in signal.rising}
    options: dict[str, Any] = {
        "num_leaves": int(np.clip(hits // 250, min(4, settings.leaves), settings.leaves)),
        "learning_rate": settings.rate,
        "min_data_in_leaf": int(np.clip(hits // 20, 10, 100)),
        "lambda_l2": 20,
        "max_delta_step": 2,
        "feature_fraction": 0.3 if len(examples.names) > 20 else 1,
        "max_bin": 63,
        "monotone_constraints": [int(name in rising) for name in examples.names],
        "num_threads": usable_cores(),
        "seed": run.seed % 2**31,
    }

    def report(tree: int) -> None:
        run.report(Progress(BOOSTING, tree + 1, settings.trees))

    return Trial(examples, parts, options, settings.trees, report, without)
