"""What the ranker learns from: finished documents, scored by signals that never saw them."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.documents import Document
from lmtc_assist.suggest.arrays import Features
from lmtc_assist.suggest.candidates import States, describe, shortlist
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.pipeline import untrained_ranker
from lmtc_assist.suggest.query import Query
from lmtc_assist.suggest.ranking import fixed
from lmtc_assist.suggest.signals import NeuralSignal, Training
from lmtc_assist.suggest.training.boosting import Examples, stack
from lmtc_assist.taxonomy import Taxonomy

_ALWAYS_KEPT = 0.04
"""A wrong candidate with a lower prior is kept by chance, and weighs more for it."""
_LEAST_CHANCE = 0.04


def moments(document: Document, taxonomy: Taxonomy, random: np.random.Generator) -> list[Document]:
    """A finished document as a curator might have left it on the way.

    With no label; with about half of them; and sometimes with the grouping nodes above them.
    """
    labels = [label for label in document.accepted if label in taxonomy]
    share = 0.5 if random.random() < 0.7 else random.uniform(0.2, 1.1)
    some = [label for label in labels if random.random() < share]
    states = [[], some] if some else [[]]
    above = {a for label in labels for a in taxonomy.ancestors(label)}
    if (groups := sorted(a for a in above if not taxonomy[a].assignable)) and random.random() < 0.6:
        if random.random() < 0.75:
            higher = {parent for group in groups for parent in taxonomy[group].parents}
            groups = [group for group in groups if group not in higher]
        else:
            groups = [group for group in groups if not taxonomy[group].parents] or groups
        if random.random() < 0.2:  # The branches that are known need not be all.
            groups = [group for group in groups if random.random() < 0.5] or groups[:1]
        states.append(groups + (some if random.random() < 0.2 else []))
    return [replace(document, labels=None, known=tuple(known), rejected=()) for known in states]


class Collected(NamedTuple):
    examples: Examples
    scores: dict[str, NDArray]
    """The untrained ranker's and, for the documents that they were asked about, the models'."""


class Sample(NamedTuple):
    """The candidates of one list that the ranker learns from."""

    names: list[str]
    table: NDArray[np.float32]
    columns: dict[str, NDArray]


class Collector:
    """Two with the same random numbers keep the same candidates, so they compare closely."""

    def __init__(self, index: CorpusIndex, idle: Collection[str] = ()) -> None:
        """The costly features that are `idle` are not worked out."""
        self._index, self._idle = index, idle
        self._untrained = untrained_ranker()
        self._names: dict[str, int] = {}
        self._tables: list[tuple[list[int], NDArray[np.float32]]] = []
        self._columns: dict[str, list[NDArray]] = defaultdict(list)
        self._documents = 0

    def add(self, lists: Iterable[Sample | None]) -> None:
        """Add the samples of the moments of one finished document."""
        for names, table, columns in filter(None, lists):
            places = [self._names.setdefault(name, len(self._names)) for name in names]
            self._tables.append((places, table))
            numbers = {"document": self._documents, "list_number": len(self._tables)}
            columns |= {name: np.full(len(table), n, np.int32) for name, n in numbers.items()}
            for name, values in columns.items():
                self._columns[name].append(values)
        self._documents += 1

    def sample(
        self, labels: Collection[str], states: States, query: Query, random: np.random.Generator
    ) -> Sample | None:
        """It changes nothing here, so another process can do it."""
        draws, gold = random.random(len(self._index.ids), np.float32), self._index.rows(labels)
        found = shortlist(self._index, states, query)
        if not len(found.rows):
            return None
        hit = np.isin(found.rows, gold)
        reserved = [signal for signal in states if signal.training is Training.RESERVED]
        models = {signal.name: found[signal.name] for signal in reserved}
        chances = (found[s.name] for s in reserved if isinstance(s, NeuralSignal))
        likeliest = np.max([found.prior, *chances], axis=0)
        chance = np.where(hit, 1, (likeliest / _ALWAYS_KEPT).clip(_LEAST_CHANCE, 1))
        kept = (draws[found.rows] < chance) & ~found.known
        costly = (name for signal in states for name in signal.costly if name not in self._idle)
        wanted = list(costly) if query.parameters.detailed else []
        features = describe(states, query, found, wanted)
        names = [n for n in features if n not in fixed.ONLY_FIXED and n not in models]
        names = [name for name in names if not name.startswith("_")]
        columns = {
            "hit": hit,
            "weight": (1 / chance).astype(np.float32),
            "odds": fixed.starting_odds(features, query.parameters),
            "untrained": self._to_beat(states, found.features),
            **models,
        }
        table = stack(features, names, len(hit))[kept]
        return Sample(names, table, {name: values[kept] for name, values in columns.items()})

    def _to_beat(self, states: States, features: Features) -> NDArray[np.float64]:
        trained = {s.name for s in states if s.training is not Training.NONE}
        features = {name: values for name, values in features.items() if name not in trained}
        features["prior"] = fixed.prior(features, self._untrained.parameters)
        return self._untrained.score([features])[0]

    def finish(self) -> Collected | None:
        columns = {name: np.concatenate(parts) for name, parts in self._columns.items()}
        self._columns.clear()
        if not columns or not columns["hit"].any() or columns["hit"].all():
            return None
        table, end = np.full((len(columns["hit"]), len(self._names)), np.nan, np.float32), 0
        for places, own in self._tables:  # A list lacks the features of a signal that it lacked.
            table[end : (end := end + len(own)), places] = own
        self._tables.clear()
        fields = ("hit", "weight", "odds", "document", "list_number")
        return Collected(Examples(list(self._names), table, *map(columns.pop, fields)), columns)
