"""Train the ranker out of sample, and keep its trees only if they beat the fixed weights."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np

from lmtc_assist.documents import FOLDS, HELD_OUT_FOLD, Document, fold
from lmtc_assist.errors import UnavailableError
from lmtc_assist.models.base import Progress
from lmtc_assist.suggest import pipeline, signals
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.ranking.parameters import Parameters
from lmtc_assist.suggest.ranking.ranker import Ranker
from lmtc_assist.suggest.signals import Signal, Training
from lmtc_assist.suggest.signals.base import TrainingSet
from lmtc_assist.suggest.signals.phrases import Phrases
from lmtc_assist.suggest.training import probe, stages
from lmtc_assist.suggest.training.examples import Collected
from lmtc_assist.suggest.training.judging import LARGEST_SLICE
from lmtc_assist.suggest.training.probe import Selection
from lmtc_assist.suggest.training.scorer import Scorer
from lmtc_assist.suggest.training.settings import Settings
from lmtc_assist.suggest.version import CARRYING_ON, Ranking
from lmtc_assist.text import Indexed, as_example

if TYPE_CHECKING:
    from lmtc_assist.models.runtime import Run

READING, FITTING = "Reading documents for the ranker", "Training the ranker's signals"
FEWEST_DOCUMENTS = 15

_FOLDS = [number for number in range(FOLDS) if number != HELD_OUT_FOLD]
_SMALLEST_SLICE = 30
_MANY_DOCUMENTS = 500
"""So many teach their language, however small a share of the project they are."""
_SHORT = 150
"""The mean number of distinct terms in texts such as abstracts. An act has about 250."""
_WHOLE_FOLDS = 1.25
_FOLDS_A_FIT = 3
_CANDIDATES_IN_ALL = 250_000


def reserved(documents: Sequence[Document] | Sequence[Indexed]) -> set[str]:
    """The fingerprints of the texts that neural models must not learn, so as to be judged."""
    return _reserved({document.fingerprint for document in documents if document.done})


def _reserved(marks: Iterable[str]) -> set[str]:
    first = sorted(mark for mark in marks if fold(mark) == _FOLDS[0])
    return set(first[:LARGEST_SLICE]) if len(first) >= _SMALLEST_SLICE else set()


def fixed_ranker(index: CorpusIndex) -> Ranker:
    """With no trees, for a version that learns from an index's finished documents."""
    many = {language for language, count in index.languages.items() if count >= _MANY_DOCUMENTS}
    ranker, languages = pipeline.untrained_ranker(), sorted(many.union(index.other_languages("")))
    return replace(ranker, parameters=replace(ranker.parameters, languages=languages))


