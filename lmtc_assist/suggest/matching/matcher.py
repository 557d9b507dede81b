"""Find the terms that a text's sentences hold, in part or whole. Sentence 0 is the title."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.compiled import compiled
from lmtc_assist.suggest.arrays import sum_rows
from lmtc_assist.suggest.matching.terms import TermIndex
from lmtc_assist.text import AnalyzedText
from lmtc_assist.text.compounds import Splitter
from lmtc_assist.text.tokens import HALF, JOINED

_WINDOW = 64
"""Sentences compared with the terms at a time, which keeps the work linear in a text's length."""
_TERMS_A_WINDOW = 3_000
_WHOLE_TERMS_A_SENTENCE = 200
_LEAST_COVER = 0.4
_WHOLE = 0.999
_BITS = np.uint64(1) << np.arange(_WINDOW, dtype=np.uint64)[:, None]
_DE_BRUIJN = np.uint64(0x03F79D71B4CB0A89)
"""Times a single bit, it has six leading bits that no other gives."""
_BIT_NUMBERS = np.argsort(_BITS.ravel() * _DE_BRUIJN >> np.uint64(58))


@dataclass(frozen=True)
class Worded:
    """A text's stems in order, as columns of the terms' vocabulary, or -1."""

    columns: NDArray[np.int32]
    starts: NDArray[np.intp]
    """Where each sentence starts among them, and where the last ends."""
    tokens: NDArray[np.intp]
    """The number of each among the text's tokens."""

    @classmethod
    def of(cls, text: AnalyzedText, index: TermIndex, splitter: Splitter | None) -> "Worded":
        """A word broken at a line's end is read whole if any name has it, and else in halves.

        With a `splitter`, a compound is followed by its parts, which have its token.
        """
        tokens, columns = text.tokens, index.lookup.find(text.tokens.ids)
        kept = np.arange(len(columns))
        if tokens.readings.any():
            word = np.maximum.accumulate(np.where(tokens.readings == HALF, 0, kept))
            whole = (tokens.readings[word] == JOINED) & (columns[word] >= 0)
            kept = np.flatnonzero(tokens.readings != np.where(whole, HALF, JOINED))
        columns = columns[kept]
        if splitter:
            spans = zip(tokens.starts[kept].tolist(), tokens.ends[kept].tolist(), strict=True)
            parts = [splitter.split(text.normal[start:end]) for start, end in spans]
            after = np.arange(len(kept)).repeat(np.array(list(map(len, parts)), np.intp))
            added = [index.vocabulary[stem] for own in parts for stem in own]
            columns = np.insert(columns, after + 1, added)
            kept = np.insert(kept, after + 1, kept[after])
        starts = tokens.starts[kept].searchsorted([start for start, _ in text.sentences])
        return cls(columns, np.append(starts, len(kept)), kept)


@dataclass(frozen=True)
class Whole:
    """The terms that a sentence holds whole: by sentence, and in each the weightiest first."""

    term: NDArray[np.intp]
    sentence: NDArray[np.intp]
    phrase: NDArray[np.bool_]
    """Whether its words stand side by side."""
    own: NDArray[np.bool_]
    """Whether it is a phrase, and not just part of a longer term's."""
    opening: NDArray[np.bool_]
    """Whether it has one of the sentence's first two words."""
    rivals: NDArray[np.int32]
    """How many terms have the same words, itself included."""


@dataclass(frozen=True)
class Covers:
    best: NDArray[np.float32]
    """The most of each term that one sentence holds."""
    sentence: NDArray[np.int32]
    """The first sentence that holds as much."""
    title: NDArray[np.float32]
    whole: Whole


def cover(index: TermIndex, worded: Worded) -> Covers:
    where = np.zeros(len(index.owner), np.int32)
    best, in_title = np.zeros((2, len(index.owner)), np.float32)
    shares = index.shares.indptr, index.shares.indices, index.shares.data
    terms, sentences = [], []
    for first in range(0, len(worded.starts) - 1, _WINDOW):
        starts = worded.starts[first : first + _WINDOW + 1]
        holders = _holders(worded.columns, starts, len(index.stems))
        present = np.flatnonzero(holders)
        bound = sum_rows(index.shares_by_stem, present, np.ones(len(present)))
        tried = np.flatnonzero(bound >= _LEAST_COVER)
        if len(tried) > _TERMS_A_WINDOW:
            tried = tried[np.argsort(-bound[tried], kind="stable")[:_TERMS_A_WINDOW]]
        whole = _cover(*shares, tried, holders, first, best, where, in_title)
        tried, whole = tried[whole > 0], whole[whole > 0]
        order = np.argsort(-index.mass[tried], kind="stable")
        sentence, which = np.nonzero(whole[order] & _BITS[: len(starts) - 1])
        kept = np.arange(len(which)) - sentence.searchsorted(sentence) < _WHOLE_TERMS_A_SENTENCE
        terms.append(tried[order[which[kept]]])
        sentences.append(first + sentence[kept])
    found = np.concatenate(terms), np.concatenate(sentences)
    wording = index.ordered_columns, index.shares.indptr, worded.columns, worded.starts
    phrase, opening = _phrases(*found, *wording)
    own, rivals = _rivals(*found, phrase, *wording[:2])
    return Covers(best, where, in_title, Whole(*found, phrase, own, opening, rivals))


