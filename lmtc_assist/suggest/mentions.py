"""How a sentence speaks of a concept: denied, doubted, past, of a relative, and on which side."""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from lmtc_assist.text import Analyzer
from lmtc_assist.text.context import (
    BILATERAL,
    FAMILY,
    HISTORICAL,
    KINDS,
    LONGEST_SCOPE,
    NEGATED,
    Scope,
    scopes,
    sides,
)

_LEAST_GOVERNED = 1 / 3
"""Of a mention's weight. One word is enough in "lung cancer without metastases"."""
_FARTHEST_SIDE = 25
_JOINED_SIDES = re.compile(r"\s*(?:[/&]|(?:and|y|e|en|et|und)(?:\s+\w{1,3})?)\s*", re.IGNORECASE)

Span = tuple[str, int, int]


class Name(NamedTuple):
    """A term, with what its own cues already say."""

    weights: Mapping[str, float]
    expected: Mapping[str, frozenset[str]]
    """By kind, the stems that the name itself puts in that context: "without complications"."""


class _Governed(NamedTuple):
    stems: set[str]
    """Those that the sentence has nowhere else."""
    cues: list[frozenset[str]]


def read_name(words: Analyzer, language: str, weights: Mapping[str, float], *wordings: str) -> Name:
    expected: dict[str, frozenset[str]] = {}
    for wording in wordings:
        for kind, stems in _expected(words, language, wording):
            # "Family history of cancer" is wholly about a relative, in whatever order it is put.
            own = stems if kind == NEGATED else frozenset(weights)
            expected[kind] = expected.get(kind, frozenset()) | own
    if FAMILY in expected:
        expected[HISTORICAL] = expected[FAMILY]
    return Name(weights, expected)


@lru_cache(maxsize=20_000)
def _expected(words: Analyzer, language: str, wording: str) -> list[tuple[str, frozenset[str]]]:
    found = [
        (scope.kind, frozenset(words.stems(f"{scope.cue} {wording[scope.start : scope.end]}")))
        for scope in scopes(wording, language)
    ]
    if "non" in (stems := words.stems(wording)):
        found.append((NEGATED, frozenset(stems[stems.index("non") :])))
    return found


class Mentions:
    """Reads one text, each part once and only when it is asked about."""

    def __init__(self, words: Analyzer, language: str, text: str) -> None:
        self._language = language
        self._words = words
        self._text = text
        self._spans: dict[int, list[Span]] = {}
        self._governed: dict[int, dict[str, _Governed]] = {}
        self._sides: dict[int, list[Scope]] = {}

    def spans(self, start: int, end: int) -> list[Span]:
        """A sentence's stems and their places."""
        if start not in self._spans:
            self._spans[start] = list(self._words.spans(self._text, start, end))
        return self._spans[start]

    def flags(self, start: int, end: int, name: Name, present: Sequence[str]) -> tuple[str, ...]:
        """The kinds of context that govern the `present` stems of a name in a sentence."""
        if start not in self._governed:
            self._governed[start] = self._govern(start, end)
        flags = []
        for kind, governed in self._governed[start].items():
            if governed.stems.isdisjoint(present):
                continue
            expected = name.expected.get(kind, frozenset())
            # An index entry may have its cue out of order: "History, personal, stroke".
            if not expected and any(cue <= name.weights.keys() for cue in governed.cues):
                continue
            weights = {stem: name.weights[stem] for stem in present if stem not in expected}
            inside = sum(weight for stem, weight in weights.items() if stem in governed.stems)
            if inside > _LEAST_GOVERNED * sum(weights.values()):
                flags.append(kind)
        return tuple(flags)

    def side(self, start: int, end: int, name: Name) -> str:
        """The side stated nearest to a name's words in a sentence, with no comma between."""
        if start not in self._sides:
            sentence = self._text[start:end]
            self._sides[start] = _joined(sentence, sides(sentence, self._language))
        stated = [(kind, start + a, start + b) for kind, a, b, _ in self._sides[start]]
        gaps = []
        for stem, first, last in self.spans(start, end) if stated else ():
            # The name's own "right" is no word of the mention when the text says "left knee".
            if stem in name.weights:
                after = bisect_left(stated, last, key=lambda side: side[1])
                beside = stated[max(0, after - 1) : after + 1]
                if not any(a <= first < b for _, a, b in beside):
                    gaps += [
                        (self._text[min(b, last) : max(a, first)][: _FARTHEST_SIDE + 1], s)
                        for s, a, b in beside
                    ]
        near = [(len(gap), side) for gap, side in gaps if "," not in gap]
        distance, side = min(near, default=(0, ""))
        tied = any(gap == distance and other != side for gap, other in near)
        return side if distance <= _FARTHEST_SIDE and not tied else ""

    @cached_property
    def _scopes(self) -> list[Scope]:
        return sorted(scopes(self._text, self._language), key=lambda scope: scope.start)

    def _govern(self, start: int, end: int) -> dict[str, _Governed]:
        first, last = (
            bisect_left(self._scopes, place, key=lambda scope: scope.start)
            for place in (start - LONGEST_SCOPE, end)
        )
        reaching = [scope for scope in self._scopes[first:last] if scope.end > start]
        found = {}
        for kind in KINDS:
            if own := [scope for scope in reaching if scope.kind == kind]:
                inside, outside, place = [], [], start
                for scope in own:
                    outside.append(self._text[place : scope.start])
                    inside.append(self._text[max(place, scope.start) : min(end, scope.end)])
                    place = max(place, scope.end)
                outside.append(self._text[place:end])
                stems = set(self._words.stems(" ".join(inside)))
                stems.difference_update(self._words.stems(" ".join(outside)))
                found[kind] = _Governed(stems, [frozenset(self._words.stems(s.cue)) for s in own])
        return found


def _joined(text: str, stated: list[Scope]) -> list[Scope]:
    """Reads "left and right" as one statement."""
    for one, other in pairwise(stated):
        if one.kind != other.kind and _JOINED_SIDES.fullmatch(text, one.end, other.start):
            rest = [scope for scope in stated if scope not in (one, other)]
            return sorted([*rest, Scope(BILATERAL, one.start, other.end)], key=lambda s: s.start)
    return stated
