"""Meta-LMTC as a signal."""

from pathlib import Path
from typing import Self

from lmtc_assist.models.meta_lmtc.settings import Settings
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.signals.base import TrainingSet
from lmtc_assist.suggest.signals.neural import NeuralSignal


class MetaLmtc(NeuralSignal):
    name = "meta-lmtc"
    title = "Meta-LMTC"
    weight = 0.25
    settings = Settings

    @classmethod
    def fit(cls, data: TrainingSet) -> Self:
        from lmtc_assist.models.meta_lmtc.train import train

        taxonomy, language = data.index.taxonomy, data.index.language
        return cls(data.index, train(taxonomy, data.documents, language, data.settings, data.run))

    @classmethod
    def load(cls, folder: Path, index: CorpusIndex, device: str) -> Self:
        from lmtc_assist.models.meta_lmtc.model import load

        return cls(index, load(folder, index.taxonomy, device))
