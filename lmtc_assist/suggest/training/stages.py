"""Fit the ranker's two sets of trees, with only the signals that help out of sample."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.models.base import Progress
from lmtc_assist.suggest import signals
from lmtc_assist.suggest.query import RARE
from lmtc_assist.suggest.ranking.fixed import log_odds
from lmtc_assist.suggest.ranking.ranker import owned, second_features
from lmtc_assist.suggest.ranking.trees import Trees
from lmtc_assist.suggest.signals import SIGNALS, Signal, Training
from lmtc_assist.suggest.training.boosting import Examples, Trial, stack
from lmtc_assist.suggest.training.examples import Collected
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
    second: Trees | None
    dropped: list[type[Signal]]
    """The trained signals that the first trees do as well without."""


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
    second = _second(collected, best.odds, models, judged, settings, run) if models else None
    return Fitted(best.fit([name for s in SIGNALS for name in s.costly]), second, dropped)


def _second(
    collected: Collected,
    odds: NDArray,
    models: Sequence[type[Signal]],
    judged: int,
    settings: Settings,
    run: "Run",
) -> Trees | None:
    examples = collected.examples
    rows = examples.document < judged
    given = {name: examples.column(name)[rows] for name in ("frequency", "known")}
    given |= {model.name: collected.scores.get(model.name, np.empty(0)) for model in models}
    features = second_features(odds[rows], given, [model.name for model in models])
    table = stack(features, list(features), rows.sum())
    same = (examples.document[rows], examples.list_number[rows])
    sliced = Examples(
        list(features), table, examples.hit[rows], examples.weight[rows], odds[rows], *same
    )
    parts = [sliced.document % 4 == part for part in np.unique(sliced.document % 4)]
    if len(parts) > 1 and sliced.hit.any():
        settings = replace(settings, leaves=6)
        best = _try(sliced, parts, settings, run)
        idle: list[type[Signal]] = []
        for model in reversed(models) if settings.prune else ():
            without = {*best.without, *owned(features, model.name)}
            other = _try(sliced, parts, settings, run, without)
            if not _helps(best, other, _ERRORS_FOR_A_MODEL):
                best, idle = other, [*idle, model]
        if len(idle) < len(models) and sliced.improved(sliced.odds, best.odds):
            for model in idle:
                _no_weight(model, run)
            return best.fit()
    run.note("The neural models added nothing to the ranker here, so it gives them no weight.")
    return None


def _no_weight(signal: type[Signal], run: "Run") -> None:
    run.note(f"{signal.title} added nothing to the ranker here, so it has no weight.")


def _helps(with_signal: Trial, without: Trial, errors: float = 1) -> bool:
    """Whether a signal lowers the documents' loss by more than so many standard `errors`.

    Rare concepts are also judged apart: they are too few to move the whole.
    """
    trials = (with_signal, without)
    documents = max(trial.examples.document[-1] for trial in trials) + 1
    for most in (np.inf, RARE):
        ours, theirs = (
            t.examples.losses(t.odds, t.examples.column("frequency") <= most, documents)
            for t in trials
        )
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
