"""Names that a text has in a near spelling: misspelled, regional, or in a related language."""

import threading
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.suggest.arrays import Features, Rows, best, best_of_each, highest, sum_rows
from lmtc_assist.suggest.evidence import Mention, mention_of
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.matching.matched import Matched
from lmtc_assist.suggest.matching.overlap import Overlaps, Readings, overlaps
from lmtc_assist.suggest.query import Query, Shortlist
from lmtc_assist.suggest.signals.base import Candidates, Signal
from lmtc_assist.text import AnalyzedText
from lmtc_assist.text.spelling import Trigrams, are_opposites, skeletons

_READINGS = 4
_LEAST_COSINE, _FULL_COSINE = 0.6, 0.85
_SHORTEST = 4
_LEAST_COVER = 0.45
_SHOWN_COVER, _WHOLE_COVER = 0.7, 0.9
_GAP = 0.04
"""What each other word among a name's takes from its weight."""
_MOST_CONCEPTS = 600
_MOST_REMEMBERED = 200_000


@dataclass(frozen=True)
class State:
    text: AnalyzedText
    readings: Readings
    found: Matched


class Spellings(Signal[State]):
    """Only words that no name has as they stand are compared."""

    name = "near"
    title = "Near spellings of the names"
    blended = True
    detail = True
    rising = ("near", "near_cover", "near_mass")

    def __init__(self, index: CorpusIndex) -> None:
        super().__init__(index)
        index.in_language(_Speller, index.language)

    def encode(self, texts: Sequence[AnalyzedText]) -> list[State]:
        return [self._encode(text) for text in texts]

    def condition(self, states: Sequence[State], queries: Sequence[Query]) -> list[State]:
        pairs = zip(states, queries, strict=True)
        return [replace(s, found=s.found.weighed(q.parameters.wording)) for s, q in pairs]

    def candidates(self, state: State, query: Query) -> Candidates:
        return Candidates(pooled=best(state.found.rows, state.found.scores, query.depth))

    def features(self, state: State, query: Query, rows: Rows) -> Features:
        return state.found.features(rows, "cover")

    def tree_features(
        self, state: State, query: Query, found: Shortlist, wanted: Collection[str]
    ) -> Features:
        return state.found.features(
            found.rows, "mass", "gap", "lead", "length", "kind", "names", "place"
        )

    def mentions(self, state: State, concept: str, brief: bool = False) -> Iterable[Mention]:
        own = state.found.of(self.index.row.get(concept))
        if own is None or own["cover"] < _SHOWN_COVER:
            return ()
        text, term = state.text, int(own["term"])
        speller = self.index.in_language(_Speller, text.language)
        sentence = text.sentence_of[int(own["token"])]
        first, last = text.sentence_starts[sentence : sentence + 2]
        stems = set(speller.terms.columns(term))
        readings = enumerate(state.readings.columns[first:last].tolist(), first)
        tokens = [token for token, columns in readings if not stems.isdisjoint(columns)]
        # "Hypokalemia" is near "hypocalcemia", so only the same skeleton makes it the same word.
        named = {speller.trigrams.skeletons[stem] for stem in stems}
        whole = own["cover"] > _WHOLE_COVER and named.issuperset(skeletons(text.stems(tokens)))
        strength = 0.6 if whole else 0.49 * own["cover"] ** 2
        found = mention_of(text, tokens, concept, self.name, strength, brief)
        return [found._replace(term=speller.terms.names[term], whole=whole)]

    def _encode(self, text: AnalyzedText) -> State:
        speller = self.index.in_language(_Speller, text.language)
        index, readings = speller.terms, speller.read(text)
        found = overlaps(
            index.shares, index.shares_by_stem, readings, text.sentence_starts, _LEAST_COVER
        )
        mass = found.cover**3 * np.log1p(index.mass[found.terms]) / (1 + _GAP * found.gap)
        at = best_of_each(index.owner[found.terms], mass)
        at = at[np.sort(np.argsort(-mass[at], kind="stable")[:_MOST_CONCEPTS])]
        (terms, cover, token, gap), mass = Overlaps._make(own[at] for own in found), mass[at]
        rows, leading = (
            index.owner[terms].astype(np.intp),
            np.zeros(len(text.tokens.ids), np.float32),
        )
        np.maximum.at(leading, token, mass)
        values = {
            "term": terms,
            "token": token,
            "cover": cover,
            "mass": mass,
            "gap": gap,
            "lead": mass / leading[token],
            "length": index.lengths[terms],
            "kind": index.kind[terms],
            "names": index.log_counts[0, rows],
            "place": token / max(len(leading), 1),
        }
        terms_of_score = {
            "cover": cover**3,
            "mass": mass,
            "lead": values["lead"] ** 3,
            "names": values["names"],
            "rivals": np.log(np.bincount(token, values["lead"] ** 3)[token]),
            "foreign": np.full(len(rows), readings.anchors.mean() if len(rows) else 0),
        }
        return State(text, readings, Matched(self.name, rows, values, terms_of_score))


class _Speller:
    """The stems of the names in one language. Safe to share between threads."""

    def __init__(self, index: CorpusIndex, language: str) -> None:
        self.terms = index.terms_in(language)
        build = partial(Trigrams.build, self.terms.stems)
        name = f"trigrams {language} {index.language}"
        self.trigrams = Trigrams(index.taxonomy.cache.tables(name, build))
        self._nearest: dict[int, bytes] = {}
        """By a stem's id, the columns and the weights of the names' stems that are like it."""
        self._lock = threading.Lock()

    def read(self, text: AnalyzedText) -> Readings:
        """A token stands for its own stem if a name has that, and else for the nearest ones."""
        own = self.terms.lookup.find(text.tokens.ids)
        table = np.zeros((len(own), 2, _READINGS), np.float32)
        table[:, 0] = -1
        table[:, 0, 0], table[:, 1, 0] = own, own >= 0
        unknown = np.flatnonzero(own < 0)
        ids = text.tokens.ids[unknown].tolist()
        with self._lock:
            if len(self._nearest) > _MOST_REMEMBERED:
                self._nearest.clear()
            new = {i: at for i, at in zip(ids, unknown.tolist()) if i not in self._nearest}  # noqa: B905
            stems = text.stems(new.values())
            self._nearest.update(zip(new, map(self._compare, stems, skeletons(stems)), strict=True))
            lines = b"".join(map(self._nearest.__getitem__, ids))
        table[unknown] = np.frombuffer(lines, np.float32).reshape(-1, 2, _READINGS)
        columns, weights = table[:, 0].astype(np.int32), np.ascontiguousarray(table[:, 1])
        return Readings(columns, weights, (own < 0) & (columns[:, 0] >= 0))

    def _compare(self, stem: str, skeleton: str) -> bytes:
        line: NDArray[np.float32] = np.array([[-1] * _READINGS, [0] * _READINGS], np.float32)
        if len(stem) >= _SHORTEST and stem.isalpha():
            cosines = sum_rows(self.trigrams.by_trigram, *self.trigrams.vector(skeleton))
            near = highest(cosines, _READINGS)
            near = near[cosines[near] >= _LEAST_COSINE]
            others = self.trigrams.skeletons
            near = near[[not are_opposites(skeleton, others[column]) for column in near.tolist()]]
            line[:, : len(near)] = near, (cosines[near] + 1 - _FULL_COSINE).clip(max=1)
        return line.tobytes()
