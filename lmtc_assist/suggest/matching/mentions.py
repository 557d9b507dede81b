"""The sentences behind each concept's match, and what qualifies the matched words in them.

A ranker's features and a curator's evidence both come from here.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.compiled import compiled
from lmtc_assist.suggest.arrays import Rows, places
from lmtc_assist.suggest.evidence import ABSENT_BITS, Mention
from lmtc_assist.suggest.matching.features import Matches
from lmtc_assist.suggest.matching.name_cues import NameCues
from lmtc_assist.suggest.matching.terms import TermIndex
from lmtc_assist.text import AnalyzedText
from lmtc_assist.text.qualifiers import KINDS
from lmtc_assist.text.sides import side_beside

_LEAST_GOVERNED = 1 / 3
"""Of a mention's weight. One word is enough in "lung cancer without metastases"."""
_ROUNDING = 1e-4
_WHOLE = 1 - _ROUNDING


class Found(NamedTuple):
    """One entry a mention. A concept's best term comes first, in the order of the text."""

    owner: NDArray[np.intp]
    """The place of its concept among those that were asked about."""
    term: NDArray[np.intp]
    sentence: NDArray[np.intp]
    share: NDArray[np.float32]
    qualifiers: NDArray[np.uint8]
    """A bit for each of `KINDS`."""


class MentionFinder:
    """For one text."""

    def __init__(
        self, index: TermIndex, name_cues: NameCues, text: AnalyzedText, matches: Matches
    ) -> None:
        self._index, self._name_cues = index, name_cues
        self._text, self._matches = text, matches
        self._found: dict[int, Found] = {}

    def find(self, rows: Rows, best: NDArray[np.intp]) -> Found:
        """The sentences that hold most of each concept's `best` term, or all of another."""
        index, matches = self._index, self._matches
        which, sentence, held = self._holding(best)
        whole = matches.whole
        asked = places(rows, len(index.ids))[index.owner[whole.term]]
        owner = np.append(which, asked[asked >= 0])
        sentence = np.append(sentence, whole.sentence[asked >= 0])
        pairs = np.ravel_multi_index((owner, sentence), (len(rows), len(self._text.sentences)))
        first = np.sort(np.unique(pairs, return_index=True)[1])
        term, sentence = np.append(best[which], whole.term[asked >= 0])[first], sentence[first]
        share = np.append(held, np.ones((asked >= 0).sum(), np.float32))
        return Found(owner[first], term, sentence, share[first], self._qualifiers(term, sentence))

    def mentions(self, row: int, source: str) -> Iterator[Mention]:
        if row not in self._found:
            found = self.find(np.array([row]), np.array([self._best(row)[0]]))
            order = np.lexsort((found.qualifiers & ABSENT_BITS > 0, found.share <= _WHOLE))
            self._found[row] = Found._make(values[order] for values in found)
        index, text = self._index, self._text
        for _, term, sentence, share, bits in zip(*self._found[row], strict=True):
            start, end = text.sentences[sentence]
            tokens = self._tokens(term, sentence)
            words = np.column_stack([text.tokens.starts[tokens], text.tokens.ends[tokens]])
            yield Mention(
                tuple(text.span(*word) for word in words.tolist()),
                index.ids[row],
                source,
                tuple(kind for bit, kind in enumerate(KINDS) if bits >> bit & 1),
                text.span(start, end),
                index.names[term],
                bool(share > _WHOLE),
                text.section_at(words[0, 0]),
                side_beside(text.normal[start:end], (words - start).tolist(), text.language),
                _strength(share),
            )

    def first(self, row: int, source: str) -> Iterator[Mention]:
        """The best one's words, sentence and name, without reading the text's cues."""
        term, sentence, share = self._best(row)
        if term >= 0:
            index, text = self._index, self._text
            spans = tuple(map(text.token_span, self._tokens(term, sentence)))
            about = text.span(*text.sentences[sentence]), index.names[term], share > _WHOLE
            yield Mention(spans, index.ids[row], source, (), *about, strength=_strength(share))

    def _tokens(self, term: int, sentence: int) -> list[int]:
        worded, own = self._matches.worded, self._index.columns(term)
        first, last = worded.starts.item(sentence), worded.starts.item(sentence + 1)
        columns = enumerate(worded.columns[first:last].tolist(), first)
        return sorted({worded.tokens.item(at) for at, column in columns if column in own})

    def _best(self, row: int) -> tuple[int, int, float]:
        """A concept's best term or -1, the first sentence that holds most of it, and how much."""
        index, matches = self._index, self._matches
        at = int(matches.rows.searchsorted(row))
        if at == len(matches.rows) or matches.rows[at] != row:
            return -1, 0, 0
        if matches.terms[at] >= 0:
            return matches.terms.item(at), matches.sentences.item(at), matches.shares.item(at)
        # Only scattered words produced its score. They are shown under the name that has most.
        terms = index.first_term[row] + np.arange(index.term_counts[row])
        which, sentences, shares = self._holding(terms)
        most = shares.argmax()
        return terms.item(which[most]), sentences.item(most), shares.item(most)

    def _holding(self, terms: NDArray[np.intp]) -> tuple[NDArray, NDArray, NDArray]:
        shares, sentences = self._index.shares, len(self._text.sentences)
        return _holding(
            terms, shares.indptr, shares.indices, shares.data, *self._postings, sentences
        )

    @cached_property
    def _postings(self) -> tuple[NDArray, NDArray]:
        """The column and the sentence of each token, sorted by both."""
        worded = self._matches.worded
        order = np.argsort(worded.columns, kind="stable")
        return worded.columns[order], worded.starts.searchsorted(order, "right") - 1

    def _qualifiers(self, terms: NDArray, sentences: NDArray) -> NDArray[np.uint8]:
        worded, shares = self._matches.worded, self._index.shares
        governed, cues = self._text.qualified.take(worded.tokens, axis=1)
        text = worded.columns, worded.starts, governed, cues
        names = shares.indptr, shares.indices, shares.data, self._name_cues.expected
        bits = _qualify(terms, sentences, *names, *text, len(KINDS))
        # A name's own cues matter only where some word of it is governed, so most are never read.
        if bits.any():
            self._name_cues.read(terms[bits > 0])
            bits = _qualify(terms, sentences, *names, *text, len(KINDS))
        return bits & np.uint8(2 ** len(KINDS) - 1)


