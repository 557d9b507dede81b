"""The labels and rejections of the documents most like a given one."""

import threading
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from lmtc_assist.suggest.arrays import Features, Rows, highest, places
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.query import Query, Shortlist
from lmtc_assist.suggest.signals.base import Candidates, Signal
from lmtc_assist.suggest.translation import translated
from lmtc_assist.text import AnalyzedText, Indexed, Terms, Tfidf
from lmtc_assist.text.cosines import cosines
from lmtc_assist.text.inverted_index import InvertedIndex

NEIGHBOURS = 40
_TRANSLATED = 0.9
"""Names alone never make a text the copy of another."""
_RIDGE = 0.5
_KNOWN_IN_KERNEL = 0.05


class Neighbour(NamedTuple):
    document: Indexed
    similarity: float


class _Decisions:
    """Some lists of concepts, as the cells of a table."""

    def __init__(self, lists: Sequence[Sequence[str]], row: Mapping[str, int]) -> None:
        rows = np.array([row.get(concept, -1) for own in lists for concept in own], np.intp)
        owners = np.repeat(np.arange(len(lists)), np.array(list(map(len, lists)), np.intp))
        self.owners, self.rows = owners[rows >= 0], rows[rows >= 0]
        self._shape = len(lists), len(row)

    def table(self, rows: Rows) -> NDArray[np.float64]:
        """(lists, rows): 1 where a list has a concept."""
        table = np.zeros((self._shape[0], len(rows) + 1))  # The last takes the other concepts.
        table[self.owners, places(rows, self._shape[1])[self.rows]] = 1
        return table[:, :-1]


@dataclass(frozen=True)
class Neighbourhood:
    terms: Terms
    """The document's own."""
    tfidf: Tfidf
    finished: list[Neighbour]
    objectors: list[Neighbour]
    """Those with a rejection, open or finished."""
    similarity: NDArray[np.float64]
    accepted: _Decisions
    rejected: _Decisions

    @cached_property
    def kernel(self) -> tuple[NDArray, NDArray, NDArray]:
        """Each finished one's cosine with the document, the titles' part of it, and their own."""
        body, title = cosines(self.tfidf, [self.terms, *(n.document.terms for n in self.finished)])
        whole = body + title
        return whole[0, 1:], title[0, 1:], whole[1:, 1:]


