"""The way from documents to scores: signals, candidates, ranker. It is the same trained or not."""

import threading
from collections import OrderedDict
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from lmtc_assist.documents import Document
from lmtc_assist.errors import UserError
from lmtc_assist.suggest.candidates import States, describe, shortlist
from lmtc_assist.suggest.index import CorpusIndex, Hidden
from lmtc_assist.suggest.query import Query
from lmtc_assist.suggest.ranking import fixed
from lmtc_assist.suggest.ranking.parameters import fitted
from lmtc_assist.suggest.ranking.ranker import Ranker, owned
from lmtc_assist.suggest.signals import SIGNALS, NeuralSignal, Signal, Training
from lmtc_assist.suggest.signals.adaptation import Adaptation
from lmtc_assist.text import AnalyzedText, analyze
from lmtc_assist.text.languages import stated_language

_REMEMBERED = 24


class Ranked(NamedTuple):
    states: States
    scores: dict[str, float]
    unstated: set[str]
    """The concepts that only similar documents support, where labels are usually stated."""


def untrained_ranker() -> Ranker:
    mixed = {signal.name: signal.weight for signal in SIGNALS if signal.weight}
    signals = tuple(signal.name for signal in SIGNALS if signal.blended or signal.weight)
    return Ranker(signals, replace(fitted(), mixed=mixed))


def encode(signals: Sequence[Signal], texts: Sequence[AnalyzedText]) -> list[dict[Signal, Any]]:
    encoded = {signal: signal.encode(texts) for signal in signals}
    return [{signal: own[n] for signal, own in encoded.items()} for n in range(len(texts))]


def condition(states: Sequence[States], queries: Sequence[Query]) -> list[dict[Signal, Any]]:
    """Each signal takes all of its documents at once. Some of them may lack it."""
    conditioned = [dict(own) for own in states]
    for signal in dict.fromkeys(signal for own in states for signal in own):
        some = [n for n, own in enumerate(states) if signal in own]
        found = signal.condition([states[n][signal] for n in some], [queries[n] for n in some])
        for n, state in zip(some, found, strict=True):
            conditioned[n][signal] = state
    return conditioned


class Pipeline:
    """Runs the signals that a ranker gives any weight. Safe to share between threads."""

    def __init__(self, index: CorpusIndex, ranker: Ranker, trained: Sequence[Signal]) -> None:
        kinds = {kind.name: kind for kind in SIGNALS}
        if unknown := [name for name in ranker.signals if name not in kinds]:
            raise UserError(f"It needs the signal {unknown[0]!r}, which this program lacks.")
        instant = [kinds[n] for n in ranker.signals if kinds[n].training is Training.NONE]
        self.signals: list[Signal] = [index.signal(kind) for kind in instant]
        self.signals += [signal for signal in trained if signal.name in ranker.signals]
        models = (signal for signal in trained if isinstance(signal, NeuralSignal))
        self.signals += [m.dense for m in models if owned(ranker.regression, m.name) and m.dense]
        self.adaptations = [signal for signal in trained if isinstance(signal, Adaptation)]
        self.signals += self.adaptations
        self._index, self._ranker = index, ranker
        self._unlearned = np.full(len(index.ids), bool(ranker.learned))
        self._unlearned[index.rows(ranker.learned)] = False
        self._encoded: OrderedDict[tuple[str, ...], tuple[AnalyzedText, States]] = OrderedDict()
        self._lock = threading.Lock()

    def encode(self, documents: Sequence[Document]) -> list[States]:
        """What depends on the texts alone. The latest are remembered."""
        keys = [(d.title, d.text, stated_language(d)) for d in documents]
        texts = dict(zip(keys, documents, strict=True))
        with self._lock:
            ready = {key: self._encoded[key] for key in texts if key in self._encoded}
        for key, (text, states) in ready.items():
            stale = [signal for signal, state in states.items() if signal.is_stale(state)]
            ready[key] = text, {**states, **encode(stale, [text])[0]}
        if new := [key for key in texts if key not in ready]:
            analyzed = [analyze(texts[key], self._index.language) for key in new]
            encoded = zip(analyzed, encode(self.signals, analyzed), strict=True)
            ready.update(zip(new, encoded, strict=True))
        with self._lock:
            for key, own in ready.items():
                self._encoded[key] = own
                self._encoded.move_to_end(key)
            while len(self._encoded) > _REMEMBERED:
                self._encoded.popitem(last=False)
        return [ready[key][1] for key in keys]

    def forget(self) -> None:
        with self._lock:
            self._encoded.clear()

    def read(
        self,
        documents: Sequence[Document],
        top: int = 0,
        among: Collection[str] | None = None,
        hidden: Hidden | None = None,
    ) -> list[tuple[States, Query]]:
        """Each document's states, given its decisions."""
        index, parameters = self._index, self._ranker.parameters
        visible, listed = index.visible(hidden), index.rows(among or ())
        queries = [Query.about(d, index, visible, parameters, top, listed) for d in documents]
        return list(zip(condition(self.encode(documents), queries), queries, strict=True))

    def read_words(self, document: Document) -> States:
        """The states of only those signals that give mentions, which takes less time."""
        query = Query.about(document, self._index, self._index.visible(), self._ranker.parameters)
        every = self.encode([document])[0].items()
        some = {s: state for s, state in every if type(s).mentions is not Signal.mentions}
        return some | condition([{s: some[s] for s in some if not s.reads_names}], [query])[0]

    def rank(self, read: Sequence[tuple[States, Query]]) -> list[Ranked]:
        ranker, ids = self._ranker, self._index.ids
        lists = [shortlist(self._index, states, query) for states, query in read]
        some = [n for n, found in enumerate(lists) if len(found.rows)]
        features = []
        for n in some:
            found = lists[n]
            own = describe(*read[n], found, ranker.wanted) if ranker.first else found.features
            newcomer = self._unlearned[found.rows] & (found["frequency"] > 0)
            features.append(own | {"newcomer": newcomer})
        ranked = [Ranked(states, {}, set()) for states, _ in read]
        for n, scores in zip(some, ranker.score(features) if some else [], strict=True):
            concepts = map(ids.__getitem__, lists[n].rows.tolist())
            ranked[n].scores.update(zip(concepts, scores.tolist(), strict=True))
            unstated = lists[n].rows[fixed.unstated(lists[n].features)]
            ranked[n].unstated.update(map(ids.__getitem__, unstated.tolist()))
        for adaptation in self.adaptations:
            for one in ranked:
                one.scores.update(adaptation.correct(one.states[adaptation], one.scores))
        return ranked
