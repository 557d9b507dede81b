"""Meta-LMTC as a signal."""

import tomllib
from pathlib import Path
from typing import Self

from lmtc_assist.errors import UnavailableError
from lmtc_assist.models.meta_lmtc.settings import Settings
from lmtc_assist.models.settings import from_table
from lmtc_assist.resources import RECIPES
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.signals.base import TrainingSet
from lmtc_assist.suggest.signals.neural import NeuralSignal

_WITHOUT_DOWNLOAD = RECIPES / "meta_lmtc" / "cpu.toml"


class MetaLmtc(NeuralSignal):
    name = "meta-lmtc"
    title = "Meta-LMTC"
    weight = 0.25
    settings = Settings
    meta_learns = True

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
