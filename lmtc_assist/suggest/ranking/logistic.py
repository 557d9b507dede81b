"""A logistic regression that corrects the odds of rare concepts from the models' dense scores."""

from collections.abc import Collection, Mapping

import numpy as np
from numpy.typing import NDArray

_UNSEEN = "_unseen"
_USUAL_SURPRISE = 6
_OWN_PRIORS = {"bias": (0.0, 1.0), "first": (0.0, 0.1)}
_SEEN_PRIOR, _UNSEEN_PRIOR = (1.5, 3.0), (3.0, 0.7)
"""For a model's score. They come from the train splits of EURLEX57K, MeSH and CodiEsp."""


def expected(scores: Collection[str]) -> dict[str, tuple[float, float]]:
    """For each of the `terms`, the mean and the standard deviation of its weight's prior."""
    seen, unseen = (_OWN_PRIORS | dict.fromkeys(scores, p) for p in (_SEEN_PRIOR, _UNSEEN_PRIOR))
    return seen | {name + _UNSEEN: prior for name, prior in unseen.items()}


def terms(
    odds: NDArray, features: Mapping[str, NDArray | float], scores: Collection[str]
) -> dict[str, NDArray]:
    """Each comes twice: for seen concepts, fading as they gain examples, and for unseen ones.

    A model's score counts for more where the first trees found less, which is -log of their chance.
    """
    frequency = np.asarray(features["frequency"], float)
    surprise = np.logaddexp(0, -odds) / _USUAL_SURPRISE
    values = dict(zip(_OWN_PRIORS, (np.ones_like(odds), odds), strict=True))
    values |= {name: features[name] * surprise for name in scores}
    unseen, fading = frequency == 0, (frequency > 0) / np.sqrt(1 + frequency)
    seen = {name: value * fading for name, value in values.items()}
    return seen | {name + _UNSEEN: value * unseen for name, value in values.items()}


def correction(
    weights: Mapping[str, float], odds: NDArray, features: Mapping[str, NDArray | float]
) -> NDArray | float:
    """What to add to the odds. That is nothing while a model's score is absent."""
    scores = {name.removesuffix(_UNSEEN) for name in weights} - _OWN_PRIORS.keys()
    if not scores or not scores <= features.keys():
        return 0.0
    given = terms(odds, features, scores)
    return sum(weight * given[name] for name, weight in sorted(weights.items()))
