"""Train the ranker out of sample, and keep it only if it beats the fixed weights."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np

from lmtc_assist.documents import FOLDS, HELD_OUT_FOLD, Document, fold
from lmtc_assist.errors import ModelUnavailableError
from lmtc_assist.models.base import Model, Progress
from lmtc_assist.suggest import opinions, stages
from lmtc_assist.suggest.candidates import Case
from lmtc_assist.suggest.examples import Collector, moments
from lmtc_assist.suggest.knowledge import Knowledge
from lmtc_assist.suggest.linear import LinearTree
from lmtc_assist.suggest.ranker import Ranker
from lmtc_assist.suggest.semantic import Semantic
from lmtc_assist.suggest.settings import Settings
from lmtc_assist.suggest.signals import Signals
from lmtc_assist.taxonomy import Taxonomy
from lmtc_assist.text import Indexed
from lmtc_assist.text.words import base_language
from lmtc_assist.threads import usable_cores

if TYPE_CHECKING:
    from lmtc_assist.models.runtime import Run

READING, LINEAR = "Reading documents for the ranker", "Training the linear model"
SCORING = "Scoring documents out of sample"
FEWEST_DOCUMENTS = 15

_FOLDS = [number for number in range(FOLDS) if number != HELD_OUT_FOLD]
_SMALLEST_SLICE = 30
_BATCH = 64
_LACKING_EVERY = 32
_LONGEST_READ = 4_000
_CANDIDATES_IN_ALL = 250_000


def reserved(documents: Sequence[Document]) -> set[str]:
    """The fingerprints of the texts that neural models must not learn, so as to be judged."""
    return _reserved({document.fingerprint for document in documents if document.done})


def _reserved(marks: Iterable[str]) -> set[str]:
    first = sorted(mark for mark in marks if fold(mark) == _FOLDS[0])
    return set(first[: stages.LARGEST_SLICE]) if len(first) >= _SMALLEST_SLICE else set()


def train(
    taxonomy: Taxonomy,
    documents: Sequence[Document],
    language: str,
    settings: Settings,
    run: "Run",
    models: Mapping[str, Model] | None = None,
    counted: Sequence[Indexed] = (),
) -> Ranker | None:
    """None, with a note, where the fixed weights should stay. The held-out fold is not read.

    `models` must not have learned the texts that `reserved` names for these documents.
    `counted` spares counting the terms of those documents again.
    """
    return Trainer(taxonomy, documents, language, settings, run, counted).train(models or {})


class Trainer:
    """An experiment may override `knowledge` and `signals`."""

    def __init__(
        self,
        taxonomy: Taxonomy,
        documents: Sequence[Document],
        language: str,
        settings: Settings,
        run: "Run",
        counted: Sequence[Indexed] = (),
    ) -> None:
        if settings.linear and not LinearTree.can_train():
            run.note("The package omikuji is not installed, so the linear signal is left out.")
            settings = replace(settings, linear=False)
        self.taxonomy, self.language = taxonomy, language
        self._settings, self._run = settings, run
        ready = {document.id: document for document in counted}
        texts: dict[tuple[int, str, str], tuple[Document, Indexed]] = {}
        for number, document in enumerate(documents):
            if number % 500 == 0:
                run.report(Progress(READING, number, len(documents)))
            if document.done:
                indexed = ready.get(document.id) or Indexed.of(document, language)
                # Copies count once, but records that share only a stock text are no copies.
                mark, title = indexed.fingerprint, " ".join(document.title.split())
                texts[fold(mark), mark, title] = document, indexed
        keys = sorted(key for key in texts if key[0] != HELD_OUT_FOLD)
        self.indexed = [texts[key][1] for key in keys]
        kept_back = _reserved({mark for _, mark, _ in keys})
        self._reserved = sum(mark in kept_back for _, mark, _ in keys)
        self._folds: dict[int, list[Document]] = {}
        """The documents that the ranker learns from."""
        for place, key in enumerate(keys):
            if place < settings.documents or key[0] in self._folds:
                self._folds.setdefault(key[0], []).append(texts[key][0])
        self._total = sum(map(len, self._folds.values()))

    def knowledge(self) -> Knowledge:
        knowledge = Knowledge(self.taxonomy, self.language)
        knowledge.teach(self.indexed)
        return knowledge

    def signals(self, without_fold: int | None) -> Signals:
        linear = None
        if self._settings.linear:
            learned = [d for d in self.indexed if fold(d.fingerprint) != without_fold]
            linear = LinearTree.train(learned, usable_cores())
        return Signals(self.taxonomy, linear, self.semantic)

    @cached_property
    def semantic(self) -> Semantic | None:
        settings, run = self._settings, self._run
        english = base_language(self.language) == "en"
        if not (encoder := settings.encoder if english else settings.multilingual_encoder):
            return None
        characters = min(settings.text_characters // self._total, _LONGEST_READ)
        try:
            return Semantic.build(self.taxonomy, encoder, settings.name_characters, characters, run)
        except ModelUnavailableError as error:
            run.note(f"{error} The other signals carry on without it.")
            return None

    def train(self, models: Mapping[str, Model]) -> Ranker | None:
        settings, run = self._settings, self._run
        if len(self.indexed) < FEWEST_DOCUMENTS or not self.taxonomy.offered:
            run.note(
                "There are too few finished documents for a ranker, so fixed weights are used."
            )
            return None
        judged = self._reserved if models else 0
        untried = () if judged or not settings.prune else tuple(models)
        models = models if judged else {}
        labels = fmean(len(document.accepted) for document in self.indexed)
        depth = int(settings.candidates * np.clip(labels, 4, 14))
        collected, *unlinear = [c.finish() for c in self._collect(depth, models, judged)]
        other = next(iter(unlinear), None)
        fitted = collected and stages.fit(collected, other, [*models], judged, settings, run)
        if fitted is None:
            run.note("A ranker did no better in cross-validation, so fixed weights are used.")
            return None
        if untried:
            run.note(
                "There are too few documents to judge the neural models, so they have no weight."
            )
        run.report(Progress(LINEAR, 0, 1))
        linear = self.signals(None).linear if fitted.linear else None
        signals = Signals(self.taxonomy, linear, self.semantic if fitted.semantic else None)
        learned = frozenset(concept for d in self.indexed for concept in d.accepted)
        trees = fitted.first, fitted.second
        return Ranker(signals, depth, *trees, (*models, *untried), settings.thorough, learned)

    def _collect(self, depth: int, models: Mapping[str, Model], judged: int) -> list[Collector]:
        """The examples with every signal and, if the linear tree is on trial, without that."""
        # A small project can afford to learn how to order the far end of a long list too.
        deep = int(np.clip(_CANDIDATES_IN_ALL // self._total, depth, 1_000))
        knowledge = self.knowledge()
        count = 2 if self._settings.linear and self._settings.prune else 1
        collectors = [Collector(deep, self._run.random(SCORING)) for _ in range(count)]
        for number, documents in self._folds.items() if len(knowledge.index.owner) else ():
            self._run.report(Progress(SCORING, collectors[0].documents, self._total))
            self._score(knowledge, documents, self.signals(number), models, judged, collectors)
        return collectors

    def _score(
        self,
        knowledge: Knowledge,
        documents: Sequence[Document],
        signals: Signals,
        models: Mapping[str, Model],
        judged: int,
        collectors: list[Collector],
    ) -> None:
        """Collect one fold. The models are asked about the first `judged` documents of all.

        The counts hide the whole fold: leaving out one document would lower them by exactly its own
        labels, and trees learn to read that.
        """
        run, total, thorough = self._run, self._total, self._settings.thorough
        collector, *unlinear = collectors
        taxonomy, number = knowledge.taxonomy, fold(documents[0].fingerprint)
        visible = knowledge.precedents.visible(lambda d: fold(d.fingerprint) == number)
        # A few documents do without the trained signals, as on a machine that lacks their packages.
        lacking = {0: Signals(taxonomy, signals.linear, None), 1: Signals(taxonomy, None, None)}
        for start in range(0, len(documents), _BATCH):
            run.report(Progress(SCORING, collector.documents, total))
            batch = documents[start : start + _BATCH]
            random = run.random(SCORING, collector.documents)
            readings = knowledge.read_all(batch)
            terms = [reading.terms for reading in readings]
            clues = signals.read(batch, terms)
            for place, ordinal in enumerate(
                range(collector.documents, collector.documents + len(batch))
            ):
                if ordinal >= judged and (fewer := lacking.get(ordinal % _LACKING_EVERY)):
                    (clues[place],) = fewer.read([batch[place]], [terms[place]])
            states = [moments(document, taxonomy, random) for document in batch]
            asked = max(0, judged - collector.documents)
            heard = iter(_ask(models, batch[:asked], states[:asked]))
            for document, reading, clue, own in zip(batch, readings, clues, states, strict=True):
                neighbours = knowledge.nearest(document, reading)
                case = Case(knowledge, document, reading, clue, neighbours, visible, thorough)
                said = [next(heard, {}) for _ in own]
                collector.add(case, own, said)
                for other in unlinear:
                    other.add(case.given(clue.without_linear()), own, said)


def _ask(
    models: Mapping[str, Model], documents: Sequence[Document], states: Sequence[list[Document]]
) -> list[opinions.Opinions]:
    first = opinions.consult(models, documents) if documents else []
    repeated = [said for said, own in zip(first, states, strict=True) for _ in own]
    return opinions.reconsider(models, [state for own in states for state in own], repeated)
