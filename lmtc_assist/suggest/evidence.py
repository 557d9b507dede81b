"""Why a concept is suggested: the passages that name it and the similar documents that have it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lmtc_assist.documents import Document
from lmtc_assist.suggest.lexical import Matches
from lmtc_assist.suggest.neighbours import Neighbour
from lmtc_assist.suggest.terms import TermIndex
from lmtc_assist.text import sentences

_MOST_PASSAGES = 3
_MOST_SIMILAR = 3


@dataclass(frozen=True, slots=True)
class Passage:
    """A sentence, as offsets in code points into the title or the text."""

    in_title: bool
    start: int
    end: int
    words: tuple[tuple[int, int], ...]
    """The words of it that match."""


@dataclass(frozen=True, slots=True)
class Evidence:
    term: str = ""
    """The label, synonym or index entry that matches best."""
    passages: tuple[Passage, ...] = ()
    similar: tuple[tuple[str, float], ...] = ()
    """Finished documents with this concept, and their similarity."""


class Explainer:
    """Finds evidence in one document, and remembers it from one decision to the next."""

    def __init__(self, index: TermIndex, document: Document, matches: Matches) -> None:
        self._index = index
        self._texts = {True: document.title, False: document.text}
        self._matches = matches
        self._found: dict[str, tuple[str, tuple[Passage, ...]]] = {}

    def explain(self, concept: str, neighbours: Sequence[Neighbour]) -> Evidence:
        if concept not in self._found:
            self._found[concept] = self._find(concept)
        similar = [
            (n.document.id, n.similarity) for n in neighbours if concept in n.document.accepted
        ]
        return Evidence(*self._found[concept], tuple(similar[:_MOST_SIMILAR]))

    @cached_property
    def _sentences(self) -> list[tuple[bool, int, int]]:
        body = [(False, start, end) for start, end in sentences(self._texts[False])]
        return [(True, 0, len(self._texts[True])), *body]

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        """The sentences that have each stem."""
        places: dict[str, list[int]] = {}
        for place, (in_title, start, end) in enumerate(self._sentences):
            for stem in set(self._index.words.stems(self._texts[in_title][start:end])):
                places.setdefault(stem, []).append(place)
        return places

    def _find(self, concept: str) -> tuple[str, tuple[Passage, ...]]:
        index, row = self._index, self._index.row.get(concept, -1)
        at = int(np.searchsorted(self._matches.rows, row))
        if at == len(self._matches.rows) or self._matches.rows[at] != row:
            return "", ()
        term = int(self._matches.terms[at])
        if term < 0:  # No term is well covered, so show the one that comes closest.
            terms = range(*np.searchsorted(index.owner, [row, row + 1]))
            term = max(terms, key=lambda t: self._cover(t).max())
        cover = self._cover(term)
        stems = {index.stems[column] for column in index.columns(term)}
        places = np.flatnonzero(cover >= cover.max() - 1e-4)[:_MOST_PASSAGES]
        return index.names[term], tuple(self._passage(place, stems) for place in places)

    def _cover(self, term: int) -> np.ndarray:
        index = self._index
        cover = np.zeros(len(self._sentences))
        for column in index.columns(term):
            cover[self._places.get(index.stems[column], [])] += index.idf[column] / index.mass[term]
        return cover

    def _passage(self, place: int, stems: set[str]) -> Passage:
        in_title, start, end = self._sentences[place]
        spans = self._index.words.spans(self._texts[in_title], start, end)
        return Passage(in_title, start, end, tuple((a, b) for s, a, b in spans if s in stems))
