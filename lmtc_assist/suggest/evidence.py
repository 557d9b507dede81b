"""Why a concept is suggested: the passages that name it and the similar documents that have it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from lmtc_assist.documents import Document
from lmtc_assist.suggest.lexical import Matches
from lmtc_assist.suggest.mentions import Mentions, Name, read_name
from lmtc_assist.suggest.neighbours import Neighbour
from lmtc_assist.suggest.terms import TermIndex
from lmtc_assist.text.context import FAMILY, KINDS, NEGATED

_MOST_PASSAGES = 3
_MOST_SIMILAR = 3
_MOST_SIDED = 50
_LEAST_MENTION = 0.2
"""A sentence with less of a name, and without its most telling word, only shares words with it."""
_ABSENT = frozenset((NEGATED, FAMILY))
_ROUNDING = 1e-4


@dataclass(frozen=True, slots=True)
class Passage:
    """A sentence, as offsets in code points into the title or the text."""

    in_title: bool
    start: int
    end: int
    words: tuple[tuple[int, int], ...]
    """The words of it that match."""
    flags: tuple[str, ...] = ()
    """Whether those are "negated", "hedged", "historical" or about "family"."""


@dataclass(frozen=True, slots=True)
class Evidence:
    term: str = ""
    """The label, synonym or index entry that matches best."""
    passages: tuple[Passage, ...] = ()
    similar: tuple[tuple[str, float], ...] = ()
    """Finished documents with this concept, and their similarity."""
    flags: tuple[str, ...] = ()
    """The flags that hold for every mention, shown or not."""
    absent: bool = False
    """There is a mention, and every one is negated or about a relative."""
    side: str = ""
    """The "left", "right" or "bilateral" beside the mentions, unless they disagree."""

    def quoted(self, document: Document) -> list[str]:
        """The words of the best passage, if there is one."""
        return [
            (document.title if p.in_title else document.text)[p.start : p.end]
            for p in self.passages[:1]
        ]


class _Mention(NamedTuple):
    place: int
    name: Name
    flags: tuple[str, ...]


class Explainer:
    """Finds evidence in one document, and remembers it from one decision to the next."""

    def __init__(
        self, index: TermIndex, document: Document, matches: Matches, language: str
    ) -> None:
        self._index = index
        self._language = language
        self._texts = {True: document.title, False: document.text}
        self._matches = matches
        self._found: dict[str, Evidence] = {}

    def explain(self, concept: str, neighbours: Sequence[Neighbour]) -> Evidence:
        if concept not in self._found:
            self._found[concept] = self._find(concept)
        return replace(self._found[concept], similar=_similar(concept, neighbours))

    def glance(self, concept: str, neighbours: Sequence[Neighbour]) -> Evidence:
        """Brief evidence: the one passage that matching found, without reading the text again."""
        matches, at, similar = self._matches, self._match(concept), _similar(concept, neighbours)
        if at is None or matches.terms[at] < 0:
            return Evidence(similar=similar) if similar else self.explain(concept, ())
        sentence = int(matches.sentences[at])
        passage = Passage(sentence == 0, *matches.spans[sentence], words=())
        return Evidence(self._index.names[matches.terms[at]], (passage,), similar)

    def _match(self, concept: str) -> int | None:
        """A concept's place among the matches."""
        rows, row = self._matches.rows, self._index.row.get(concept, -1)
        at = int(rows.searchsorted(row))
        return at if at < len(rows) and rows[at] == row else None

    @cached_property
    def _readers(self) -> dict[bool, Mentions]:
        words = self._index.words
        return {part: Mentions(words, self._language, text) for part, text in self._texts.items()}

    @cached_property
    def _sentences(self) -> list[tuple[bool, int, int]]:
        return [(place == 0, *span) for place, span in enumerate(self._matches.spans)]

    @cached_property
    def _places(self) -> dict[str, set[int]]:
        """The sentences that have each stem."""
        places: dict[str, set[int]] = defaultdict(set)
        for place, (in_title, start, end) in enumerate(self._sentences):
            for stem in self._index.words.stems(self._texts[in_title][start:end]):
                places[stem].add(place)
        return dict(places)

    def _find(self, concept: str) -> Evidence:
        if (at := self._match(concept)) is None:
            return Evidence()
        index, row = self._index, self._index.row[concept]
        # With a key of another type, numpy would convert the whole array for each search.
        terms = range(*np.searchsorted(index.owner, np.array([row, row + 1], index.owner.dtype)))
        term = int(self._matches.terms[at])
        if term < 0:  # No term is well covered, so show the one that comes closest.
            term = self._closest(terms)
        shown: list[_Mention] = []
        affirmed: list[_Mention] = []
        common = set(KINDS)
        for mention in self._mentions(term, terms):
            is_affirmed = _ABSENT.isdisjoint(mention.flags)
            if len(shown) < _MOST_PASSAGES:
                shown.append(mention)
            elif (is_affirmed and not affirmed) or not common.issubset(mention.flags):
                shown[-1] = mention  # Else three denials would hide why there is no flag.
            common.intersection_update(mention.flags)
            if is_affirmed:
                affirmed.append(mention)
            if not common and len(affirmed) >= _MOST_SIDED:
                break
        return Evidence(
            index.names[term],
            tuple(map(self._passage, shown)),
            flags=tuple(kind for kind in KINDS if shown and kind in common),
            absent=bool(shown) and not affirmed,
            side=self._side(affirmed[:_MOST_SIDED]),
        )

    def _weights(self, term: int) -> dict[str, float]:
        """Each stem's share of a term."""
        index, mass = self._index, self._index.mass.item(term)
        return {index.stems[c]: index.idf.item(c) / mass for c in index.columns(term)}

    def _cover(self, weights: dict[str, float]) -> dict[int, float]:
        cover: dict[int, float] = defaultdict(float)
        for stem, weight in weights.items():
            for place in self._places.get(stem, ()):
                cover[place] += weight
        return cover

    def _closest(self, terms: range) -> int:
        best, most = terms[0], 0.0
        for term in terms:
            weights = self._weights(term)
            if sum(weight for stem, weight in weights.items() if stem in self._places) > most:
                cover = max(self._cover(weights).values())
                best, most = (term, cover) if cover > most else (best, most)
        return best

    def _mentions(self, best: int, terms: range) -> Iterator[_Mention]:
        """The sentences that hold most of the best term, then those that hold all of another."""
        index, weights = self._index, self._weights(best)
        cover = self._cover(weights)
        most = max(cover.values(), default=0.0)
        seen = {place for place, share in cover.items() if share >= most - _ROUNDING}
        telling = self._places.get(max(weights, key=weights.__getitem__), set())
        name = self._name(best, terms)
        for place in sorted(seen):
            is_mention = most >= _LEAST_MENTION or place in telling
            yield _Mention(place, name, self._flags(place, name) if is_mention else ())
        for term in terms if most >= _LEAST_MENTION else ():
            stems = [index.stems[column] for column in index.columns(term)]
            if all(stem in self._places for stem in stems) and (
                whole := set.intersection(*(self._places[stem] for stem in stems)) - seen
            ):
                seen |= whole
                name = self._name(term, terms)
                yield from (_Mention(p, name, self._flags(p, name)) for p in sorted(whole))

    def _name(self, term: int, terms: range) -> Name:
        """A term, read together with the concept's first, which is its label."""
        wordings = self._index.names[term], self._index.names[terms[0]]
        return read_name(self._index.words, self._language, self._weights(term), *wordings)

    def _flags(self, place: int, name: Name) -> tuple[str, ...]:
        in_title, start, end = self._sentences[place]
        present = [stem for stem in name.weights if place in self._places.get(stem, ())]
        return self._readers[in_title].flags(start, end, name, present)

    def _side(self, mentions: list[_Mention]) -> str:
        stated = set()
        for place, name, _ in mentions:
            in_title, start, end = self._sentences[place]
            stated.add(self._readers[in_title].side(start, end, name))
        stated.discard("")
        return stated.pop() if len(stated) == 1 else ""

    def _passage(self, mention: _Mention) -> Passage:
        in_title, start, end = self._sentences[mention.place]
        spans = self._readers[in_title].spans(start, end)
        words = tuple((a, b) for stem, a, b in spans if stem in mention.name.weights)
        return Passage(in_title, start, end, words, mention.flags)


def _similar(concept: str, neighbours: Sequence[Neighbour]) -> tuple[tuple[str, float], ...]:
    found = ((n.document.id, n.similarity) for n in neighbours if concept in n.document.accepted)
    return tuple(islice(found, _MOST_SIMILAR))
