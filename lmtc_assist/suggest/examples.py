"""What the ranker learns from: finished documents, scored by signals that never saw them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from lmtc_assist.documents import Document
from lmtc_assist.suggest import blend, opinions
from lmtc_assist.suggest.boosting import Examples, stack
from lmtc_assist.suggest.candidates import Case, Shortlist, shortlist
from lmtc_assist.suggest.features import describe
from lmtc_assist.suggest.knowledge import Withheld
from lmtc_assist.suggest.opinions import Opinions
from lmtc_assist.suggest.ranker import log_odds, starting_odds
from lmtc_assist.taxonomy import Taxonomy

_ALWAYS_KEPT = 0.03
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
    """The untrained engine's and, for the documents that they were asked about, the models'."""


class Collector:
    """Two with the same random numbers keep the same candidates, so they compare closely."""

    def __init__(self, depth: int, random: np.random.Generator) -> None:
        self._depth = depth
        self._random = random
        self._names: list[str] = []
        self._columns: dict[str, list[NDArray]] = defaultdict(list)
        self.documents = 0

    def add(self, case: Case, states: Sequence[Document], heard: Sequence[Opinions]) -> None:
        """Add a list for each state of one finished document."""
        for state, said in zip(states, heard, strict=True):
            for name, values in self._rows(case, state, said):
                self._columns[name].append(values)
        self.documents += 1

    def _rows(self, case: Case, state: Document, said: Opinions) -> Iterator[tuple[str, NDArray]]:
        index = case.knowledge.index
        draws = self._random.random(len(index.ids), np.float32)
        found = shortlist(case, state, self._depth, opinions.proposed(said, index.row))
        if not len(found.rows):
            return
        concepts = [index.ids[row] for row in found.rows.tolist()]
        gold = set(case.document.accepted)
        hit = np.array([concept in gold for concept in concepts])
        scores = {name: opinions.scores_of(best, concepts) for name, best in said.items()}
        likeliest = np.max([found.prior, *scores.values()], axis=0)
        chance = np.where(hit, 1, (likeliest / _ALWAYS_KEPT).clip(_LEAST_CHANCE, 1))
        kept = (draws[found.rows] < chance) & ~found.known
        (features,) = describe([case], [found])
        self._names = self._names or list(features)
        yield "table", stack(features, self._names, len(hit))[kept]
        yield "hit", hit[kept]
        yield "weight", (1 / chance[kept]).astype(np.float32)
        yield "odds", starting_odds(found)[kept]
        yield "document", np.full(kept.sum(), self.documents, np.int32)
        yield "list_number", np.full(kept.sum(), len(self._columns["untrained"]), np.int32)
        yield "untrained", _untrained(case, found)[kept]
        yield from ((name, values[kept]) for name, values in scores.items())

    def finish(self) -> Collected | None:
        columns = {name: np.concatenate(parts) for name, parts in self._columns.items()}
        self._columns.clear()
        if not columns or not columns["hit"].any() or columns["hit"].all():
            return None
        fields = ("table", "hit", "weight", "odds", "document", "list_number")
        return Collected(Examples(self._names, *map(columns.pop, fields)), columns)


def _untrained(case: Case, found: Shortlist) -> NDArray[np.float64]:
    """What the ranker must beat, rejections counted."""
    scores = expit(log_odds(found.untrained) - blend.REJECTION_WEIGHT * found.voted[:, 2])
    frequency, rejections, _ = case.knowledge.counts(found.rows, case.document.id, Withheld())
    return blend.doubt(scores, found.voted, frequency, rejections)
