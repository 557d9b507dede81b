"""Meta-LMTC as a signal."""

import tomllib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self, cast

import numpy as np

from lmtc_assist.documents import Document
from lmtc_assist.errors import UnavailableError
from lmtc_assist.models.meta_lmtc.settings import Settings
from lmtc_assist.models.settings import from_table
from lmtc_assist.resources import RECIPES
from lmtc_assist.suggest.arrays import Features, Rows
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.query import Query
from lmtc_assist.suggest.signals.base import TrainingSet
from lmtc_assist.suggest.signals.neural import NeuralSignal, Predictions
from lmtc_assist.text import AnalyzedText

if TYPE_CHECKING:
    from lmtc_assist.models.meta_lmtc.model import MetaLmtc as Model

_WITHOUT_DOWNLOAD = RECIPES / "meta_lmtc" / "cpu.toml"


class MetaLmtc(NeuralSignal):
    name = "meta-lmtc"
    title = "Meta-LMTC"
    weight = 0.25
    settings = Settings
    meta_learns = True

    def encode(self, texts: Sequence[AnalyzedText]) -> list[Predictions]:
        states = super().encode(texts)
        for n, state in enumerate(self.encode_learned(texts)):
            states[n] = states[n]._replace(dense=state.dense)
        return states

    def encode_learned(self, texts: Sequence[AnalyzedText]) -> list[Predictions]:
        """The semantic path is frozen, and leaves a concept's own examples out of its score."""
        if not texts or not (semantic := getattr(self.model, "semantic", None)):
            return []
        pairs = zip(texts, semantic.score(texts), strict=True)
        return [Predictions(Document("", t.text, t.title), {}, s[self._numbers]) for t, s in pairs]

    def features(self, state: Predictions, query: Query, rows: Rows) -> Features:
        features = super().features(state, query, rows)
        if state.dense is not None:
            features[f"{self.name}_semantic"] = state.dense[rows]
        return features

    @cached_property
    def _numbers(self) -> Rows:
        """The model's own number for each row."""
        return cast("Model", self.model).space.find(np.array(self.index.ids))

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
