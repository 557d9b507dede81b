"""A neural model as a signal. Torch loads only when one is trained or loaded."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from lmtc_assist.documents import Document
from lmtc_assist.models.base import Model, Scored
from lmtc_assist.suggest.arrays import Features, Rows, places
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.query import Query
from lmtc_assist.suggest.signals.base import Candidates, Signal, Training, TrainingSet
from lmtc_assist.taxonomy import Taxonomy
from lmtc_assist.text import AnalyzedText
from lmtc_assist.text.analysis import AnalyzedDocument

_DEPTH = 30
_LEAST = 0.01
"""Following less likely paths is most of a beam search's work, and tells the ranker little."""


class Predictions(NamedTuple):
    document: Document
    best: dict[str, Scored]


class Deferred(NamedTuple):
    """A model that loads when it is first needed."""

    folder: Path
    load: Callable[[], Model]


class NeuralSignal(Signal[Predictions]):
    """It has a table of its own in a recipe, a folder in a version, and is an engine too."""

    training = Training.RESERVED
    settings: ClassVar[type]
    """The dataclass of its table."""
    reads_known: ClassVar[bool] = False
    """Whether its predictions depend on a document's known labels."""
    adapts: ClassVar[bool] = False
    """Whether it can be adapted to one task."""
    meta_learns: ClassVar[bool] = False
    """Whether its training has a meta phase."""

    def __init__(self, index: CorpusIndex, model: Model | Deferred) -> None:
        super().__init__(index)
        self._model, self._lock = model, threading.Lock()

    @property
    def model(self) -> Model:
        with self._lock:
            if isinstance(self._model, Deferred):
                self._model = self._model.load()
            return self._model

    @classmethod
    def obstacle(cls, taxonomy: Taxonomy) -> str | None:
        """Why it cannot be trained on a taxonomy, as a clause that follows its title."""
        return None

    @classmethod
    def describe(cls, folder: Path) -> dict[str, Any]:
        """What a saved one adds to its version's manifest."""
        return {}

    def adapt(self, task: str, data: TrainingSet) -> Self:
        raise NotImplementedError

    def encode(self, texts: Sequence[AnalyzedText]) -> list[Predictions]:
        return self._predict([AnalyzedDocument("", t.text, t.title, analysis=t) for t in texts])

    @cached_property
    def dense(self) -> Signal | None:
        """A signal of its own for any score that it gives every concept without torch.

        No text's own labels shaped that score, so it can be judged on texts that the model learned.
        """
        return None

    def condition(
        self, states: Sequence[Predictions], queries: Sequence[Query]
    ) -> list[Predictions]:
        revised = list(states)
        documents = [
            replace(state.document, known=query.document.known, rejected=query.document.rejected)
            for state, query in zip(states, queries, strict=True)
        ]
        if self.reads_known:
            begun = [n for n, document in enumerate(documents) if document.known]
            for n, found in zip(begun, self._predict([documents[n] for n in begun]), strict=True):
                revised[n] = found
        elif queries and len(rows := queries[0].among):  # A batch has one list.
            among = [self.index.ids[row] for row in rows.tolist()]
            for n, ranked in enumerate(self.model.rank(documents, _DEPTH, among)):
                revised[n] = revised[n]._replace(
                    document=documents[n], best=_by_id(ranked) | revised[n].best
                )
        return revised

    def candidates(self, state: Predictions, query: Query) -> Candidates:
        return Candidates(self.index.rows(state.best))

    def features(self, state: Predictions, query: Query, rows: Rows) -> Features:
        """Zero for a concept that is not among its best."""
        scores, row = np.zeros(len(rows) + 1), self.index.row
        at = places(rows, len(row))[self.index.rows(state.best)]
        scores[at] = [scored.score for scored in state.best.values() if scored.id in row]
        return {self.name: scores[:-1]}

    def path(self, state: Predictions, concept: str) -> Scored | None:
        return scored if (scored := state.best.get(concept)) and scored.path else None

    def save(self, folder: Path) -> None:
        self.model.save(folder)

    def _predict(self, documents: Sequence[Document]) -> list[Predictions]:
        rankings = self.model.rank(documents, _DEPTH, least=_LEAST) if documents else []
        return list(map(Predictions, documents, map(_by_id, rankings)))


def _by_id(ranked: Sequence[Scored]) -> dict[str, Scored]:
    return {scored.id: scored for scored in ranked}
