"""The untrained ranking: lexical matches and neighbours' votes under fixed weights.

One set of weights serves every taxonomy. `python -m training.fit_blend` fits and prints them.
"""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from lmtc_assist.suggest import lexical
from lmtc_assist.suggest.neighbours import Neighbour

LEXICAL_WEIGHTS = {
    "cosine": 1.2,
    "title_cosine": 1.19,
    "cover": 1.41,
    "title_cover": 0.42,
    "mass": 0.49,
    "whole": -0.32,
    "phrase": -0.1,
    "title_phrase": -0.9,
    "own": 0.36,
    "title_own": 0.41,
    "by_label": 0.5,
    "verbatim": 0.38,
    "title_verbatim": 0.18,
    "title_opening": -0.85,
    "boilerplate": -1.82,
    "title_boilerplate": 0.47,
    "repeats": 0.17,
    "early": 0.96,
    "rivals": -0.42,
    "related_support": 0.35,
    "parent_support": 1.02,
    "child_support": 0.73,
    "names": 0.34,
    "links": 0.26,
    "children": -0.1,
}
BLEND_WEIGHTS = {
    "bias": -7.33,
    "size": -0.34,
    "lexical": 1.11,
    "lexical_by_size": -0.18,
    "vote": 6.72,
    "vote_by_size": 5.16,
    "log_vote": 0.0,
    "vote_by_lexical": -0.57,
    "nearest": 0.35,
    "frequency": 1.42,
    "unseen_by_size": -0.29,
}

_SHARPNESS = 15
_ABSTAINING_SIMILARITY = 0.2
_SHARED_LABEL_GAIN = 1.0
_REJECTION_WEIGHT = 6.0
_LEXICAL = np.array([LEXICAL_WEIGHTS[name] for name in lexical.FEATURES], np.float32)


def lexical_scores(matches: lexical.Matches) -> NDArray[np.float32]:
    return matches.features @ _LEXICAL


def votes(
    neighbours: Sequence[Neighbour], known: Collection[str], row: Mapping[str, int]
) -> dict[int, tuple[float, float, float]]:
    """For each concept: the weighted share of neighbours that have it, the similarity of the
    nearest of those, and the share that rejected it, each rejection counted by its similarity.

    A neighbour weighs more for each known label that it shares. An imaginary one abstains, so
    that the nearest of a few unrelated documents does not carry the vote.
    """
    closeness = np.array(
        [
            _SHARPNESS * n.similarity
            + _SHARED_LABEL_GAIN * sum(concept in known for concept in n.document.accepted)
            for n in neighbours
        ]
    )
    total = np.logaddexp.reduce([*closeness, _SHARPNESS * _ABSTAINING_SIMILARITY])
    found: dict[int, tuple[float, float, float]] = {}
    for neighbour, weight in zip(neighbours, np.exp(closeness - total).tolist(), strict=True):
        for concept in filter(row.__contains__, neighbour.document.accepted):
            share, nearest, against = found.get(row[concept], (0.0, 0.0, 0.0))
            found[row[concept]] = share + weight, max(nearest, neighbour.similarity), against
        for concept in filter(row.__contains__, neighbour.document.rejected):
            share, nearest, against = found.get(row[concept], (0.0, 0.0, 0.0))
            found[row[concept]] = share, nearest, against + weight * neighbour.similarity
    return found


def blend_features(
    lexical_score: NDArray, voted: NDArray, frequency: NDArray, finished: int
) -> dict[str, NDArray]:
    """The terms of the blend, one value a candidate. `voted` is (candidates, 3), from `votes`.

    Trust moves from names to neighbours as the number of finished documents grows.
    """
    size = np.log1p(finished) / 10
    vote, nearest = np.sqrt(voted[:, 0]), voted[:, 1]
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
        "nearest": nearest,
        "frequency": np.log1p(frequency) / 10,
        "unseen_by_size": unseen * size,
    }


def blend(lexical_score: NDArray, voted: NDArray, frequency: NDArray, finished: int) -> NDArray:
    """Scores in (0, 1). They are fitted as probabilities, but not on this project."""
    features = blend_features(lexical_score, voted, frequency, finished)
    logit = sum(BLEND_WEIGHTS[name] * values for name, values in features.items())
    return expit(logit - _REJECTION_WEIGHT * voted[:, 2])
