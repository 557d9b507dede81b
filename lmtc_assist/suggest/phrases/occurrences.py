"""Find phrases in texts. A phrase is a set of stems, and occurs where they stand close together."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.compiled import compiled
from lmtc_assist.text import AnalyzedText
from lmtc_assist.text.abbreviations import meaningful_function_words
from lmtc_assist.text.normalization import normalize
from lmtc_assist.text.words import stemmer, term_id

Phrase = frozenset[int]
"""The ids of its stems."""

MOST_GAP = 8
"""How many other words may stand among a phrase's, in one sentence. Function words are free."""


def stems_of(words: str, language: str) -> dict[int, str]:
    """By their ids, the stems of some words that were taken from a text."""
    if "\n" in words or "\r" in words:
        words = normalize(words, language).text
    letters = (word[0].lower() for word in meaningful_function_words(words, language))
    return {term_id(stem): stem for stem in (*stemmer(language).stems(words), *letters)}


class Packed(NamedTuple):
    """Some phrases, one after another."""

    stems: NDArray[np.uint32]
    ends: NDArray[np.intp]

    @classmethod
    def of(cls, phrases: Sequence[Phrase]) -> "Packed":
        stems = np.array([stem for phrase in phrases for stem in sorted(phrase)], np.uint32)
        return cls(stems, np.cumsum([0, *map(len, phrases)], dtype=np.intp))


class Occurrence(NamedTuple):
    first: int
    last: int
    """Tokens, both included."""
    gap: int


class Tokens:
    """The stems of one text, or of many in a row."""

    def __init__(self, ids: NDArray[np.uint32], sentences: NDArray[np.int32]) -> None:
        self.ids, self.sentences = ids, sentences

    @classmethod
    def of(cls, text: AnalyzedText, most: int | None = None) -> "Tokens":
        text = text.with_letters
        return cls(text.tokens.ids[:most], text.sentence_of[:most])

    def equals(self, other: "Tokens") -> bool:
        return np.array_equal(self.ids, other.ids) and np.array_equal(
            self.sentences, other.sentences
        )

    @cached_property
    def sentence_count(self) -> int:
        return int(self.sentences.max(initial=0)) + 1

    @cached_property
    def _postings(self) -> NDArray[np.uint64]:
        places = np.arange(len(self.ids), dtype=np.uint64)
        return np.sort(self.ids.astype(np.uint64) << np.uint64(32) | places)

    def find(self, phrases: Packed) -> NDArray[np.int64]:
        """(occurrences, 4): a phrase's place among them, and an `Occurrence`. By phrase."""
        return _find(*phrases, self.ids, self.sentences, self._postings).reshape(-1, 4)

    def occurrences(self, phrases: Packed) -> dict[int, list[Occurrence]]:
        """Those of each phrase that has any, the tightest first."""
        table = self.find(phrases)
        found: dict[int, list[Occurrence]] = {}
        for phrase, *own in table[np.lexsort((table[:, 1], table[:, 3]))].tolist():
            found.setdefault(phrase, []).append(Occurrence(*own))
        return found

    def within(self, occurrence: Occurrence, phrase: Phrase) -> list[int]:
        ids = self.ids[occurrence.first : occurrence.last + 1].tolist()
        return [token for token, stem in enumerate(ids, occurrence.first) if stem in phrase]


@compiled
def _find(
    stems: NDArray, ends: NDArray, ids: NDArray, sentences: NDArray, postings: NDArray
) -> NDArray[np.int64]:
    """Each occurrence of a phrase's rarest stem takes the nearest of each other stem."""
    found, shift = [np.int64(0)][:0], np.uint64(32)
    for phrase in range(len(ends) - 1):
        own, start, stop = stems[ends[phrase] : ends[phrase + 1]], 0, len(postings)
        for stem in own:
            low = np.searchsorted(postings, np.uint64(stem) << shift)
            high = np.searchsorted(postings, (np.uint64(stem) + np.uint64(1)) << shift)
            if high - low < stop - start:
                start, stop = int(low), int(high)
            if start == stop:
                break
        for posting in postings[start:stop]:
            at = np.int64(posting & np.uint64(0xFFFFFFFF))
            first, last, lacking = at, at, False
            for stem in own:
                lacking = True
                for step in range(2 * (len(own) + MOST_GAP)):
                    other = at + (step + 1) // 2 * (1 if step % 2 else -1)
                    inside = 0 <= other < len(ids) and sentences[other] == sentences[at]
                    if inside and ids[other] == stem:
                        first, last, lacking = min(first, other), max(last, other), False
                        break
                if lacking:
                    break
            gap = last - first + 1 - len(own)
            if not lacking and gap <= MOST_GAP:
                found.extend((np.int64(phrase), first, last, gap))
    return np.array(found, np.int64)
