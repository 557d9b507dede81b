"""What a project knows without training, and what that says about one document."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.documents import Document
from lmtc_assist.suggest import blend, lexical
from lmtc_assist.suggest.neighbours import Neighbour, NeighbourIndex
from lmtc_assist.suggest.precedents import Precedents
from lmtc_assist.suggest.structure import Structure
from lmtc_assist.suggest.terms import Boilerplate, TermIndex
from lmtc_assist.taxonomy import Taxonomy
from lmtc_assist.text import Indexed, Terms, Tfidf
from lmtc_assist.text.features import count_ids

BOILERPLATE_SAMPLE = 2_000
_STAGED = 16
"""How many documents take each step in turn. Its code then stays in the processor's caches."""

Hidden = Callable[[Indexed], bool]
"""Says whether a finished document must not serve as a neighbour."""


@dataclass(frozen=True)
class Reading:
    """The signals that depend on a document's text and not on its decisions."""

    matches: lexical.Matches
    terms: Terms
    boilerplate: Boilerplate
    """What the matches were weighed by."""


@dataclass(frozen=True)
class Withheld:
    """The hidden documents, and what they add to the project's counts."""

    hidden: Hidden | None = None
    ids: frozenset[str] = frozenset()
    frequency: Counter[str] = field(default_factory=Counter)
    rejections: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True)
class Candidates:
    """Concepts, as ascending rows of the term index, with each signal's value for them."""

    rows: NDArray[np.intp]
    lexical: NDArray[np.float32]
    voted: NDArray[np.float64]
    frequency: NDArray[np.float64]
    rejections: NDArray[np.float64]
    finished: int
    neighbours: list[Neighbour]

    def scores(self) -> NDArray[np.float64]:
        scores = blend.blend(self.lexical, self.voted, self.frequency, self.finished)
        return blend.doubt(scores, self.voted, self.frequency, self.rejections)


class Knowledge:
    """A taxonomy's names and a project's finished documents. Safe to share between threads."""

    def __init__(self, taxonomy: Taxonomy, language: str) -> None:
        self.taxonomy = taxonomy
        self.language = language
        self.index = TermIndex(taxonomy, language)
        self.boilerplate = self.index.boilerplate([])
        self._neighbours = NeighbourIndex()
        self._precedents: Precedents | None = None
        self._lock = threading.Lock()

    @cached_property
    def structure(self) -> Structure:
        return Structure(self.taxonomy, self.index)

    @property
    def precedents(self) -> Precedents:
        """Built when a ranker first asks: the untrained engine does without."""
        with self._lock:
            if self._precedents is None:
                self._precedents = Precedents(self.index)
                self._precedents.update(self._neighbours)
            return self._precedents

    @property
    def tfidf(self) -> Tfidf:
        """The weights by which neighbours are compared."""
        return self._neighbours.tfidf

    def learn(self, changed: Iterable[Indexed]) -> None:
        """Take in documents that were finished, corrected or reopened."""
        changed = list(changed)
        with self._lock:
            self._neighbours.update(changed)
            if self._precedents is not None:
                self._precedents.update(changed)

    def teach(self, documents: Sequence[Indexed]) -> None:
        """Learn a whole corpus, and its boilerplate from the last of it."""
        self.learn(documents)
        self.learn_boilerplate([d.terms for d in documents[-BOILERPLATE_SAMPLE:]])

    def finished(self) -> list[Indexed]:
        with self._lock:
            return list(self._neighbours)

    def count(self) -> int:
        """How many finished documents it has learned."""
        return len(self._neighbours)

    def seen(self, concept: str) -> int:
        """How many finished documents have a concept."""
        return self._neighbours.frequency[concept]

    def learn_boilerplate(self, sample: Sequence[Terms]) -> None:
        """Learn which words every document has. That needs no labels."""
        self.boilerplate = self.index.boilerplate(sample)

    def read(self, document: Document) -> Reading:
        return self.read_all([document])[0]

    def read_all(self, documents: Sequence[Document]) -> list[Reading]:
        stems, boilerplate = self.index.words.stems, self.boilerplate
        batches = (documents[n : n + _STAGED] for n in range(0, len(documents), _STAGED))
        found = [own for some in batches for own in lexical.match(self.index, some, boilerplate)]
        return [
            Reading(matches, count_ids(ids, stems(document.title)), boilerplate)
            for document, (matches, ids) in zip(documents, found, strict=True)
        ]

    def nearest(
        self, document: Document, reading: Reading, hidden: Hidden | None = None
    ) -> list[Neighbour]:
        with self._lock:
            return self._neighbours.nearest(
                reading.terms, lambda d: d.id == document.id or (hidden is not None and hidden(d))
            )

    def withhold(self, hidden: Hidden | None) -> Withheld:
        documents = list(filter(hidden, self.finished())) if hidden else []
        accepted = Counter(concept for d in documents for concept in d.accepted)
        rejected = Counter(concept for d in documents for concept in d.rejected)
        return Withheld(hidden, frozenset(d.id for d in documents), accepted, rejected)

    def counts(
        self, rows: NDArray[np.intp], document_id: str, withheld: Withheld
    ) -> tuple[NDArray[np.float64], NDArray[np.float64], int]:
        """How many other finished documents have each concept, rejected it, and there are."""
        concepts = [self.index.ids[row] for row in rows.tolist()]
        with self._lock:
            finished = self._neighbours
            pairs = (
                (finished.frequency, withheld.frequency),
                (finished.rejections, withheld.rejections),
            )
            frequency, rejections = (
                np.array([every.get(c, 0) - less.get(c, 0) for c in concepts], float)
                for every, less in pairs
            )
            count = len(finished) - len(withheld.ids)
            if (itself := finished.get(document_id)) and document_id not in withheld.ids:
                frequency -= [c in itself.accepted for c in concepts]  # It never predicts itself.
                rejections -= [c in itself.rejected for c in concepts]
                count -= 1
        return frequency.clip(min=0), rejections.clip(min=0), max(count, 0)

    def candidates(
        self,
        document: Document,
        reading: Reading,
        most: int,
        also: Sequence[int] = (),
        withheld: Withheld | None = None,
    ) -> Candidates:
        """The `most` best lexical matches, the neighbours' labels, and the rows in `also`."""
        matches, ids, withheld = reading.matches, self.index.ids, withheld or Withheld()
        by_name = np.zeros(len(ids), np.float32)
        by_name[matches.rows] = scores = blend.lexical_scores(matches)
        contenders = np.flatnonzero(scores >= np.sort(scores)[-most:].min(initial=np.inf))
        best = matches.rows[contenders[np.argsort(-scores[contenders], kind="stable")[:most]]]
        neighbours = self.nearest(document, reading, withheld.hidden)
        ballots = blend.Ballots(neighbours, self.index.row)
        rows = np.unique(np.concatenate([best, ballots.rows, also]).astype(np.intp))
        frequency, rejections, count = self.counts(rows, document.id, withheld)
        known = [self.index.row[c] for c in set(document.known) if c in self.index.row]
        voted = ballots.votes(rows, known)
        return Candidates(rows, by_name[rows], voted, frequency, rejections, count, neighbours)