class Neighbours(Signal):
    """Its state is the text until it is conditioned, and then its `Neighbourhood`."""

    name = "neighbours"
    title = "Similar documents"
    blended = True
    rising = ("ridge", "vote", "vote_broad", "vote_agreeing")

    def __init__(self, index: CorpusIndex) -> None:
        super().__init__(index)
        self._examples: dict[str, Indexed] = {}
        self._texts = InvertedIndex()
        self._lock = threading.Lock()

    def update(self, examples: Sequence[Indexed]) -> None:
        """An open document teaches only its rejections."""
        with self._lock:
            for d in examples:
                self._examples.pop(d.id, None)
                if d.done or d.rejected:
                    self._examples[d.id] = d if d.done else replace(d, accepted=())
            self._texts.update({d.id: d.terms if d.done or d.rejected else None for d in examples})

    def encode(self, texts: Sequence[AnalyzedText]) -> list[AnalyzedText]:
        return list(texts)

    def condition(
        self, states: Sequence[AnalyzedText | Neighbourhood], queries: Sequence[Query]
    ) -> list[Neighbourhood]:
        return [
            state if isinstance(state, Neighbourhood) else self._search(state, query)
            for state, query in zip(states, queries, strict=True)
        ]

    def candidates(self, state: Neighbourhood, query: Query) -> Candidates:
        return Candidates(pooled=np.concatenate([state.accepted.rows, state.rejected.rows]))

    def features(self, state: Neighbourhood, query: Query, rows: Rows) -> Features:
        """For each concept: the weighted share of neighbours that have it, the similarity of the
        nearest of those, and the share that rejected it, each rejection counted by its similarity.
        """
        given = query.parameters
        closeness = given.sharpness * state.similarity
        if len(query.known):
            closeness += given.shared_label_gain * state.accepted.table(query.known).sum(axis=1)
        abstaining = given.sharpness * given.abstaining_similarity
        total = np.logaddexp.reduce(closeness, initial=abstaining)
        weights, has = np.exp(closeness - total), state.accepted.table(rows)
        against = np.zeros(len(rows))
        if state.objectors:
            # An open document weighs what it would if finished, and takes no weight from others.
            weight = {n.document.id: w for n, w in zip(state.finished, weights, strict=True)}
            strengths = [
                similarity * weight.get(document.id, expit(given.sharpness * similarity - total))
                for document, similarity in state.objectors
            ]
            against = (strengths @ state.rejected.table(rows)).clip(max=1)
        nearest = (has * state.similarity[:, None]).max(axis=0, initial=0)
        return {"vote": weights @ has, "nearest": nearest, "against": against}

    def tree_features(
        self, state: Neighbourhood, query: Query, found: Shortlist, wanted: Collection[str]
    ) -> Features:
        """Votes under several weightings, and a ridge regression fitted to the neighbours alone."""
        has = state.accepted.table(found.rows)
        known = np.hstack([has[:, found.known], has @ found.inside.T > 0])
        agreement = known.sum(axis=1) / max(known.shape[1], 1)
        if len(found.inside):  # A neighbour with labels elsewhere agrees less.
            agreement -= has[:, ~found.inside.any(axis=0)].sum(axis=1) / has.sum(axis=1).clip(min=1)
        if query.parameters.thorough:
            whole, title, kernel = state.kernel
        else:
            whole, title, kernel = state.similarity, 0 * state.similarity, np.eye(len(has))
        weights = np.exp([6 * whole, 40 * whole, 20 * title, 20 * (whole - title), 10 * whole])
        weights[-1] *= np.exp(5 * agreement)
        weights /= weights.sum(axis=1, keepdims=True).clip(min=1e-9)
        names = ("vote_broad", "vote_sharp", "vote_title", "vote_text", "vote_agreeing")
        features: Features = dict(zip(names, weights @ has, strict=True))
        kernel = kernel + _KNOWN_IN_KERNEL * known @ known.T + _RIDGE * np.eye(len(whole))
        ridge = np.linalg.solve(kernel, whole + _KNOWN_IN_KERNEL * known.sum(axis=1)) @ has
        expected = weights[-1] @ np.bincount(state.accepted.owners, minlength=len(has))
        return features | {
            "ridge": ridge,
            "ridge_gap": ridge - ridge[~found.known].max(initial=0),
            "nearest_gap": found["nearest"] - state.similarity.max(initial=0),
            "nearest_of_all": whole.max(initial=0),
            "agreement": weights[-1] @ agreement,
            "still_expected": expected - found.known.sum(),
            "length": len(state.terms),
        }

    def similar(self, state: Neighbourhood, concept: str) -> list[tuple[str, float]]:
        return [(d.id, similarity) for d, similarity in state.finished if concept in d.accepted]

    def _search(self, text: AnalyzedText, query: Query) -> Neighbourhood:
        terms, translations = text.terms, translated(self.index, text)
        with self._lock:
            found, tfidf = self._nearest(terms, translations, query), self._texts.tfidf
        finished = [n for n in found if n.document.done]
        objectors = [n for n in found if n.document.rejected]
        return Neighbourhood(
            terms,
            tfidf,
            finished,
            objectors,
            np.array([n.similarity for n in finished]),
            _Decisions([n.document.accepted for n in finished], self.index.row),
            _Decisions([n.document.rejected for n in objectors], self.index.row),
        )

    def _nearest(self, terms: Terms, translations: list[Terms], query: Query) -> list[Neighbour]:
        """The most similar finished documents, and the open ones that are as similar, in order."""
        similarity, hidden = self._texts.similarities(terms), query.visible.hidden
        for translation in translations:
            similarity = np.maximum(similarity, _TRANSLATED * self._texts.similarities(translation))
        found: list[Neighbour] = []
        room = NEIGHBOURS
        while room and len(best := highest(similarity, NEIGHBOURS + 10)):
            for slot, value in zip(best.tolist(), similarity[best].tolist(), strict=True):
                document = self._examples[self._texts.ids[slot]]
                if room and document.id != query.document.id and not (hidden and hidden(document)):
                    found.append(Neighbour(document, value))
                    room -= document.done
            similarity[best] = 0
        return found