def _strength(share: float) -> float:
    return 0.68 if share > _WHOLE else 0.49 * float(share) ** 2


@compiled
def _holding(
    terms: NDArray,
    ends: NDArray,
    stems: NDArray,
    shares: NDArray,
    columns: NDArray,
    sentence_of: NDArray,
    sentences: int,
) -> tuple[NDArray, NDArray, NDArray]:
    """For each sentence that holds the most of a term: the term's place, it, and how much."""
    which, where, how_much = [0][:0], [0][:0], [0.0][:0]
    held = np.zeros(sentences, np.float32)
    for n in range(len(terms)):
        if terms[n] < 0:
            continue
        for at in range(ends[terms[n]], ends[terms[n] + 1]):
            token, previous = np.searchsorted(columns, stems[at]), -1
            while token < len(columns) and columns[token] == stems[at]:
                if sentence_of[token] != previous:
                    previous = sentence_of[token]
                    held[previous] += shares[at]
                token += 1
        least = max(held.max() - _ROUNDING, _ROUNDING)
        for sentence in range(sentences):
            if held[sentence] >= least:
                which.append(n)
                where.append(sentence)
                how_much.append(held[sentence])
            held[sentence] = 0
    return np.array(which, np.intp), np.array(where, np.intp), np.array(how_much, np.float32)


@compiled
def _qualify(
    terms: NDArray,
    sentences: NDArray,
    ends: NDArray,
    stems: NDArray,
    shares: NDArray,
    expected: NDArray,
    columns: NDArray,
    starts: NDArray,
    governed: NDArray,
    cues: NDArray,
    kinds: int,
) -> NDArray[np.uint8]:
    """A stem counts as governed if it is so wherever the sentence has it.

    The bit above the kinds' says that some stem is, whatever came of it.
    """
    found = np.zeros(len(terms), np.uint8)
    for n in range(len(terms)):
        first, last = starts[sentences[n]], starts[sentences[n] + 1]
        present = 0
        for token in range(first, last):
            present |= governed[token]
        for kind in range(kinds):
            if not present >> kind & 1:
                continue
            inside, weight, own_cues, has_cue = 0.0, 0.0, 0, False
            for at in range(ends[terms[n]], ends[terms[n] + 1]):
                occurs, always = False, True
                for token in range(first, last):
                    if columns[token] == stems[at]:
                        occurs = True
                        always &= governed[token] >> kind & 1 == 1
                        own_cues += cues[token] >> kind & 1
                found[n] |= (occurs and always) << kinds
                if expected[at] >> kind & 1:
                    has_cue = True
                elif occurs:
                    inside, weight = inside + shares[at] * always, weight + shares[at]
            all_cues = 0
            for token in range(first, last):
                all_cues += cues[token] >> kind & 1
            # An index entry may have its cue out of order: "History, personal, stroke".
            if inside > _LEAST_GOVERNED * weight and (has_cue or not 0 < all_cues == own_cues):
                found[n] |= 1 << kind
    return found
