"""The concepts that the ranker weighs for a document: the best of each signal."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from lmtc_assist.documents import Document
from lmtc_assist.suggest import blend, semantic
from lmtc_assist.suggest.knowledge import Knowledge, Reading
from lmtc_assist.suggest.negation import denied_stems
from lmtc_assist.suggest.neighbours import Neighbour
from lmtc_assist.suggest.precedents import Bits
from lmtc_assist.suggest.signals import Clues
from lmtc_assist.text.features import term_id

Rows = NDArray[np.intp]

OUTSIDE_KNOWN_BRANCHES = 0.1
_RARE = 2
_RARE_QUOTA = 15
_SIGNAL_QUOTA = 15
_BRANCH_QUOTA = 6
_FIRST_TITLE_ID = term_id("", in_title=True)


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
    def denied(self) -> NDArray[np.float32]:
        """How often the text denies each stem of the taxonomy's names."""
        vocabulary = self.knowledge.index.vocabulary
        denied = np.zeros(len(vocabulary), np.float32)
        for stem, times in denied_stems(self.document, self.knowledge.language).items():
            if stem in vocabulary:
                denied[vocabulary[stem]] = times
        return denied

    @cached_property
    def neighbour_labels(self) -> sparse.csr_array:
        row = self.knowledge.index.row
        own = [{row[c] for c in n.document.accepted if c in row} for n in self.neighbours]
        columns = np.array([r for rows in own for r in rows], np.int32)
        parts = np.ones(len(columns)), columns, np.cumsum([0, *map(len, own)], dtype=np.int32)
        return sparse.csr_array(parts, shape=(len(own), len(row)))

    @cached_property
    def similarities(self) -> tuple[NDArray, NDArray, NDArray]:
        """Each neighbour's cosine with the document, the titles' part of it, and their own."""
        texts = [self.reading.terms, *(n.document.terms for n in self.neighbours)]
        tfidf = self.knowledge.tfidf
        vectors = tfidf.transform(texts)
        used, columns = np.unique(vectors.indices, return_inverse=True)
        parts = vectors.data, columns, vectors.indptr
        dense = sparse.csr_array(parts, shape=(len(texts), len(used))).toarray()
        in_title = tfidf.ids[used] >= _FIRST_TITLE_ID
        cosines = (dense @ dense.T).astype(float)
        return cosines[0, 1:], dense[1:] @ (dense[0] * in_title), cosines[1:, 1:]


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

    @property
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
    votes = blend.votes(case.neighbours, set(document.known), row)
    kept: list[ArrayLike] = [
        known,
        also,
        case.clues.closest,
        case.clues.linear_rows[: 2 * _SIGNAL_QUOTA],
    ]
    pool: list[ArrayLike] = [
        among,
        list(votes),
        case.clues.linear_rows,
        _best(matched, case.lexical[matched], 2 * depth),
    ]
    for branch in inside:
        within = matched[branch[matched]]
        pool.append(_best(within, case.lexical[within], 2 * _BRANCH_QUOTA))
    rows = _union(kept + pool)
    rows = rows[~np.isin(rows, rejected)]

    voted = np.zeros((len(row), 3))
    voted[list(votes)] = np.reshape(list(votes.values()), (-1, 3))
    voted, by_name, inside = voted[rows], case.lexical[rows], inside[:, rows]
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

    rare, listed = frequency <= _RARE, np.isin(rows, among)
    closeness = np.nan_to_num(case.semantic(rows)[0])
    quotas = [(np.ones_like(rare), prior, depth), (rare, prior, _RARE_QUOTA)]
    quotas += [(listed, prior, depth), (listed & (closeness > 0), closeness, 2 * _SIGNAL_QUOTA)]
    quotas += [(branch, prior, _BRANCH_QUOTA) for branch in inside]
    kept += [_best(rows[which], scores[which], most) for which, scores, most in quotas]
    at = np.isin(rows, _union(kept))
    values: tuple[NDArray, ...] = (by_name, voted, frequency, untrained, prior)
    return Shortlist(rows[at], np.isin(rows[at], known), inside[:, at], *(v[at] for v in values))


def _best(rows: Rows, scores: NDArray, most: int) -> Rows:
    return rows if len(rows) <= most else rows[np.argpartition(-scores, most)[:most]]


def _union(lists: Sequence[ArrayLike]) -> Rows:
    return np.unique(np.concatenate([np.asarray(rows, np.intp) for rows in lists]))
