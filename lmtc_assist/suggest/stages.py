"""Fit the ranker's two sets of trees, and keep each only if it beats what it corrects."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.models.base import Progress
from lmtc_assist.suggest import boosting
from lmtc_assist.suggest.boosting import Examples, Trees
from lmtc_assist.suggest.examples import Collector
from lmtc_assist.suggest.features import CONTEXT
from lmtc_assist.suggest.ranker import log_odds, second_features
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


def fit(
    collector: Collector, models: list[str], judged: int, settings: Settings, run: "Run"
) -> tuple[Trees, Trees | None] | None:
    """None if the fixed weights do as well. The models were asked about the first `judged`."""
    if (collected := collector.finish()) is None:
        return None
    examples, scores = collected
    parts = _parts(examples)
    if parts[0].all():  # Only the first few documents had any candidate.
        return None
    first, odds = _fit(examples, parts, settings, run)
    if not examples.improved(log_odds(scores["untrained"]), odds):
        return None
    if not models:
        return first, None

    rows = examples.document < judged
    column = {
        name: examples.table[rows, examples.names.index(name)] for name in ("frequency", "known")
    }
    heard = {name: scores.get(name, np.empty(0)) for name in models}
    features = second_features(odds[rows], column["frequency"], column["known"], heard)
    table = boosting.stack(features, list(features), rows.sum())
    same = (examples.document[rows], examples.list_number[rows])
    sliced = Examples(
        list(features), table, examples.hit[rows], examples.weight[rows], odds[rows], *same
    )
    parts = [sliced.document % 4 == part for part in np.unique(sliced.document % 4)]
    if len(parts) > 1 and sliced.hit.any():
        second, better = _fit(sliced, parts, replace(settings, leaves=6), run)
        if sliced.improved(sliced.odds, better):
            return first, second
    run.note("The neural models added nothing to the ranker here, so it gives them no weight.")
    return first, None


def _parts(examples: Examples) -> list[NDArray[np.bool_]]:
    """The rows to leave out in turn. A large project needs one part, with the reserved texts."""
    documents = examples.document[-1] + 1
    if documents >= 3 * LARGEST_SLICE:
        return [examples.document < LARGEST_SLICE]
    part = examples.document * 3 // documents
    return [part == number for number in np.unique(part)]


def _fit(
    examples: Examples, parts: list[NDArray[np.bool_]], settings: Settings, run: "Run"
) -> tuple[Trees, NDArray[np.float64]]:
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

    return boosting.fit(examples, parts, options, settings.trees, report, CONTEXT)
