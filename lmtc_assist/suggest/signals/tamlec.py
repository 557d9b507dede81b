"""TAMLEC as a signal."""

import json
from pathlib import Path
from typing import Any, Self, cast

from lmtc_assist.models.tamlec.settings import Settings
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.signals.base import TrainingSet
from lmtc_assist.suggest.signals.neural import NeuralSignal
from lmtc_assist.taxonomy import Taxonomy


class Tamlec(NeuralSignal):
    name = "tamlec"
    title = "TAMLEC"
    weight = 0.2
    worth = 0.02  # Its beam search runs again at each decision.
    settings = Settings
    reads_known = True
    adapts = True

    @classmethod
    def obstacle(cls, taxonomy: Taxonomy) -> str | None:
        return "follows paths, and this vocabulary is flat" if taxonomy.is_flat else None

    @classmethod
    def describe(cls, folder: Path) -> dict[str, Any]:
        model, tasks = (json.loads((folder / n).read_bytes()) for n in ("model.json", "tasks.json"))
        return {"task_level": model["task_level"], "tasks": tasks}

    @classmethod
    def fit(cls, data: TrainingSet) -> Self:
        from lmtc_assist.models.tamlec.train import train

        index = data.index
        given = index.taxonomy, data.documents, index.language, data.settings, data.run
        return cls(index, train(*given, data.task_level))

    def adapt(self, task: str, data: TrainingSet) -> Self:
        from lmtc_assist.models.tamlec import adapt, model

        adapted = adapt.adapt(cast(model.Tamlec, self.model), task, data.documents, data.run)
        return type(self)(self.index, adapted)

    @classmethod
    def load(cls, folder: Path, index: CorpusIndex, device: str) -> Self:
        from lmtc_assist.models.tamlec.model import load

        return cls(index, load(folder, index.taxonomy, device))
