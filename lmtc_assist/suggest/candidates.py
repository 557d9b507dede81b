"""The concepts that the ranker weighs for a document: the best of each signal."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.documents import Document
from lmtc_assist.suggest import blend, semantic
from lmtc_assist.suggest.arrays import Rows, best
from lmtc_assist.suggest.knowledge import Knowledge, Reading
from lmtc_assist.suggest.neighbours import Neighbour, cosines
from lmtc_assist.suggest.precedents import Bits
from lmtc_assist.suggest.signals import Clues
from lmtc_assist.text import context

OUTSIDE_KNOWN_BRANCHES = 0.1
RARE = 2
"""A concept is rare if no more finished documents have it."""
_RARE_QUOTA = 15
_SIGNAL_QUOTA = 15
_BRANCH_QUOTA = 6


@dataclass(frozen=True)
class Case:
    """One document's signals, whatever has been decided about it."""

    knowledge: Knowledge
    document: Document
    reading: Reading
    clues: Clues
    neighbours: list[Neighbour]
    visible: Bits
    """The finished documents that its statistics may count."""
    thorough: bool = True
    """Whether to compare the neighbours with each other."""

    def given(self, clues: Clues) -> "Case":
        """The same case under other trained signals, keeping what does not depend on them."""
        other = replace(self, clues=clues)
        kept = vars(self).keys() - {"clues", "linear", "semantic_best"}
        vars(other).update({name: vars(self)[name] for name in kept})
        return other

    @cached_property
    def lexical(self) -> NDArray[np.float32]:
        scores = np.zeros(len(self.knowledge.index.ids), np.float32)
        scores[self.reading.matches.rows] = blend.lexical_scores(self.reading.matches)
        return scores

    @cached_property
    def linear(self) -> NDArray[np.float32]:
        """NaN for a concept that the tree never saw, and 0 for one that it did not propose."""
        scores = np.where(self.clues.learned, np.float32(0), np.float32(np.nan))
        scores[self.clues.linear_rows] = self.clues.linear
        return scores

    def semantic(self, rows: Rows) -> NDArray[np.float32]:
        if self.clues.cosines is None:
            return np.full((len(semantic.FEATURES), len(rows)), np.nan, np.float32)
        return self.clues.cosines[:, self.clues.columns[rows]]

    @cached_property
    def semantic_best(self) -> float:
        return np.nan if self.clues.cosines is None else self.clues.cosines[0, :-1].max()

    @cached_property
    def counts(self) -> NDArray[np.uint8]:
        return self.knowledge.precedents.counts(self.reading.terms)

    @cached_property
    def flagged(self) -> NDArray[np.float32]:
        """(context.KINDS, stems): how often a cue governs each stem of the taxonomy's names."""
        index, text = self.knowledge.index, self.document.text
        scopes = context.scopes(text, self.knowledge.language)
        ids, starts = index.words.ids(text[scope.start : scope.end] for scope in scopes)
        kinds = np.array([context.KINDS.index(scope.kind) for scope in scopes], np.intp)
        flagged = np.zeros((len(context.KINDS), len(index.stems) + 1), np.float32)
        np.add.at(flagged, (np.repeat(kinds, np.diff(starts)), index.lookup.find(ids)), 1)
        return flagged[:, :-1]

    @cached_property
    def ballots(self) -> blend.Ballots:
        return blend.Ballots(self.neighbours, self.knowledge.index.row)

    @cached_property
    def similarities(self) -> tuple[NDArray, NDArray, NDArray]:
        """Each neighbour's cosine with the document, the titles' part of it, and their own."""
        if not self.thorough:
            whole = np.array([n.similarity for n in self.ballots.finished])
            return whole, 0 * whole, np.eye(len(whole))
        texts = [self.reading.terms, *(n.document.terms for n in self.ballots.finished)]
        body, title = cosines(self.knowledge.tfidf, texts)
        whole = body + title
        return whole[0, 1:], title[0, 1:], whole[1:, 1:]