class Trainer:
    """It teaches an empty index the finished documents, less the held-out fold.

    `counted` spares analysing those documents again. `revision` is that of a later one which is
    held out: the version must not take its phrases for corrections that came after the training.
    """

    def __init__(
        self,
        index: CorpusIndex,
        documents: Sequence[Document],
        settings: Settings,
        run: "Run",
        counted: Sequence[Indexed] = (),
        revision: int = 0,
    ) -> None:
        self._index, self._settings, self._run = index, settings, run
        ready = {document.id: document for document in counted}
        texts: dict[tuple[int, str, str], tuple[Document, Indexed]] = {}
        for number, document in enumerate(documents):
            if number % 500 == 0:
                run.report(Progress(READING, number, len(documents)))
            if document.done:
                indexed = ready.get(document.id) or as_example(document, index.language)
                # Copies count once, but records that share only a stock text are no copies.
                mark, title = indexed.fingerprint, " ".join(document.title.split())
                texts[fold(mark), mark, title] = document, indexed
        keys = sorted(key for key in texts if key[0] != HELD_OUT_FOLD)
        self._examples = [texts[key][1] for key in keys]
        self._revision = max(1, revision, *(example.revision for example in self._examples))
        index.teach(self._examples)
        kept_back = _reserved({mark for _, mark, _ in keys})
        self._reserved = sum(mark in kept_back for _, mark, _ in keys)
        self._folds: dict[int, list[Document]] = {}
        """The documents that the ranker learns from."""
        for place, key in enumerate(keys[: int(_WHOLE_FOLDS * settings.documents)]):
            if place < settings.documents or key[0] in self._folds:
                self._folds.setdefault(key[0], []).append(texts[key][0])
        self._documents = [document for own in self._folds.values() for document in own]
        self._reserved = min(self._reserved, len(self._documents))
        self._fitted: dict[tuple[type[Signal], int | None], Signal | None] = {}
        """By the group of folds that each was fitted without."""
        self._probing = False

    def train(self, models: Sequence[Signal] = ()) -> Ranking:
        """With a note where the fixed weights stay.

        `models` must not have learned the texts that `reserved` names for these documents.
        """
        settings, run, untrained = self._settings, self._run, fixed_ranker(self._index)
        if len(self._examples) < FEWEST_DOCUMENTS or not self._index.ids:
            run.note(
                "There are too few finished documents for a ranker, so fixed weights are used."
            )
            return Ranking(untrained)
        labels = fmean(len(document.accepted) for document in self._examples)
        depth = int(settings.candidates * np.clip(labels, 4, 14))
        parameters = replace(untrained.parameters, depth=depth, thorough=settings.thorough)
        parameters = replace(parameters, revision=self._revision)
        chosen = self._choose(parameters)
        parameters = replace(parameters, detailed=chosen.detailed)
        judged = list(models) if self._reserved else []
        if not chosen.detailed:  # The models must then gain so much that fewer documents show it.
            self._reserved = min(self._reserved, LARGEST_SLICE // 2)
        collected = self._collect(parameters, [chosen], models=judged)[chosen]
        kinds = [type(model) for model in judged]
        fitted = stages.fit(collected, kinds, self._reserved, chosen.detailed, settings, run)
        if fitted is None:
            run.note("A ranker did no better in cross-validation, so fixed weights are used.")
            return Ranking(untrained)
        if models and not judged and settings.prune:
            run.note(
                "There are too few documents to judge the neural models, so they have no weight."
            )
        weighed = {model.name for model in (models if judged or settings.prune else ())}
        unjudged = [s for s in signals.trained(Training.RESERVED) if s.name not in weighed]
        parameters = replace(parameters, mixed={signal.name: signal.weight for signal in unjudged})
        self._fitted = {key: own for key, own in self._fitted.items() if key[1] is None or not own}
        trained = self._fit(None, chosen.has)
        names = [s.name for s in (*signals.trained(Training.NONE), *unjudged) if chosen.has(s)]
        names += [signal.name for signal in trained]
        names += [model.name for model in judged if fitted.weighs(model.name)]
        ranker = Ranker(
            tuple(names), parameters, fitted.first, fitted.second, self._learned, fitted.regression
        )
        return Ranking(ranker, trained)

    def update(self, earlier: Ranking) -> Ranking:
        """The same trees, which know neither concepts nor words, over up-to-date signals."""
        parameters = replace(earlier.ranker.parameters, revision=self._revision)
        ranker = replace(earlier.ranker, parameters=parameters, learned=self._learned)
        kept = [signal for signal in earlier.signals if signal.training is Training.ONCE]
        stale = {type(signal) for signal in earlier.signals if signal not in kept}
        trained = [*self._fit(None, stale.__contains__), *kept]
        gone = {kind.name for kind in stale} - {signal.name for signal in trained}
        names = tuple(name for name in ranker.signals if name not in gone)
        return Ranking(replace(ranker, signals=names), trained)

    @property
    def _learned(self) -> frozenset[str]:
        return frozenset(concept for example in self._examples for concept in example.accepted)

    def _choose(self, parameters: Parameters) -> Selection:
        index, settings = self._index, self._settings
        is_small = len(self._examples) <= settings.documents
        stated = index.signal(Phrases).usually_stated(index.visible())
        self._probing = settings.prune
        available = [type(signal) for signal in self._fit(next(iter(self._folds)), bool)]
        collect = partial(self._collect, parameters)
        is_short = fmean(len(example.terms) for example in self._examples) <= _SHORT
        project = len(self._documents), is_small, is_short, stated
        chosen = probe.choose(available, *project, collect, settings, self._run)
        if self._probing:
            self._probing = False
            self._fitted = {k: own for k, own in self._fitted.items() if k[1] or not own}
        return chosen

    def _group(self, number: int) -> int:
        """The first of the folds that share a fit with one. Nine fits would take too long."""
        size = _FOLDS_A_FIT if len(self._folds) > _FOLDS_A_FIT else 1
        return _FOLDS[_FOLDS.index(number) // size * size]

    def _fit(self, without: int | None, wanted: Callable[[type[Signal]], bool]) -> list[Signal]:
        """Without the group of that fold, or with every document."""
        group = without and self._group(without)
        examples = [d for d in self._examples if self._group(fold(d.fingerprint)) != group]
        data = TrainingSet(self._index, self._documents, examples, self._settings, self._run)
        data = replace(data, probing=self._probing)
        fitted: list[Signal] = []
        for kind in filter(wanted, signals.trained(Training.ONCE, Training.BY_FOLD)):
            key = kind, group if kind.training is Training.BY_FOLD else None
            if key not in self._fitted:
                self._run.report(Progress(FITTING, 0, 0))
                try:
                    self._fitted[key] = kind.fit(data)
                except UnavailableError as error:
                    self._run.note(f"{error} {CARRYING_ON}")
                    self._fitted[key] = None
            fitted += filter(None, [self._fitted[key]])
        return fitted

    def _collect(
        self,
        parameters: Parameters,
        selections: Sequence[Selection],
        probed: int = 0,
        models: Sequence[Signal] = (),
    ) -> dict[Selection, Collected | None]:
        """The examples of all the ranker's documents, or of the first `probed`."""
        index, total = self._index, min(probed or len(self._documents), len(self._documents))
        if not probed:
            # A small project can afford to learn how to order the far end of a long list too.
            deep = int(np.clip(_CANDIDATES_IN_ALL // total, parameters.depth, 1_000))
            parameters = replace(parameters, depth=deep)

        def is_used(kind: type[Signal]) -> bool:
            return any(selection.has(kind) for selection in selections)

        instant = [index.signal(kind) for kind in filter(is_used, signals.trained(Training.NONE))]
        scorer = Scorer(index, parameters, selections, total, self._run)
        for number, documents in self._folds.items():
            if documents := documents[: total - scorer.documents]:
                used = [*instant, *self._fit(number, is_used)]
                if probed:
                    scorer.probe(documents, used)
                else:
                    scorer.score(documents, used, models, self._reserved)
        return scorer.finish()
