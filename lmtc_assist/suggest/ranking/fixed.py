"""Scores under fixed weights: the whole of an untrained ranking, and the start of a trained one."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from lmtc_assist.suggest.arrays import Features
from lmtc_assist.suggest.ranking.parameters import Parameters

ONLY_FIXED = frozenset(
    (
        *("against", "rejections", "wrong", "finished", "outside", "stated"),
        *("newcomer", "marked_fresh", "ngram_fresh"),
    )
)
"""Features that trees never see. They might undo a rejection, or learn the size of a fold."""

WAYS = ("marked", "overlap", "near", "lexicon")
"""The scores of marked phrases, of their parts, of near spellings, and of a lexicon's wordings."""

LEAST_TAUGHT = 0.3
"""A weaker phrase does not overrule a trained version."""

_LEAST = 1e-7
_TAUGHT_POWER = 4
_SURE = 0.3
"""A score from learned words at which they count as full support."""
_UNSUPPORTED = 0.3
_NAMED_DOCUMENTS = 50
"""With so many finished, names beside a lexicon are lowered by half as much."""


def naming(features: Features, parameters: Parameters) -> NDArray | float:
    """How well the text names each concept, with the parts of compounds and with translations.

    Like the plain `lexical` score it is about 0 for a concept that is not named, and never far
    below, or the neighbours' votes would count for less.
    """
    lexical = features["lexical"]
    if "compound" in features:
        lexical = np.logaddexp(0, parameters.compound["lexical"] * lexical + features["compound"])
    if "multilingual_phrase" in features:
        terms = translated_terms(features, lexical).items()
        return np.logaddexp(0, sum(parameters.multilingual[name] * term for name, term in terms))
    return lexical


def translated_terms(features: Features, lexical: NDArray | float) -> Features:
    """For a text whose language the taxonomy lacks. Only loanwords and names match as they are."""
    named = {name: features[f"multilingual_{name}"] for name in ("title", "opening", "phrase")}
    return {"bias": 1.0, "lexical": lexical, **named}


def blend_terms(features: Features, parameters: Parameters) -> Features:
    """Trust moves from names to neighbours as the number of finished documents grows."""
    lexical, frequency = naming(features, parameters), features["frequency"]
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
    terms = blend_terms(features, parameters)
    terms = {name: parameters.blend[name] * term for name, term in terms.items()}
    votes = sum(term for name, term in terms.items() if "vote" in name)
    rest = sum(term for name, term in terms.items() if "vote" not in name)
    # Two corners that the fit hardly sees: a vote must never lower a strong match, and a near
    # copy's labels must stand high however few documents are finished.
    copied = features["vote"] * features["nearest"] ** 3
    if parameters.mixing and "lexicon" in features:
        # A lexicon has read the names too, and knows better which of them are meant.
        fade = 1 / (1 + features["finished"] / _NAMED_DOCUMENTS)
        rest = rest - parameters.mixing[_kind(features)]["named"] * fade
    scores = np.maximum(expit(rest + np.maximum(votes, 0)), copied)
    if parameters.mixing and "stated" in features:
        scores = with_words(scores, features, parameters.mixing[_kind(features)])
    if "multilingual_vote" in features:
        trust = parameters.multilingual["trust"]
        scores = 1 - (1 - scores) * (1 - trust * features["multilingual_vote"])
    if (linear := features.get("linear")) is not None:
        finished = features["finished"]
        share = parameters.linear_share * finished / (finished + parameters.linear_documents)
        mixed = (1 - share) * scores + share * linear**parameters.linear_power
        scores = np.where(np.isnan(linear), scores, mixed)
    return np.where(features["outside"], parameters.outside_branches * scores, scores)


def with_words(scores: NDArray, features: Features, trust: Mapping[str, float]) -> NDArray:
    """Each way of matching is one more chance for a concept, and having no words lowers it.

    Past the number of `documents` that were fitted on, if one is given, the neighbours know more
    than guessed phrases do. So those fade, except abbreviations, and so does the lowering.
    """
    fade = min(1, trust.get("documents", np.inf) / max(float(features["finished"]), 1))
    lacking = 1 - scores * trust["unsupported"] ** (fade * (1 - support(features)))
    for way in filter(features.__contains__, WAYS):
        lacking = lacking * (1 - trust[way] * features[way])
    guessed = fade * _guessed(features, trust["ngram_power"])
    return 1 - lacking * (1 - np.maximum(guessed, _abbreviated(features)))


def _guessed(features: Features, power: float) -> NDArray | float:
    """A weak n-gram mostly repeats what the neighbours say, so it counts for less than its score.

    A single word that has always brought the concept counts in full, as a marked one would.
    """
    score = features["ngram"]
    return np.maximum(score**power, score * features["ngram_word"])


def _abbreviated(features: Features) -> NDArray | float:
    return features["ngram"] * features["ngram_word"] * features["ngram_abbreviation"]


def support(features: Features) -> NDArray:
    """From 0 to 1: how far the text's own words speak for each concept. A copy's all do."""
    named = np.maximum(features["cover"], features.get("near_cover", 0) ** 3)
    named = np.maximum(named, features.get("lexicon", 0) / _SURE)
    named = np.maximum(named, features.get("compound_cover", 0))
    named = np.maximum(named, features.get("multilingual_phrase", 0))
    learned = np.maximum(features["marked"], features["ngram"]) ** 3 / _SURE**3
    return np.maximum(np.maximum(named, learned), features["nearest"] ** 40).clip(max=1)


def unstated(features: Features) -> NDArray[np.bool_]:
    """Which concepts only similar documents support, where labels are usually stated."""
    if not features.get("stated"):
        return np.zeros(np.shape(features["prior"]), bool)
    return (features["vote"] > 0) & (support(features) < _UNSUPPORTED)


def taught(features: Features, parameters: Parameters, marks_known: bool) -> NDArray:
    """The log-odds from the phrases that were learned after a version, less the rejections.

    Trees that were trained with no marks know none, however old.
    """
    marked = features["marked"] * (features["marked_fresh"] ** 2 if marks_known else 1)
    guessed = _guessed(features, _TAUGHT_POWER)
    if not features["stated"]:  # There, most n-grams only show that a text is one of a series.
        guessed = _abbreviated(features)
    scores = np.maximum(marked, guessed * features["ngram_fresh"] ** 2)
    scores = np.where(features["outside"], parameters.outside_branches * scores, scores)
    return np.where(
        scores > LEAST_TAUGHT, log_odds(scores) - _objections(features, parameters), -np.inf
    )


def _kind(features: Features) -> str:
    return "stated" if features["stated"] else "otherwise"


def _objections(features: Features, parameters: Parameters) -> NDArray | float:
    return parameters.rejection * features["against"] + parameters.wrong * features.get("wrong", 0)


def log_odds(scores: NDArray | float) -> NDArray[np.float64]:
    return logit(np.asarray(scores, float).clip(_LEAST, 1 - 1e-3))


def starting_odds(features: Features, parameters: Parameters) -> NDArray[np.float64]:
    """The prior, less the rejections by similar documents and of the same words."""
    return log_odds(features["prior"]) - _objections(features, parameters)


def doubt(features: Features) -> NDArray[np.float64]:
    """Log-odds against what the project rejects more than it accepts, unless neighbours have it.

    That catches a name whose words keep turning up in another sense. Trees learn the same from
    how often those words were right.
    """
    return (1 - features["vote"]) * np.log1p(features["rejections"] / (1 + features["frequency"]))
