"""The untrained ranking: lexical matches and neighbours' votes under fixed weights.

One set of weights serves every taxonomy. `python -m training.fit_blend` fits and prints them.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from lmtc_assist.suggest import lexical
from lmtc_assist.suggest.arrays import Rows, places
from lmtc_assist.suggest.neighbours import Neighbour

LEXICAL_WEIGHTS = {
    "cosine": 1.37,
    "title_cosine": 1.59,
    "cover": 0.78,
    "title_cover": 0.48,
    "mass": 0.52,
    "whole": -0.04,
    "phrase": -0.32,
    "title_phrase": -0.96,
    "own": 0.47,
    "title_own": 0.46,
    "by_label": 0.44,
    "verbatim": 0.44,
    "title_verbatim": 0.26,
    "title_opening": -1.47,
    "boilerplate": -1.85,
    "title_boilerplate": 0.54,
    "repeats": 0.16,
    "early": 0.92,
    "rivals": -0.56,
    "related_support": 0.4,
    "parent_support": 0.88,
    "child_support": 0.91,
    "names": 0.33,
    "links": 0.31,
    "children": -0.17,
}
BLEND_WEIGHTS = {
    "bias": -7.55,
    "size": -0.82,
    "lexical": 1.22,
    "lexical_by_size": -0.19,
    "vote": -1.27,
    "vote_by_size": 2.71,
    "log_vote": 1.52,
    "vote_by_lexical": -0.85,
    "frequency": 1.89,
    "unseen_by_size": 0.22,
}

_SHARPNESS = 15
_ABSTAINING_SIMILARITY = 0.2
_SHARED_LABEL_GAIN = 1.0
REJECTION_WEIGHT = 6.0
_BLENDS = np.array([(w, w * ("vote" not in name)) for name, w in BLEND_WEIGHTS.items()]).T
_LEXICAL = np.array([LEXICAL_WEIGHTS[name] for name in lexical.FEATURES], np.float32)


def lexical_scores(matches: lexical.Matches) -> NDArray[np.float32]:
    return matches.features @ _LEXICAL


class Ballots:
    """What a document's neighbours accepted and rejected."""

    def __init__(self, neighbours: Sequence[Neighbour], row: Mapping[str, int]) -> None:
        self._size = len(row)
        self.finished = [n for n in neighbours if n.document.done]
        self._similarity = np.array([n.similarity for n in self.finished])
        self._accepted = _decisions([n.document.accepted for n in self.finished], row)
        self._objectors = [n for n in neighbours if n.document.rejected]
        self._rejected = _decisions([n.document.rejected for n in self._objectors], row)
        self.rows = np.concatenate([self._accepted[1], self._rejected[1]])
        """The concepts that they decided on, with repeats."""
        self.sizes = np.bincount(self._accepted[0], minlength=len(self.finished))
        """How many labels each has."""

    def having(self, rows: Rows) -> NDArray[np.float64]:
        """(finished neighbours, rows): 1 where a neighbour has a concept."""
        return self._table(self._accepted, len(self.finished), rows)

    def votes(self, rows: Rows, known: Sequence[int]) -> NDArray[np.float64]:
        """For each concept: the weighted share of neighbours that have it, the similarity of the
        nearest of those, and the share that rejected it, each rejection counted by its similarity.

        A neighbour weighs more for each known label that it shares. An imaginary one abstains, so
        that the nearest of a few unrelated documents does not carry the vote.
        """
        closeness = _SHARPNESS * self._similarity
        if len(known):
            closeness += _SHARED_LABEL_GAIN * self.having(np.array(known)).sum(axis=1)
        total = np.logaddexp.reduce(closeness, initial=_SHARPNESS * _ABSTAINING_SIMILARITY)
        weights, has = np.exp(closeness - total), self.having(rows)
        voted = np.zeros((len(rows), 3))
        voted[:, 0] = weights @ has
        voted[:, 1] = (has * self._similarity[:, None]).max(axis=0, initial=0)
        if self._objectors:
            voted[:, 2] = self._against(rows, weights, total)
        return voted

    def _against(self, rows: Rows, weights: NDArray, total: float) -> NDArray[np.float64]:
        """An open document weighs what it would if finished, and takes no weight from others."""
        weight = {n.document.id: w for n, w in zip(self.finished, weights, strict=True)}
        strengths = [
            n.similarity * weight.get(n.document.id, expit(_SHARPNESS * n.similarity - total))
            for n in self._objectors
        ]
        return (strengths @ self._table(self._rejected, len(strengths), rows)).clip(max=1)

    def _table(self, decisions: tuple[Rows, Rows], lists: int, rows: Rows) -> NDArray[np.float64]:
        table = np.zeros((lists, len(rows) + 1))  # The last column takes the other concepts.
        table[decisions[0], places(rows, self._size)[decisions[1]]] = 1
        return table[:, :-1]


def _decisions(lists: Sequence[Sequence[str]], row: Mapping[str, int]) -> tuple[Rows, Rows]:
    """The list and the row of each offered concept."""
    rows = np.array([row.get(concept, -1) for own in lists for concept in own], np.intp)
    owners = np.repeat(np.arange(len(lists)), np.array(list(map(len, lists)), np.intp))
    return owners[rows >= 0], rows[rows >= 0]


def blend_features(
    lexical_score: NDArray, voted: NDArray, frequency: NDArray, finished: int
) -> dict[str, NDArray]:
    """The terms of the blend, one value a candidate. `voted` is (candidates, 3), from `Ballots`.

    Trust moves from names to neighbours as the number of finished documents grows.
    """
    size = np.log1p(finished) / 10
    vote = np.sqrt(voted[:, 0])
    unseen = frequency == 0
    return {
        "bias": np.ones_like(vote),
        "size": np.full_like(vote, size),
        "lexical": lexical_score,
        "lexical_by_size": lexical_score * size,
        "vote": vote,
        "vote_by_size": vote * size,
        "log_vote": np.log1p(100 * voted[:, 0]),
        "vote_by_lexical": vote * lexical_score,
        "frequency": np.log1p(frequency) / 10,
        "unseen_by_size": unseen * size,
    }


def blend(lexical_score: NDArray, voted: NDArray, frequency: NDArray, finished: int) -> NDArray:
    """Scores in (0, 1). They are fitted as probabilities, but not on this project."""
    features = blend_features(lexical_score, voted, frequency, finished)
    with_votes, without = _BLENDS @ np.array([features[name] for name in BLEND_WEIGHTS])
    share, nearest, against = voted.T
    # Two corners that the fit hardly sees: a vote must never lower a strong match, and a near
    # copy's labels must stand high however few documents are finished.
    fitted = np.maximum(with_votes, without)
    copied = share * nearest**3 * (1 - against)
    return np.maximum(expit(fitted - REJECTION_WEIGHT * against), copied)


def doubt(scores: NDArray, voted: NDArray, frequency: NDArray, rejections: NDArray) -> NDArray:
    """Lower concepts that the project rejects more than it accepts, unless neighbours have them.

    That catches a name whose words keep turning up in another sense. A ranker learns the same
    from the precedents.
    """
    against = (1 + rejections / (1 + frequency)) ** (1 - voted[:, 0])
    return scores / (scores + (1 - scores) * against)
