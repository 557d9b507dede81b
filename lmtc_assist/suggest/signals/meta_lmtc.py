"""Meta-LMTC as a signal."""

import tomllib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.errors import UnavailableError
from lmtc_assist.models.meta_lmtc.semantic import FILE, SemanticPath
from lmtc_assist.models.meta_lmtc.settings import Settings
from lmtc_assist.models.settings import from_table
from lmtc_assist.resources import RECIPES
from lmtc_assist.suggest.arrays import Features, Rows, best
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.query import SIGNAL_QUOTA, Query
from lmtc_assist.suggest.signals.base import Candidates, Signal, Training, TrainingSet
from lmtc_assist.suggest.signals.neural import Deferred, NeuralSignal
from lmtc_assist.text import AnalyzedText

_WITHOUT_DOWNLOAD = RECIPES / "meta_lmtc" / "cpu.toml"


class SemanticScores(Signal[NDArray[np.float32]]):
    """A state is the text's vector."""

    name = "meta-lmtc_semantic"
    title = "Meta-LMTC's semantic path"
    training = Training.RESERVED

    def __init__(self, index: CorpusIndex, path: SemanticPath) -> None:
        super().__init__(index)
        self._path, self._columns = path, path.columns(index.taxonomy, index.ids)

    def encode(self, texts: Sequence[AnalyzedText]) -> list[NDArray[np.float32]]:
        return list(self._path.embed([text.terms for text in texts]))

    def candidates(self, state: NDArray[np.float32], query: Query) -> Candidates:
        """Only of a given list. What no other signal finds would never reach the top of all."""
        scores = self._path.score(state, self._columns[query.among])
        return Candidates(best(query.among, scores, 2 * SIGNAL_QUOTA))

    def features(self, state: NDArray[np.float32], query: Query, rows: Rows) -> Features:
        return {self.name: self._path.score(state, self._columns[rows])}


class MetaLmtc(NeuralSignal):
    name = "meta-lmtc"
    title = "Meta-LMTC"
    weight = 0.25
    worth = 0.01
    settings = Settings
    meta_learns = True

    @cached_property
    def dense(self) -> Signal | None:
        if not isinstance(model := self._model, Deferred):
            path = getattr(model, "semantic", None)
        else:
            path = SemanticPath.load(model.folder) if (model.folder / FILE).exists() else None
        return SemanticScores(self.index, path) if path else None

    @classmethod
    def fit(cls, data: TrainingSet) -> Self:
        from lmtc_assist.models.meta_lmtc.train import train

        given = data.index.taxonomy, data.documents, data.index.language
        try:
            return cls(data.index, train(*given, data.settings, data.run))
        except UnavailableError as error:
            data.run.note(f"{error} Meta-LMTC has the cpu recipe's settings instead.")
        # A transformer's rates would teach another base model nothing, so all of them change.
        settings = from_table(Settings, tomllib.loads(_WITHOUT_DOWNLOAD.read_text("utf-8")))
        return cls(data.index, train(*given, settings, data.run))

    @classmethod
    def load(cls, folder: Path, index: CorpusIndex, device: str) -> Self:
        from lmtc_assist.models.meta_lmtc.model import load

        return cls(index, load(folder, index.taxonomy, device))
