"""How well a text's sentences match each concept's labels, synonyms and index entries."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.suggest.arrays import Features, Rows, best, cells
from lmtc_assist.suggest.evidence import Mention
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.matching.features import FEATURES
from lmtc_assist.suggest.name_matcher import NameMatcher, NameMatches, match_names
from lmtc_assist.suggest.query import BRANCH_QUOTA, Query, Shortlist
from lmtc_assist.suggest.signals.base import Candidates, Signal
from lmtc_assist.text import AnalyzedText

_QUALIFIED = ("denied", "hedged", "historical", "family")
"""The share of a concept's mentions under each of `qualifiers.KINDS`."""
_LEAST_COVER = 0.2
"""A text with less of a name only has a word in common with it, however that is qualified."""


@dataclass(frozen=True)
class Weighed(NameMatches):
    scores: NDArray[np.float32]
    """Of the matched rows, under one version's weights."""


class Names(Signal):
    name = "names"
    title = "The concepts' names"
    blended = True
    reads_names = True
    rising = ("lexical", "cover", "own")
    costly = _QUALIFIED

    def __init__(self, index: CorpusIndex) -> None:
        super().__init__(index)
        index.in_language(NameMatcher, index.language)  # Now, and not in a curator's request.

    def encode(self, texts: Sequence[AnalyzedText]) -> list[NameMatches]:
        return match_names(self.index, texts)

    def is_stale(self, state: NameMatches) -> bool:
        return state.sample is not self.index.sample

    def condition(self, states: Sequence[NameMatches], queries: Sequence[Query]) -> list[Weighed]:
        weighed = []
        for state, query in zip(states, queries, strict=True):
            if not isinstance(state, Weighed):
                weights = [query.parameters.lexical.get(name, 0) for name in FEATURES]
                scores = state.matches.features @ np.array(weights, np.float32)
                state = Weighed(**vars(state), scores=scores)
            weighed.append(state)
        return weighed

    def candidates(self, state: Weighed, query: Query) -> Candidates:
        rows, scores = state.matches.rows, state.scores
        pooled = [best(rows, scores, 2 * query.depth)]
        pooled += [best(rows[at], scores[at], 2 * BRANCH_QUOTA) for at in query.branches[:, rows]]
        return Candidates(pooled=np.concatenate(pooled))

    def features(self, state: Weighed, query: Query, rows: Rows) -> Features:
        """`_term` is the name that stands for each concept: the best matched, or else its label."""
        matched, at = state.matches.find(rows)
        lexical, terms = np.zeros(len(rows), np.float32), state.terms.first_term[rows]
        lexical[matched], found = state.scores[at], state.matches.terms[at]
        terms[matched] = np.where(found < 0, terms[matched], found)
        cover = np.zeros(len(rows), np.float32)
        cover[matched] = state.matches.features[at, FEATURES.index("cover")]
        return {"lexical": lexical, "cover": cover, "_term": terms}

    def tree_features(
        self, state: Weighed, query: Query, found: Shortlist, wanted: Collection[str]
    ) -> Features:
        index, rows, terms = state.terms, found.rows, found["_term"]
        matched, at = state.matches.find(rows)
        table = np.zeros((len(FEATURES), len(rows)), np.float32)
        table[:, matched] = state.matches.features.T.take(at, axis=1)
        features: Features = dict(zip(FEATURES, table, strict=True))
        labels = index.first_term[rows]
        owners, columns, shares = cells(index.shares, np.append(terms, labels) % len(index.owner))
        present = np.zeros(len(index.stems) + 1, bool)
        present[state.matches.worded.columns] = True
        covers = np.bincount(owners, shares * present[columns], minlength=2 * len(rows))
        term_cover, label_cover = covers.reshape(2, -1)
        features |= {
            "term_kind": index.kind[terms],
            "term_length": index.lengths[terms],
            "term_cover": term_cover,
            "term_missing": (1 - term_cover) * index.mass[terms],
            "label_cover": label_cover,
            "label_missing": (1 - label_cover) * index.mass[labels],
        }
        if (nameless := terms < 0).any():  # Such as "To be": those took the last term's values.
            features = {name: np.where(nameless, 0, values) for name, values in features.items()}
        if any(name in wanted for name in _QUALIFIED):
            mentions = state.finder.find(rows, np.where(term_cover < _LEAST_COVER, -1, terms))
            every = np.bincount(mentions.owner, minlength=len(rows)).clip(min=1)
            for bit, name in enumerate(_QUALIFIED):
                qualified = np.bincount(mentions.owner, mentions.qualifiers >> bit & 1, len(rows))
                features[name] = qualified / every
        return features | {"lexical_gap": found["lexical"] - state.scores.max(initial=0)}

    def mentions(self, state: NameMatches, concept: str, brief: bool = False) -> Iterable[Mention]:
        find = state.finder.first if brief else state.finder.mentions
        return find(self.index.row[concept], self.name) if concept in self.index.row else ()
