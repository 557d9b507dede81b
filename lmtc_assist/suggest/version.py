"""A model version's folder: a folder for each neural model, and one for the ranker.

The ranker's folder also holds the signals that were trained with it. An adapted version has one
more folder, with each adapted task's weights and, if the ranker weighs TAMLEC, a copy of that from
before any adaptation. Given the adapted one, the ranker would also move other tasks' concepts.
"""

import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lmtc_assist.errors import UnavailableError, UserError
from lmtc_assist.models.base import Model
from lmtc_assist.suggest import signals
from lmtc_assist.suggest.engine import Suggester
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.pipeline import untrained_ranker
from lmtc_assist.suggest.ranking import storage
from lmtc_assist.suggest.ranking.ranker import Ranker
from lmtc_assist.suggest.signals import NeuralSignal, Signal, Training
from lmtc_assist.suggest.signals.adaptation import Adaptation, AdaptedTasks
from lmtc_assist.suggest.signals.neural import Deferred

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
    folder: Path | None,
    index: CorpusIndex,
    device: str = "cpu",
    upgraded: int = sys.maxsize,
    ready: Mapping[str, Model] = {},
) -> Suggester:
    """The suggester of a version, or of none. Raises UserError if any part cannot be loaded.

    `upgraded` is the project's last revision under 0.2.0, for the versions of that release.
    `ready` has those of its models that are loaded already.
    """
    if folder is None:
        return Suggester(index)
    if not any((folder / part).is_dir() for part in (*signals.neural_models(), RANKER)):
        raise UserError(f"The model {folder.name} is missing from {folder.parent}.")
    notes: list[str] = []
    with _loading(folder):
        ranker, trained = load_ranking(folder, index, device, notes.append, upgraded)
        models = load_models(folder, index, device, ranker.signals, ready)
        return Suggester(index, ranker, [*trained, *models], notes)


def load_ranking(
    folder: Path, index: CorpusIndex, device: str, note: Callable[[str], None], upgraded: int = 0
) -> Ranking:
    """A version's ranker, with those of its signals that this machine can run."""
    ranker, trained = storage.load(folder / RANKER, upgraded), []
    for kind in signals.trained(Training.ONCE, Training.BY_FOLD):
        try:
            if kind.name in ranker.signals:
                trained.append(kind.load(folder / RANKER / kind.name, index, device))
        except UnavailableError as error:
            note(f"{error} {CARRYING_ON}")
    return Ranking(ranker, trained)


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


def load_models(
    folder: Path,
    index: CorpusIndex,
    device: str,
    needed: Collection[str] | None = None,
    ready: Mapping[str, Model] = {},
) -> list[Signal]:
    """The neural models that a version has, and its adaptation.

    Any but the `needed` ones load when they are first asked, since torch alone takes seconds.
    """

    def later(kind: type[NeuralSignal], place: Path) -> Model:
        with _loading(folder):
            return kind.load(place, index, device).model

    loaded: list[Signal] = []
    for name, kind in signals.neural_models().items():
        place = folder / name
        if kind.adapts and (folder / ADAPTATION).is_dir():
            tasks = AdaptedTasks.load(folder / ADAPTATION)
            loaded.append(Adaptation(index, kind.load(place, index, device).model, tasks))
            place = folder / ADAPTATION / name
        if name in ready:
            loaded.append(kind(index, ready[name]))
        elif place.is_dir() and (needed is None or name in needed):
            loaded.append(kind.load(place, index, device))
        elif place.is_dir():
            loaded.append(kind(index, Deferred(place, partial(later, kind, place))))
    return loaded
