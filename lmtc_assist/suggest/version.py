"""A model version's folder: a folder for each neural model, and one for the ranker.

The ranker's folder also holds the signals that were trained with it. An adapted version has one
more folder, with each adapted task's weights and, if the ranker weighs TAMLEC, a copy of that from
before any adaptation. Given the adapted one, the ranker would also move other tasks' concepts.
"""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from lmtc_assist.errors import UnavailableError, UserError
from lmtc_assist.suggest import signals
from lmtc_assist.suggest.engine import Suggester
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.pipeline import untrained_ranker
from lmtc_assist.suggest.ranking import storage
from lmtc_assist.suggest.ranking.ranker import Ranker
from lmtc_assist.suggest.signals import Signal, Training
from lmtc_assist.suggest.signals.adaptation import Adaptation, AdaptedTasks

MANIFEST = "manifest.json"
SCORES = "scores.json"
RANKER = "ranker"
ADAPTATION = Adaptation.name
CARRYING_ON = "The other signals carry on without it."


class Ranking(NamedTuple):
    ranker: Ranker
    signals: Sequence[Signal] = ()
    """Those that were trained with it."""

    def save(self, folder: Path) -> None:
        storage.save(self.ranker, folder)
        for signal in self.signals:
            (folder / signal.name).mkdir()
            signal.save(folder / signal.name)


def load_version(
    folder: Path | None, index: CorpusIndex, device: str = "cpu", upgraded: int = sys.maxsize
) -> Suggester:
    """The suggester of a version, or of none. Raises UserError if any part cannot be loaded.

    `upgraded` is the project's last revision under 0.2.0, for the versions of that release.
    """
    if folder is None:
        return Suggester(index)
    if not any((folder / part).is_dir() for part in (*signals.neural_models(), RANKER)):
        raise UserError(f"The model {folder.name} is missing from {folder.parent}.")
    notes: list[str] = []
    with _loading(folder):
        ranker, trained = storage.load(folder / RANKER, upgraded), []
        for kind in signals.trained(Training.ONCE, Training.BY_FOLD):
            try:
                if kind.name in ranker.signals:
                    trained.append(kind.load(folder / RANKER / kind.name, index, device))
            except UnavailableError as error:
                notes.append(f"{error} {CARRYING_ON}")
        return Suggester(index, ranker, [*trained, *load_models(folder, index, device)], notes)


def weighed_signals(folder: Path | None) -> tuple[str, ...]:
    """Those that count in the combined ranking of a version, or of none."""
    if folder is None:
        return untrained_ranker().signals
    with _loading(folder):
        return storage.load(folder / RANKER, 0).signals


@contextmanager
def _loading(folder: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Damaged files and a broken torch fail in every possible way.
        cause = str(error).rstrip(".") if isinstance(error, UserError) else type(error).__name__
        raise UserError(f"The model {folder.name} could not be loaded ({cause}).") from error


def load_models(folder: Path, index: CorpusIndex, device: str) -> list[Signal]:
    """The neural models that a version has, and its adaptation."""
    loaded: list[Signal] = []
    for name, kind in signals.neural_models().items():
        place = folder / name
        if kind.adapts and (folder / ADAPTATION).is_dir():
            tasks = AdaptedTasks.load(folder / ADAPTATION)
            loaded.append(Adaptation(index, kind.load(place, index, device).model, tasks))
            place = folder / ADAPTATION / name
        if place.is_dir():
            loaded.append(kind.load(place, index, device))
    return loaded
