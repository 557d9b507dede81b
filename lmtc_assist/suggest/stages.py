"""Fit the ranker's two sets of trees, with only the signals that help out of sample."""

from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.models.base import Progress
from lmtc_assist.suggest import boosting, semantic
from lmtc_assist.suggest.boosting import Examples, Trees, Trial
from lmtc_assist.suggest.candidates import RARE
from lmtc_assist.suggest.examples import Collected
from lmtc_assist.suggest.features import CONTEXT
from lmtc_assist.suggest.opinions import TITLES
from lmtc_assist.suggest.ranker import log_odds, opinion_features, second_features
from lmtc_assist.suggest.settings import Settings
from lmtc_assist.threads import usable_cores

if TYPE_CHECKING:
    from lmtc_assist.models.runtime import Run

BOOSTING = "Training the ranker"
LARGEST_SLICE = 1_200
"""The most documents that are kept from the neural models, or left out of a trial."""

_RISING = {
    *("lexical", "linear", "ridge", "vote", "vote_broad", "vote_agreeing", "cover", "own"),
    *("semantic", "semantic_whole", "semantic_opening", "text_precision", "title_precision"),
    *("follows_known", "follows_known_most", "needs_known", "follows_all", "branch_share"),
}
"""More of these never lowers a score, which keeps a small project from learning noise."""


_SEMANTIC = (*semantic.FEATURES, "semantic_gap")
_ERRORS_FOR_A_MODEL = 2
"""The second trees may have only dozens of documents, where a lucky fit spoils the calibration."""


class Fitted(NamedTuple):
    first: Trees
    second: Trees | None
    linear: bool
    """Whether the linear tree has any weight."""
    semantic: bool


def fit(
    collected: Collected,
    unlinear: Collected | None,
    models: list[str],
    judged: int,
    settings: Settings,
    run: "Run",
) -> Fitted | None:
    """None if the fixed weights do as well. The models were asked about the first `judged`.

    `unlinear` is the same documents without the linear tree, which shapes the candidates and most
    features, so that hiding its own columns would not take it out.
    """
    if (best := _try_first(collected.examples, settings, run)) is None:
        return None
    other = unlinear and _try_first(unlinear.examples, settings, run)
    if unlinear and other and not _helps(best, other):
        _no_weight("The linear tree", run)
        best, collected = other, unlinear
    examples = best.examples
    embedded = not np.isnan(examples.column("semantic")).all()
    other = _try_first(examples, settings, run, _SEMANTIC) if embedded and settings.prune else None
    if other and not _helps(best, other):
        _no_weight("The sentence encoder", run)
        best, embedded = other, False
    if not examples.improved(log_odds(collected.scores["untrained"]), best.odds):
        return None
    second = _second(collected, best.odds, models, judged, settings, run) if models else None
    first = best.fit(CONTEXT)
    return Fitted(first, second, collected is not unlinear, embedded)


def _second(
    collected: Collected,
    odds: NDArray,
    models: list[str],
    judged: int,
    settings: Settings,
    run: "Run",
) -> Trees | None:
    examples = collected.examples
    rows = examples.document < judged
    frequency, known = (examples.column(name)[rows] for name in ("frequency", "known"))
    heard = {name: collected.scores.get(name, np.empty(0)) for name in models}
    features = second_features(odds[rows], frequency, known, heard)
    table = boosting.stack(features, list(features), rows.sum())
    same = (examples.document[rows], examples.list_number[rows])
    sliced = Examples(
        list(features), table, examples.hit[rows], examples.weight[rows], odds[rows], *same
    )
    parts = [sliced.document % 4 == part for part in np.unique(sliced.document % 4)]
    if len(parts) > 1 and sliced.hit.any():
        settings = replace(settings, leaves=6)
        best = _try(sliced, parts, settings, run)
        idle: list[str] = []
        # Where either would do, the slower TAMLEC goes.
        for name in reversed(models) if settings.prune else ():
            other = _try(sliced, parts, settings, run, {*best.without, *opinion_features(name)})
            if not _helps(best, other, _ERRORS_FOR_A_MODEL):
                best, idle = other, [*idle, name]
        if len(idle) < len(models) and sliced.improved(sliced.odds, best.odds):
            for name in idle:
                _no_weight(TITLES[name], run)
            return best.fit()
    run.note("The neural models added nothing to the ranker here, so it gives them no weight.")
    return None


def _no_weight(signal: str, run: "Run") -> None:
    run.note(f"{signal} added nothing to the ranker here, so it has no weight.")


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
    hits = int(examples.hit.sum())
    options: dict[str, Any] = {
        "num_leaves": int(np.clip(hits // 250, min(4, settings.leaves), settings.leaves)),
        "learning_rate": settings.rate,
        "min_data_in_leaf": int(np.clip(hits // 20, 10, 100)),
        "lambda_l2": 20,
        "max_delta_step": 2,
        "feature_fraction": 0.3 if len(examples.names) > 20 else 1,
        "max_bin": 63,
        "monotone_constraints": [int(name in _RISING) for name in examples.names],
        "num_threads": usable_cores(),
        "seed": run.seed % 2**31,
    }

    def report(tree: int) -> None:
        run.report(Progress(BOOSTING, tree + 1, settings.trees))

    return Trial(examples, parts, options, settings.trees, report, without)
