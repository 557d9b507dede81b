"""Try the slow signals on a few documents, and decide which are worth running on all of them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from lmtc_assist.suggest import signals
from lmtc_assist.suggest.signals import Signal, Training
from lmtc_assist.suggest.training import judging
from lmtc_assist.suggest.training.examples import Collected
from lmtc_assist.suggest.training.settings import Settings

if TYPE_CHECKING:
    from lmtc_assist.models.runtime import Run

_SHARE, _FEWEST, _MOST = 0.15, 100, 700
_TREES, _RATE = 60, 0.2
_WORTH_DETAILS = 0.0075
"""The share of the loss that they must save. They double the time of a suggestion."""


@dataclass(frozen=True)
class Selection:
    """What a ranker is trained with."""

    dropped: frozenset[type[Signal]] = frozenset()
    """Of the trained signals."""
    detailed: bool = True
    idle: frozenset[str] = frozenset()
    """Costly features that are not worked out."""

    def has(self, kind: type[Signal]) -> bool:
        return kind not in self.dropped and (self.detailed or not kind.detail)

    def toggled(self, kind: type[Signal]) -> "Selection":
        return replace(self, dropped=self.dropped ^ {kind})


Collect = Callable[[Sequence[Selection], int], Mapping[Selection, Collected | None]]
"""Gives the examples of so many of the ranker's documents, under each selection."""


def choose(
    available: Collection[type[Signal]],
    documents: int,
    is_small: bool,
    is_short: bool,
    stated: bool,
    collect: Collect,
    settings: Settings,
    run: "Run",
) -> Selection:
    """`available` has the trained signals that could be fitted. Notes name those that go.

    Details are not in doubt in a small project, or in one whose labels are usually `stated`. Nor
    are they where texts are short, since they then cost little.
    """
    needs_details = is_small or stated
    tried = [s for s in signals.trained(Training.ONCE, Training.BY_FOLD) if s in available]
    # The linear tree learns most where there are most documents, so there it is not in doubt.
    tried = [s for s in tried if s.training is Training.ONCE or is_small]
    tried = tried if settings.prune else []
    tries_details = settings.details and settings.prune and not (needs_details or is_short)
    slow = frozenset(kind for kind in tried if kind.training is Training.ONCE)
    chosen = usual = Selection(slow, needs_details or (settings.details and not tries_details))
    others = [usual.toggled(kind) for kind in tried]
    detailed = replace(usual, detailed=True)
    others += [detailed] * tries_details
    if not others:
        return usual
    collected = collect([usual, *others], int(np.clip(_SHARE * documents, _FEWEST, _MOST)))
    brief = replace(settings, trees=min(_TREES, settings.trees), rate=max(_RATE, settings.rate))
    trials = {
        selection: judging.try_first(own.examples, brief, run) if own else None
        for selection, own in collected.items()
    }

    def gains(more: Selection, less: Selection, worth: float) -> bool:
        ours, theirs = trials[more], trials[less]
        return not (ours and theirs) or judging.saving(ours, theirs) > worth

    for kind in tried:
        more, less = sorted((usual, usual.toggled(kind)), key=lambda own: not own.has(kind))
        if not (kept := gains(more, less, kind.worth)):
            judging.note_no_weight(kind, run)
        chosen = chosen if kept == chosen.has(kind) else chosen.toggled(kind)
    if tries_details and gains(detailed, usual, _WORTH_DETAILS):
        chosen = replace(chosen, detailed=True)
    if not stated and (trial := trials[detailed if tries_details else usual]):
        chosen = replace(chosen, idle=trial.idle([kind.costly for kind in signals.SIGNALS]))
    return chosen
