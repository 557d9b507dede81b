"""Train the ranker out of sample, and keep its trees only if they beat the fixed weights."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np

from lmtc_assist.documents import FOLDS, HELD_OUT_FOLD, Document, fold
from lmtc_assist.errors import UnavailableError
from lmtc_assist.models.base import Progress
from lmtc_assist.suggest import pipeline, signals
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.query import Query
from lmtc_assist.suggest.ranking.parameters import Parameters
from lmtc_assist.suggest.ranking.ranker import Ranker
from lmtc_assist.suggest.signals import NeuralSignal, Signal, Training
from lmtc_assist.suggest.signals.base import TrainingSet
from lmtc_assist.suggest.training import stages
from lmtc_assist.suggest.training.examples import Collector, moments
from lmtc_assist.suggest.training.settings import Settings
from lmtc_assist.suggest.version import CARRYING_ON, Ranking
from lmtc_assist.text import Indexed, analyze, as_example

if TYPE_CHECKING:
    from lmtc_assist.models.runtime import Run

READING, FITTING = "Reading documents for the ranker", "Training the ranker's signals"
SCORING = "Scoring documents out of sample"
FEWEST_DOCUMENTS = 15

_FOLDS = [number for number in range(FOLDS) if number != HELD_OUT_FOLD]
_SMALLEST_SLICE = 30
_MANY_DOCUMENTS = 500
"""So many teach their language, however small a share of the project they are."""
_BATCH = 64
_LACKING_EVERY = 32
_CANDIDATES_IN_ALL = 250_000


def reserved(documents: Sequence[Document]) -> set[str]:
    """The fingerprints of the texts that neural models must not learn, so as to be judged."""
    return _reserved({document.fingerprint for document in documents if document.done})


def _reserved(marks: Iterable[str]) -> set[str]:
    first = sorted(mark for mark in marks if fold(mark) == _FOLDS[0])
    return set(first[: stages.LARGEST_SLICE]) if len(first) >= _SMALLEST_SLICE else set()


def fixed_ranker(index: CorpusIndex) -> Ranker:
    """With no trees, for a version that learns from an index's finished documents."""
    many = {language for language, count in index.languages.items() if count >= _MANY_DOCUMENTS}
    ranker, languages = pipeline.untrained_ranker(), sorted(many.union(index.other_languages("")))
    return replace(ranker, parameters=replace(ranker.parameters, languages=languages))


