"""Scores under fixed weights: the whole of an untrained ranking, and the start of a trained one."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from lmtc_assist.suggest.arrays import Features
from lmtc_assist.suggest.ranking.parameters import Parameters

ONLY_FIXED = frozenset(("against", "rejections", "finished", "outside", "newcomer"))
"""Features that trees never see. They might undo a rejection, or learn the size of a fold."""

_LEAST = 1e-7


def blend_terms(features: Features) -> Features:
    """Trust moves from names to neighbours as the number of finished documents grows."""
    lexical, frequency = features["lexical"], features["frequency"]
    size, vote = np.log1p(features["finished"]) / 10, np.sqrt(features["vote"])
    return {
        "bias": 1.0,
        "size": size,
        "lexical": lexical,
        "lexical_by_size": lexical * size,
        "vote": vote,
        "vote_by_size": vote * size,
        "log_vote": np.log1p(100 * features["vote"]),
        "vote_by_lexical": vote * lexical,
        "frequency": np.log1p(frequency) / 10,
        "unseen_by_size": (frequency == 0) * size,
    }


def prior(features: Features, parameters: Parameters) -> NDArray[np.float64]:
    """Scores in (0, 1). They are fitted as probabilities, but not on this project."""
    terms = {name: parameters.blend[name] * term for name, term in blend_terms(features).items()}
    votes = sum(term for name, term in terms.items() if "vote" in name)
    rest = sum(term for name, term in terms.items() if "vote" not in name)
    # Two corners that the fit hardly sees: a vote must never lower a strong match, and a near
    # copy's labels must stand high however few documents are finished.
    copied = features["vote"] * features["nearest"] ** 3
    scores = np.maximum(expit(rest + np.maximum(votes, 0)), copied)
    if (linear := features.get("linear")) is not None:
        finished = features["finished"]
        share = parameters.linear_share * finished / (finished + parameters.linear_documents)
        mixed = (1 - share) * scores + share * linear**parameters.linear_power
        scores = np.where(np.isnan(linear), scores, mixed)
    return np.where(features["outside"], parameters.outside_branches * scores, scores)


def log_odds(scores: NDArray | float) -> NDArray[np.float64]:
    return logit(np.asarray(scores, float).clip(_LEAST, 1 - 1e-3))


def starting_odds(features: Features, parameters: Parameters) -> NDArray[np.float64]:
    """The prior, less the rejections by similar documents."""
    return log_odds(features["prior"]) - parameters.rejection * features["against"]


def doubt(features: Features) -> NDArray[np.float64]:
    """Log-odds against what the project rejects more than it accepts, unless neighbours have it.

    That catches a name whose words keep turning up in another sense. Trees learn the same from
    how often those words were right.
    """
    return (1 - features["vote"]) * np.log1p(features["rejections"] / (1 + features["frequency"]))