@dataclass(frozen=True)
class Shortlist:
    """Candidates, and the document's known labels with them, as ascending rows."""

    rows: Rows
    known: NDArray[np.bool_]
    inside: NDArray[np.bool_]
    """(known grouping nodes, rows)"""
    lexical: NDArray[np.float32]
    voted: NDArray[np.float64]
    frequency: NDArray[np.float32]
    untrained: NDArray[np.float64]
    """The untrained engine's score."""
    prior: NDArray[np.float64]
    """That score mixed with the linear tree's. The ranker learns to correct it."""

    @cached_property
    def belief(self) -> NDArray[np.float64]:
        return np.where(self.known, 1.0, self.prior)


def shortlist(
    case: Case, document: Document, depth: int, also: Sequence[int] = (), among: Sequence[int] = ()
) -> Shortlist:
    """The `depth` best by the prior, overall and in `among`; each signal's quota; and `also`.

    `document` is the case's own, with the decisions to condition on.
    """
    knowledge, row = case.knowledge, case.knowledge.index.row
    taxonomy, matched = knowledge.taxonomy, case.reading.matches.rows
    branches = [c for c in document.known if c in taxonomy and not taxonomy[c].assignable]
    inside = knowledge.structure.inside(branches) if branches else np.zeros((0, len(row)), bool)
    known, rejected = (
        [row[c] for c in ids if c in row] for ids in (document.known, document.rejected)
    )
    depth += len(known) + len(rejected)
    kept = np.zeros(len(row), bool)
    for wanted in (known, also, case.clues.closest, case.clues.linear_rows[: 2 * _SIGNAL_QUOTA]):
        kept[np.asarray(wanted, np.intp)] = True
    listed = np.zeros_like(kept)
    listed[np.asarray(among, np.intp)] = True
    pool = kept | listed
    pool[case.ballots.rows] = pool[case.clues.linear_rows] = True
    pool[best(matched, case.lexical[matched], 2 * depth)] = True
    for branch in inside:
        within = matched[branch[matched]]
        pool[best(within, case.lexical[within], 2 * _BRANCH_QUOTA)] = True
    pool[rejected] = False
    rows = np.flatnonzero(pool)

    voted, by_name, inside = case.ballots.votes(rows, known), case.lexical[rows], inside[:, rows]
    frequency = knowledge.precedents.frequency(rows, case.visible)
    finished = int(np.bitwise_count(case.visible).sum())
    # Rejections by similar documents count after the ranker, which might otherwise undo them.
    untrained = blend.blend(by_name, voted * [1, 1, 0], frequency, finished)
    share = 0.6 * finished / (finished + 1_000)
    linear = case.linear[rows] ** 1.5
    prior = np.where(np.isnan(linear), untrained, (1 - share) * untrained + share * linear)
    if branches:
        scale = np.where(inside.any(axis=0), 1, OUTSIDE_KNOWN_BRANCHES)
        untrained, prior = untrained * scale, prior * scale

    rare, listed = frequency <= RARE, listed[rows]
    quotas = [(np.ones_like(rare), prior, depth), (rare, prior, _RARE_QUOTA)]
    quotas += [(branch, prior, _BRANCH_QUOTA) for branch in inside]
    if len(among):
        closeness = np.nan_to_num(case.semantic(rows)[0])
        quotas += [(listed, prior, depth), (listed & (closeness > 0), closeness, 2 * _SIGNAL_QUOTA)]
    for which, scores, most in quotas:
        kept[best(rows[which], scores[which], most)] = True
    at, is_known = kept[rows], np.zeros_like(kept)
    is_known[known] = True
    values: tuple[NDArray, ...] = (by_name, voted, frequency, untrained, prior)
    return Shortlist(rows[at], is_known[rows[at]], inside[:, at], *(v[at] for v in values))