class Trainer:
    """It teaches an empty index the finished documents, less the held-out fold.

    `counted` spares analysing those documents again.
    """

    def __init__(
        self,
        index: CorpusIndex,
        documents: Sequence[Document],
        settings: Settings,
        run: "Run",
        counted: Sequence[Indexed] = (),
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
        index.teach(self._examples)
        kept_back = _reserved({mark for _, mark, _ in keys})
        self._reserved = sum(mark in kept_back for _, mark, _ in keys)
        self._folds: dict[int, list[Document]] = {}
        """The documents that the ranker learns from."""
        for place, key in enumerate(keys):
            if place < settings.documents or key[0] in self._folds:
                self._folds.setdefault(key[0], []).append(texts[key][0])
        self._documents = [document for own in self._folds.values() for document in own]
        self._once: dict[type[Signal], Signal | None] = {}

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
        parameters = replace(parameters, revision=max(1, *(d.revision for d in self._examples)))
        judged = list(models) if self._reserved else []
        collected = {k: c.finish() for k, c in self._collect(parameters, judged).items()}
        fitted = stages.fit(collected, [type(m) for m in judged], self._reserved, settings, run)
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
        run.report(Progress(FITTING, 0, 1))
        trained = self._fit(None, fitted.dropped)
        names = [signal.name for signal in (*signals.trained(Training.NONE), *unjudged)]
        names += [signal.name for signal in trained]
        names += [model.name for model in judged if fitted.weighs(model.name)]
        learned = frozenset(concept for d in self._examples for concept in d.accepted)
        ranker = Ranker(
            tuple(names), parameters, fitted.first, fitted.second, learned, fitted.regression
        )
        return Ranking(ranker, trained)

    def _fit(self, without_fold: int | None, dropped: Sequence[type[Signal]] = ()) -> list[Signal]:
        examples = [d for d in self._examples if fold(d.fingerprint) != without_fold]
        data = TrainingSet(self._index, self._documents, examples, self._settings, self._run)
        fitted = []
        for kind in signals.trained(Training.ONCE, Training.BY_FOLD):
            if kind in dropped:
                continue
            try:
                signal = self._once[kind] if kind in self._once else kind.fit(data)
            except UnavailableError as error:
                self._run.note(f"{error} {CARRYING_ON}")
                signal = self._once[kind] = None
            if kind.training is Training.ONCE:
                self._once[kind] = signal
            fitted += [signal] if signal else []
        return fitted

    def _collect(
        self, parameters: Parameters, models: Sequence[Signal]
    ) -> dict[type[Signal] | None, Collector]:
        """The examples with every signal and, by each signal that is on trial, without that."""
        index, total = self._index, len(self._documents)
        # A small project can afford to learn how to order the far end of a long list too.
        deep = int(np.clip(_CANDIDATES_IN_ALL // total, parameters.depth, 1_000))
        instant = [index.signal(kind) for kind in signals.trained(Training.NONE)]
        collectors: dict[type[Signal] | None, Collector] = {
            None: Collector(index, self._run.random(SCORING))
        }
        for number, documents in self._folds.items():
            self._run.report(Progress(SCORING, collectors[None].documents, total))
            trained = self._fit(number)
            for signal in (
                trained if self._settings.prune and not collectors[None].documents else ()
            ):
                if signal.training is Training.BY_FOLD:
                    collectors[type(signal)] = Collector(index, self._run.random(SCORING))
            used = [*instant, *trained]
            self._score(documents, used, models, replace(parameters, depth=deep), collectors)
        return collectors

    def _score(
        self,
        documents: Sequence[Document],
        used: Sequence[Signal],
        models: Sequence[Signal],
        parameters: Parameters,
        collectors: dict[type[Signal] | None, Collector],
    ) -> None:
        """Collect one fold. The models are asked about the reserved documents, which come first.

        For the others they give only dense scores, which a text's own labels did not shape.

        The counts hide the whole fold: leaving out one document would lower them by exactly its own
        labels, and trees learn to read that. Its other documents are still neighbours.
        """
        index, run, number = self._index, self._run, fold(documents[0].fingerprint)
        visible = replace(index.visible(lambda d: fold(d.fingerprint) == number), hidden=None)
        trained = [signal for signal in used if signal.training is not Training.NONE]
        for start in range(0, len(documents), _BATCH):
            done, batch = collectors[None].documents, documents[start : start + _BATCH]
            run.report(Progress(SCORING, done, len(self._documents)))
            texts = [analyze(document, index.language) for document in batch]
            random, states = run.random(SCORING, done), pipeline.encode(used, texts)
            asked = texts[: max(0, self._reserved - done)] if models else []
            for own, predicted in zip(states, pipeline.encode(models, asked), strict=False):
                own |= predicted
            for model in (model for model in models if isinstance(model, NeuralSignal)):
                learned = model.encode_learned(texts[len(asked) :])
                for own, state in zip(states[len(asked) :], learned, strict=False):
                    own[model] = state
            # A few do without the last trained signals, as on a machine that lacks their packages.
            for ordinal, own in enumerate(states[len(asked) :], done + len(asked)):
                if (lacking := ordinal % _LACKING_EVERY) < len(trained):
                    for signal in trained[-1 - lacking :]:
                        del own[signal]
            partial = [moments(document, index.taxonomy, random) for document in batch]
            queries = [[Query.about(m, index, visible, parameters) for m in own] for own in partial]
            bare = pipeline.condition(states, [own[0] for own in queries])
            later = [(first, q) for first, own in zip(bare, queries, strict=True) for q in own[1:]]
            begun = iter(pipeline.condition([s for s, _ in later], [q for _, q in later]))
            for document, first, asks in zip(batch, bare, queries, strict=True):
                lists = [first, *(next(begun) for _ in asks[1:])]
                for without, collector in collectors.items():
                    fewer = [
                        {s: v for s, v in own.items() if type(s) is not without} for own in lists
                    ]
                    collector.add(document.accepted, zip(fewer, asks, strict=True))