def whole_names(
    index: TermIndex, sentences: Sequence[Sequence[str]]
) -> Iterator[tuple[int, str, str]]:
    """For sentences given as stems, each one's number with a concept and its name that it holds."""
    columns = [index.vocabulary.get(stem, -1) for stems in sentences for stem in stems]
    starts = np.cumsum([0, *map(len, sentences)], dtype=np.intp)
    whole = cover(index, Worded(np.array(columns, np.int32), starts, starts[:0])).whole
    for sentence, term in zip(whole.sentence.tolist(), whole.term.tolist(), strict=True):
        yield sentence, index.ids[index.owner[term]], index.names[term]


@compiled
def _holders(columns: NDArray, starts: NDArray, stems: int) -> NDArray[np.uint64]:
    """For each stem, a bit for each sentence that has it."""
    holders = np.zeros(stems, np.uint64)
    for sentence in range(len(starts) - 1):
        for at in range(starts[sentence], starts[sentence + 1]):
            if columns[at] >= 0:
                holders[columns[at]] |= np.uint64(1) << np.uint64(sentence)
    return holders


@compiled
def _cover(
    starts: NDArray,
    stems: NDArray,
    shares: NDArray,
    terms: NDArray,
    holders: NDArray,
    first: int,
    best: NDArray,
    where: NDArray,
    in_title: NDArray,
) -> NDArray[np.uint64]:
    """Improve the last three from one window. For each term, a bit for each whole mention."""

    def lowest(bits: np.uint64) -> int:
        return _BIT_NUMBERS[((bits & (~bits + np.uint64(1))) * _DE_BRUIJN) >> np.uint64(58)]

    whole, cover = np.zeros(len(terms), np.uint64), np.zeros(_WINDOW, np.float32)
    for n in range(len(terms)):
        term, touched = terms[n], np.uint64(0)
        for at in range(starts[term], starts[term + 1]):
            bits = holders[stems[at]]
            touched |= bits
            while bits:
                cover[lowest(bits)] += shares[at]
                bits &= bits - np.uint64(1)
        if first == 0:
            in_title[term] = cover[0]
        while touched:
            sentence = lowest(touched)
            if cover[sentence] > best[term]:
                best[term], where[term] = cover[sentence], first + sentence
            whole[n] |= np.uint64(cover[sentence] >= _WHOLE) << np.uint64(sentence)
            cover[sentence], touched = 0, touched & (touched - np.uint64(1))
    return whole


@compiled
def _phrases(
    terms: NDArray,
    sentences: NDArray,
    stems: NDArray,
    ends: NDArray,
    text: NDArray,
    starts: NDArray,
) -> tuple[NDArray, NDArray]:
    """Whether each two neighbouring stems of a term are neighbours in the sentence, either way."""
    phrase, opening = np.ones(len(terms), np.bool_), np.zeros(len(terms), np.bool_)
    for n in range(len(terms)):
        start, end = starts[sentences[n]], starts[sentences[n] + 1]
        for at in range(ends[terms[n]], ends[terms[n] + 1]):
            opening[n] |= stems[at] == text[start] or stems[at] == text[min(start + 1, end - 1)]
            if at > ends[terms[n]]:
                a, b, together = stems[at - 1], stems[at], False
                for word in range(start + 1, end):
                    c, d = text[word - 1], text[word]
                    together |= (a == c and b == d) or (a == d and b == c)
                phrase[n] &= together
    return phrase, opening


@compiled
def _rivals(
    terms: NDArray, sentences: NDArray, phrase: NDArray, stems: NDArray, ends: NDArray
) -> tuple[NDArray, NDArray]:
    own, rivals, first = phrase.copy(), np.zeros(len(terms), np.int32), 0
    for n in range(len(terms)):
        if sentences[n] != sentences[first]:
            first = n
        length = ends[terms[n] + 1] - ends[terms[n]]
        for m in range(first, len(terms)):
            if sentences[m] != sentences[n]:
                break
            shared = 0
            for a in range(ends[terms[n]], ends[terms[n] + 1]):
                for b in range(ends[terms[m]], ends[terms[m] + 1]):
                    shared += stems[a] == stems[b]
                if not shared:
                    break
            if shared == length == ends[terms[m] + 1] - ends[terms[m]]:
                rivals[n] += 1
            elif shared == length and phrase[m]:
                own[n] = False
    return own, rivals
