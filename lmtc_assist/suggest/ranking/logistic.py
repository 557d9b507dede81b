"""A logistic regression that corrects the odds of rare concepts from the models' dense scores."""

from collections.abc import Collection, Mapping

import numpy as np
from numpy.typing import NDArray

OWN_TERMS = ("bias", "first")
"""The terms that need no model."""

_UNSEEN = "_unseen"
_USUAL_SURPRISE = 6


def terms(
    odds: NDArray, features: Mapping[str, NDArray | float], scores: Collection[str]
) -> dict[str, NDArray]:
    """Each comes twice: fading as a concept gains examples, and for unseen concepts alone.

    A model's score counts for more where the first trees found less, which is -log of their chance.
    """
    frequency = np.asarray(features["frequency"], float)
    surprise = np.logaddexp(0, -odds) / _USUAL_SURPRISE
    values = dict(zip(OWN_TERMS, (1.0, odds), strict=True))
    values |= {name: features[name] * surprise for name in scores}
    fading = {name: value / np.sqrt(1 + frequency) for name, value in values.items()}
    return fading | {name + _UNSEEN: value * (frequency == 0) for name, value in values.items()}


def correction(
    weights: Mapping[str, float], odds: NDArray, features: Mapping[str, NDArray | float]
) -> NDArray | float:
    """What to add to the odds. That is nothing while a model's score is absent."""
    scores = {name.removesuffix(_UNSEEN) for name in weights} - set(OWN_TERMS)
    if not scores or not scores <= features.keys():
        return 0.0
    given = terms(odds, features, scores)
    return sum(weight * given[name] for name, weight in sorted(weights.items()))
