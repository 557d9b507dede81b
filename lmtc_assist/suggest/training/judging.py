"""Cross-validate trees, and say whether one set of scores is enough better than another."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.models.base import Progress
from lmtc_assist.suggest.query import RARE
from lmtc_assist.suggest.signals import SIGNALS, Signal
from lmtc_assist.suggest.training.boosting import Examples, Trial
from lmtc_assist.suggest.training.settings import Settings
from lmtc_assist.threads import usable_cores

if TYPE_CHECKING:
    from lmtc_assist.models.runtime import Run

BOOSTING = "Training the ranker"
LARGEST_SLICE = 1_200
"""The most documents that are kept from the neural models, or left out of a trial."""

_HALVED_FROM = 1_000
_ROWS_A_THREAD = 250_000
"""With fewer, waking a sleeping thread at every split takes longer than its share of the work."""
_AMPLE_LABELS = 20_000
"""With so many to learn from, constraints against noise cost more than they give."""


def note_no_weight(signal: type[Signal], run: "Run") -> None:
    run.note(f"{signal.title} added too little to the ranker here, so it has no weight.")


def saving(ours: Trial, theirs: Trial) -> float:
    """The share of their log loss that ours saves. They may have other candidates."""
    documents = max(trial.examples.document[-1] for trial in (ours, theirs)) + 1
    own, other = (_losses(t.examples, t.odds, documents)[0].sum() for t in (ours, theirs))
    return float((other - own) / theirs.examples.loss(theirs.odds))


def is_lower(
    examples: Examples, odds: NDArray, others: NDArray, errors: float, worth: float = 0
) -> bool:
    """Whether `odds` have a lower loss than `others`, over all concepts or over the rare ones.

    It must be lower by so many standard `errors`, and by the share `worth` of the whole loss.
    """
    least = worth * examples.loss(others)
    for ours, theirs in zip(_losses(examples, odds), _losses(examples, others), strict=True):
        gains = (theirs - ours)[(theirs != 0) | (ours != 0)]
        if len(gains) > 1 and gains.sum() > max(least, errors * _error_of_sum(gains)):
            return True
    return False


def _error_of_sum(values: NDArray) -> float:
    return values.std(ddof=1) * np.sqrt(len(values))


def _losses(examples: Examples, odds: NDArray, documents: int = 0) -> Sequence[NDArray]:
    """Each document's over all concepts, and over the rare ones, too few to move the whole."""
    frequency = examples.column("frequency")
    return [examples.losses(odds, frequency <= most, documents) for most in (np.inf, RARE)]


def try_first(examples: Examples, settings: Settings, run: "Run") -> Trial | None:
    """None where only the first few documents had any candidate."""
    parts = _parts(examples)
    return None if parts[0].all() else try_trees(examples, parts, settings, run)


def _parts(examples: Examples) -> list[NDArray[np.bool_]]:
    """The rows to leave out in turn. A large project needs one part, with the reserved texts."""
    documents = examples.document[-1] + 1
    if documents >= 3 * LARGEST_SLICE:
        return [examples.document < LARGEST_SLICE]
    part = examples.document * (2 if documents >= _HALVED_FROM else 3) // documents
    return [part == number for number in np.unique(part)]


def try_trees(
    examples: Examples,
    parts: list[NDArray[np.bool_]],
    settings: Settings,
    run: "Run",
    without: Collection[str] = (),
) -> Trial:
    hits, rising = int(examples.hit.sum()), {name for signal in SIGNALS for name in signal.rising}
    if is_ample := hits >= _AMPLE_LABELS:
        rising = set()
    options: dict[str, Any] = {
        "num_leaves": int(np.clip(hits // 250, min(4, settings.leaves), settings.leaves)),
        "learning_rate": settings.rate,
        "min_data_in_leaf": int(np.clip(hits // 20, 10, 100)),
        "lambda_l2": 20,
        "max_delta_step": 2,
        "feature_fraction": (0.4 if is_ample else 0.3) if len(examples.names) > 20 else 1,
        "max_bin": 63,
        "bin_construct_sample_cnt": 30_000,
        "monotone_constraints": [int(name in rising) for name in examples.names],
        "num_threads": min(usable_cores(), 1 + len(examples.hit) // _ROWS_A_THREAD),
        "seed": run.seed % 2**31,
    }

    def report(tree: int) -> None:
        run.report(Progress(BOOSTING, tree + 1, settings.trees))

    return Trial(examples, parts, options, settings.trees, report, without)
