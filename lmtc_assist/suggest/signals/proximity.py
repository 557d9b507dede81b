"""Names whose words stand close together, and how often just those words were right before.

A sentence may hold all of a name by chance. Where a label rests on a few words, that misleads.
"""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.compiled import compiled
from lmtc_assist.suggest.arrays import Features
from lmtc_assist.suggest.phrases.occurrences import Phrase
from lmtc_assist.suggest.query import Query, Shortlist
from lmtc_assist.suggest.signals.base import Signal
from lmtc_assist.suggest.signals.phrases import Phrases
from lmtc_assist.text import AnalyzedText

_LEAST_COVER = 0.45
_SPARE_WORDS = 2
_GAP = 0.12
"""What each other word among a name's takes from its weight."""
_MOST_TRIED = 50
"""Of the occurrences of a name's weightiest word."""
_NAMES = (
    *("close_mass", "close_cover", "close_gap", "close_length", "close_lead", "close_rival"),
    *("close_longer", "close_continued", "close_tries", "close_precision"),
)


class Proximity(Signal[AnalyzedText]):
    name = "proximity"
    title = "The nearness of a name's words"
    rising = ("close_mass", "close_precision")
    costly = _NAMES
    detail = True

    def encode(self, texts: Sequence[AnalyzedText]) -> list[AnalyzedText]:
        return list(texts)

    def tree_features(
        self, state: AnalyzedText, query: Query, found: Shortlist, wanted: Collection[str]
    ) -> Features:
        if not any(name in wanted for name in _NAMES):
            return {}
        terms = self.index.terms_in(state.language)
        columns = terms.lookup.find(state.tokens.ids)
        own = terms.first_term[found.rows], terms.term_counts[found.rows]
        shares = terms.shares.indptr, terms.shares.indices, terms.shares.data, terms.mass
        closest = _closest(*own, *shares, columns, state.sentence_of, len(terms.stems))
        at = np.flatnonzero(closest[:, 0])
        mass, cover, gap = closest[at, :3].T
        first, last, term = closest[at, 3:].T.astype(np.intp)
        length, prior = last - first, found.prior[at]
        shared = (first[:, None] <= last) & (last[:, None] >= first) & ~np.eye(len(at), dtype=bool)
        longer = shared & (length > length[:, None]) & (cover > 0.95) & (gap < _SPARE_WORDS)
        # Whether the next word follows after only a space, as in "pain clinic".
        continued = np.append(state.tokens.starts[1:], -1)[last] == state.tokens.ends[last] + 1
        table = np.full((len(_NAMES), len(found.rows)), np.nan, np.float32)
        table[0] = 0
        table[:, at] = (
            *(mass, cover, gap, length, mass - (shared * mass).max(axis=1, initial=0)),
            *((rivals * prior).max(axis=1, initial=0) for rivals in (shared, longer)),
            continued,
            *self._records(state, query, found.rows[at], first, last, term),
        )
        return dict(zip(_NAMES, table, strict=True))

    def _records(
        self, text: AnalyzedText, query: Query, *matches: NDArray[np.intp]
    ) -> NDArray[np.float64]:
        """(2, matches): how many other documents have the matched words, and the share of those
        that have the concept."""
        corpus = self.index.signal(Phrases).learned(query.visible).corpus
        terms = self.index.terms_in(text.language)
        ids, own, records = text.tokens.ids.tolist(), {query.document.id}, []
        for row, first, last, term in np.column_stack(matches).tolist():
            stems = Phrase(terms.stem_ids[terms.columns(term)].tolist())
            tries = corpus.with_phrase(stems.intersection(ids[first : last + 1]), _SPARE_WORDS)
            hits = tries & corpus.with_concept(self.index.ids[row])
            tried = len(tries) - len(own & tries)
            records.append((tried, (len(hits - own) + 0.1) / (tried + 1)))
        return np.reshape(records, (-1, 2)).T


@compiled
def _closest(
    firsts: NDArray,
    counts: NDArray,
    ends: NDArray,
    stems: NDArray,
    shares: NDArray,
    masses: NDArray,
    columns: NDArray,
    sentences: NDArray,
    vocabulary: int,
) -> NDArray[np.float64]:
    """For each concept's best term: its weight, cover, gap, first and last token, and number."""
    found, order = np.zeros((len(firsts), 6)), np.argsort(columns, kind="mergesort")
    ordered, present = columns[order], np.zeros(vocabulary + 1, np.bool_)
    present[columns] = True
    for concept in range(len(firsts)):
        for term in range(firsts[concept], firsts[concept] + counts[concept]):
            cells, bound, weightiest = range(ends[term], ends[term + 1]), 0.0, -1
            for cell in cells:
                if present[stems[cell]]:
                    bound += shares[cell]
                    if weightiest < 0 or shares[cell] > shares[weightiest]:
                        weightiest = cell
            if bound < _LEAST_COVER:
                continue
            start = np.searchsorted(ordered, stems[weightiest])
            for at in order[start : start + _MOST_TRIED]:
                if columns[at] != stems[weightiest]:
                    break
                cover, first, last, words = 0.0, at, at, 0
                for cell in cells:
                    for step in range(2 * (len(cells) + _SPARE_WORDS) * present[stems[cell]]):
                        other = at + (step + 1) // 2 * (1 if step % 2 else -1)
                        inside = 0 <= other < len(columns) and sentences[other] == sentences[at]
                        if inside and columns[other] == stems[cell]:
                            cover, words = cover + shares[cell], words + 1
                            first, last = min(first, other), max(last, other)
                            break
                gap = last - first + 1 - words
                mass = cover**3 * np.log1p(masses[term]) / (1 + _GAP * gap)
                if mass > found[concept, 0]:
                    found[concept, 0], found[concept, 1], found[concept, 2] = mass, cover, gap
                    found[concept, 3], found[concept, 4], found[concept, 5] = first, last, term
    return found
