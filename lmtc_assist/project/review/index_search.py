"""Find entries of the alphabetic index by what a coder types: a main term, then its subterms."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import log10
from typing import NamedTuple

from sqlite_utils import Database

from lmtc_assist.store import alphabetic_index
from lmtc_assist.store.alphabetic_index import FIRST_PART, TOP, Entry
from lmtc_assist.store.search import query_words
from lmtc_assist.taxonomy.alphabetic_index import CrossReference
from lmtc_assist.text import stemmer

_POOL = 300
_MOST_WORDS = 12
_MOST_REFERRERS = 3

# A match's cost is counted in essential words of its trail that were not typed.
_OTHER_ENDING = 0.1
_BEGUN = 0.4
_IN_MODIFIER = 0.7
_IN_COLUMN = 0.3
_NOT_FOUND = 1.5
"""For a function word. Every other word must be there."""
_OUT_OF_ORDER = 0.6
_SKIPPED_LEVEL = 0.5
_NO_MAIN_TERM = 20
_TENFOLD_SIZE = 0.2
_LATER_PART = 0.5
_REFERRED = 0.5
_CLOSE = 1.5


class Match(NamedTuple):
    cost: float
    entry: Entry
    via: tuple[Entry, CrossReference[int]] | None = None
    """The term that was typed, if its cross-reference led here."""


class IndexSearch:
    """For one request: it remembers the entries that it has read."""

    def __init__(self, db: Database, language: str) -> None:
        self._db = db
        self._language = language
        self._stem = stemmer(language).stem
        self._entries: dict[int, Entry | None] = {}

    def entry(self, key: int) -> Entry | None:
        if key not in self._entries:
            self._entries[key] = alphabetic_index.get(self._db, key)
        return self._entries[key]

    def trail(self, entry: Entry) -> list[Entry]:
        """From its part down to itself."""
        trail = [entry]
        while above := self.entry(trail[-1].parent):
            trail.append(above)
        return trail[::-1]

    def find(self, typed: str, below: Entry | None) -> tuple[list[Match], list[str]]:
        """The matches, best first, and the last words if they had to be left out to find any."""
        words = list(dict.fromkeys(query_words(typed)))
        for count in range(min(len(words), _MOST_WORDS), 0, -1):
            matches = self._direct(words[:count], below)
            if not matches or matches[0].cost > _CLOSE:
                matches += self._referred(words[:count], below)
            if matches:
                best: dict[int, Match] = {}
                for match in sorted(matches, key=lambda match: match.cost):
                    best.setdefault(match.entry.key, match)
                return list(best.values()), words[count:]
        return [], []

    def _direct(self, words: Sequence[str], below: Entry | None) -> list[Match]:
        keys = alphabetic_index.search(self._db, words, self._language, below, _POOL)
        matches = []
        for entry in filter(None, map(self.entry, sorted(keys))):
            part, *terms = self.trail(entry)
            levels = [term for term in terms if not below or term.key > below.key]
            from_top = below is None or below.parent == TOP
            if (cost := self._cost(words, levels, from_top)) is not None:
                matches.append(Match(cost + _LATER_PART * (part.key != FIRST_PART), entry))
        return sorted(matches, key=lambda match: match.cost)

    def _referred(self, words: Sequence[str], below: Entry | None) -> Iterator[Match]:
        """Such as the site of "cancer lung", which stands under the term that Cancer refers to."""
        splits = [(words[:n], words[n:]) for n in range(1, len(words))]
        splits += [(words[-1:], words[:-1])] * (len(words) > 1)
        referrers = [(Match(0, below), words)] if below else []
        for term, rest in splits:
            close = [match for match in self._direct(term, below) if match.cost <= _CLOSE]
            referrers += [(match, rest) for match in close[:_MOST_REFERRERS]]
        for referrer, rest in referrers:
            for reference in referrer.entry.references:
                if reference.target and (target := self.entry(reference.target)):
                    for cost, entry, _ in self._direct(rest, target):
                        via = referrer.entry, reference
                        yield Match(referrer.cost + _REFERRED + cost, entry, via)

    def _cost(self, words: Sequence[str], levels: list[Entry], from_top: bool) -> float | None:
        """None if the last level fits no word better than those above it, which are matches too."""
        fits = [_fit(e.title, e.names, tuple(words), self._language) for e in levels]
        columns = query_words(" ".join(code.column for code in levels[-1].codes))
        cost, used = 0.0, []
        for place, word in enumerate(words):
            found = [(fit.costs[place], n) for n, fit in enumerate(fits) if place in fit.costs]
            if found:
                cost += min(found)[0]
                used.append(min(found)[1])
            elif any(heading.startswith(word) for heading in columns):
                cost += _IN_COLUMN
            elif self._stem(word):
                return None
            else:
                cost += _NOT_FOUND
        if len(levels) - 1 not in used:
            return None
        cost += sum(fit.untyped for fit in fits)
        cost += _SKIPPED_LEVEL * (len(levels) - len(set(used)))
        cost += _OUT_OF_ORDER * (used != sorted(used))
        if not from_top:
            return cost
        # Of main terms that fit alike, the one with the most below it is the one most looked up.
        cost -= _TENFOLD_SIZE * log10(1 + levels[0].last - levels[0].key)
        return cost + _NO_MAIN_TERM * (0 not in used) + _OUT_OF_ORDER * (not fits[0].leads)


class _Fit(NamedTuple):
    costs: dict[int, float]
    """Of each typed word that a title has, by the word's place."""
    untyped: int
    """The essential words of its closest spelling that were not typed."""
    leads: bool
    """Whether its first word, by which it is filed, was typed."""


@lru_cache(maxsize=4096)
def _fit(
    title: tuple[str, ...], names: tuple[str, ...], words: tuple[str, ...], language: str
) -> _Fit:
    stem = stemmer(language).stem

    def cost(typed: str, word: str) -> float | None:
        typed, word = _plain(typed), _plain(word)
        if typed == word:
            return 0
        if stem(typed) and stem(typed) == stem(word):
            return _OTHER_ENDING
        # A function word is only begun while it is the last one, as "a" is in "failure a".
        is_open = stem(typed) or typed == words[-1]
        return _BEGUN if is_open and word.startswith(typed) else None

    costs: dict[int, float] = {}
    for pieces, extra in ((title[::2], 0.0), (title[1::2], _IN_MODIFIER)):
        for word in query_words(" ".join(pieces)):
            for place, typed in enumerate(words):
                if (found := cost(typed, word)) is not None:
                    costs[place] = min(found + extra, costs.get(place, found + extra))
    untyped = (
        sum(all(cost(typed, word) is None for typed in words) for word in essential if stem(word))
        for essential in map(query_words, names or title[:1])
    )
    first = query_words(" ".join(title[::2]))[:1]
    leads = any(cost(typed, word) is not None for typed in words for word in first)
    return _Fit(costs, min(untyped), leads)


def _plain(word: str) -> str:
    if word.isascii():
        return word
    return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))
