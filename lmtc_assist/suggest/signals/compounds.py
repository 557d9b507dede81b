"""The names that a text has once its compounds are split: "Zuckerrüben" in "Zuckerrübenpreise"."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.suggest.arrays import Features, Rows, best
from lmtc_assist.suggest.evidence import Mention
from lmtc_assist.suggest.matching.features import FEATURES
from lmtc_assist.suggest.name_matcher import NameMatches, match_names
from lmtc_assist.suggest.query import Query, Shortlist
from lmtc_assist.suggest.signals.base import Candidates, Signal
from lmtc_assist.text import AnalyzedText
from lmtc_assist.text.compounds import has_compounds

TERMS = (*FEATURES, "leading", "letters", "bias")
"""What the score is a weighted sum of. Besides those of any name's match: whether the name opens a
title that is no act's, and the log of its length, since a short one is in many words by chance."""

_UNMATCHED = -8
"""The score of a concept that shares no word with the text."""
_FOR_TREES = ("cover", "cosine", "title_cosine", "title_phrase", "verbatim", "repeats", "early")
_ACT_NUMBER = re.compile(r"\d/\d")
"""As in "Verordnung (EG) Nr. 318/2006". Such a title opens with its type, not with its subject."""


@dataclass(frozen=True)
class State:
    found: NameMatches
    table: NDArray[np.float32]
    """(matched rows, TERMS)"""
    scores: NDArray[np.float32] | None = None
    """Under one version's weights."""

    def weighed(self, weights: Mapping[str, float]) -> "State":
        vector = np.array([weights[name] for name in TERMS], np.float32)
        return replace(self, scores=self.table @ vector)

    def at(self, rows: Rows, values: NDArray, unmatched: float = 0) -> NDArray[np.float32]:
        matched, at = self.found.matches.find(rows)
        spread = np.full(len(rows), unmatched, np.float32)
        spread[matched] = values[at]
        return spread


class Compounds(Signal[State | None]):
    """It has no state for a text in a language that writes its compounds apart."""

    name = "compound"
    title = "The parts of compounds"
    blended = True
    rising = ("compound", "compound_cover")

    def encode(self, texts: Sequence[AnalyzedText]) -> list[State | None]:
        some = [text for text in texts if has_compounds(text.language)]
        states = map(_state, some, match_names(self.index, some, split=True))
        return [next(states) if has_compounds(text.language) else None for text in texts]

    def is_stale(self, state: State | None) -> bool:
        return state is not None and state.found.sample is not self.index.sample

    def condition(
        self, states: Sequence[State | None], queries: Sequence[Query]
    ) -> list[State | None]:
        pairs = zip(states, queries, strict=True)
        return [state and state.weighed(query.parameters.compound) for state, query in pairs]

    def candidates(self, state: State | None, query: Query) -> Candidates:
        if state is None or state.scores is None:
            return Candidates()
        return Candidates(pooled=best(state.found.matches.rows, state.scores, 2 * query.depth))

    def features(self, state: State | None, query: Query, rows: Rows) -> Features:
        if state is None or state.scores is None:
            return {}
        scores = state.at(rows, state.scores, _UNMATCHED)
        return {self.name: scores, **self._columns(state, rows, "cover")}

    def tree_features(
        self, state: State | None, query: Query, found: Shortlist, wanted: Collection[str]
    ) -> Features:
        return self._columns(state, found.rows, *_FOR_TREES, "letters") if state else {}

    def mentions(self, state: State | None, concept: str, brief: bool = False) -> Iterable[Mention]:
        if state is None or concept not in self.index.row:
            return ()
        find = state.found.finder.first if brief else state.found.finder.mentions
        # A little weaker than the same name as a word of its own, which is then shown first.
        found = find(self.index.row[concept], self.name)
        return (mention._replace(strength=0.95 * mention.strength) for mention in found)

    def _columns(self, state: State, rows: Rows, *names: str) -> Features:
        return {f"{self.name}_{n}": state.at(rows, state.table[:, TERMS.index(n)]) for n in names}


def _state(text: AnalyzedText, found: NameMatches) -> State:
    matches, terms = found.matches, found.terms
    named = np.where(matches.terms < 0, terms.first_term[matches.rows], matches.terms)
    opening = matches.features[:, FEATURES.index("title_opening")]
    is_act = bool(_ACT_NUMBER.search(text.title))
    more = opening * (not is_act), terms.log_letters[named], np.ones(len(named), np.float32)
    table = np.column_stack([matches.features, *more])
    table[:, FEATURES.index("title_opening")] *= is_act
    return State(found, table)
