"""The registry of signals. A new signal is one module here, and one line of `SIGNALS`."""

from lmtc_assist.suggest.signals.base import Signal, Training
from lmtc_assist.suggest.signals.compounds import Compounds
from lmtc_assist.suggest.signals.cooccurrence import Cooccurrence
from lmtc_assist.suggest.signals.lexicon import Wordings
from lmtc_assist.suggest.signals.linear import Linear
from lmtc_assist.suggest.signals.meta_lmtc import MetaLmtc
from lmtc_assist.suggest.signals.multilingual import Multilingual
from lmtc_assist.suggest.signals.names import Names
from lmtc_assist.suggest.signals.neighbours import Neighbours
from lmtc_assist.suggest.signals.neural import NeuralSignal
from lmtc_assist.suggest.signals.phrases import Phrases
from lmtc_assist.suggest.signals.proximity import Proximity
from lmtc_assist.suggest.signals.relatives import Relatives
from lmtc_assist.suggest.signals.semantic import Semantic
from lmtc_assist.suggest.signals.spellings import Spellings
from lmtc_assist.suggest.signals.tamlec import Tamlec

SIGNALS: list[type[Signal]] = [
    Names,
    Compounds,
    Spellings,
    Wordings,
    Phrases,
    Neighbours,
    Cooccurrence,
    Relatives,
    Proximity,
    Multilingual,
    Linear,
    Semantic,
    MetaLmtc,
    Tamlec,
]
"""Slower ones come later. Where either of two would do, training keeps the earlier."""


def trained(*ways: Training) -> list[type[Signal]]:
    return [signal for signal in SIGNALS if signal.training in ways]


def neural_models() -> dict[str, type[NeuralSignal]]:
    """By name, the signals that have a recipe table and an engine of their own."""
    return {signal.name: signal for signal in SIGNALS if issubclass(signal, NeuralSignal)}


def adaptable() -> type[NeuralSignal]:
    """The model that `adapt` trains on one task."""
    return next(model for model in neural_models().values() if model.adapts)


def meta_learner() -> type[NeuralSignal]:
    """The model that the Training page's "Meta-train" trains by itself."""
    return next(model for model in neural_models().values() if model.meta_learns)
