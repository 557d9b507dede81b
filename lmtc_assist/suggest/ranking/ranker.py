"""Turn the features of a document's candidates into one score each.

The first trees correct the prior from the signals that can be cross-fitted. A logistic regression
corrects rare concepts from the neural models' dense scores. The second trees correct the result
from those models' best concepts: they are trained once, and so are judged on fewer documents.
An untrained ranker is one with no trees.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from lmtc_assist.suggest.arrays import Features
from lmtc_assist.suggest.ranking import fixed, logistic
from lmtc_assist.suggest.ranking.parameters import Parameters
from lmtc_assist.suggest.ranking.trees import Trees


@dataclass(frozen=True)
class Ranker:
    signals: tuple[str, ...]
    """The names of those that have any weight. A trained one may be absent."""
    parameters: Parameters
    first: Trees | None = None
    second: Trees | None = None
    learned: frozenset[str] = frozenset()
    """The concepts that had an example when the trees were trained."""
    regression: Mapping[str, float] = field(default_factory=dict)
    """The weight of each of `logistic.terms`."""

    @cached_property
    def wanted(self) -> frozenset[str]:
        """The features that the first trees use."""
        return self.first.used if self.first else frozenset()

    def is_calibrated(self, present: Collection[str]) -> bool:
        """Whether its scores, given these signals, were fitted to the project's own decisions."""
        return self.first is not None and self.parameters.mixed.keys().isdisjoint(present)

    def score(self, lists: Sequence[Features]) -> list[NDArray[np.float64]]:
        """Each candidate's chance, for the candidates of several documents."""
        starts = [fixed.starting_odds(features, self.parameters) for features in lists]
        if self.first is None:
            added = [-fixed.doubt(features) for features in lists]
        else:
            added = self.first.predict([self._absent | features for features in lists], starts)
        return [self._finish(*own) for own in zip(lists, starts, added, strict=True)]

    def _finish(self, features: Features, start: NDArray, added: NDArray) -> NDArray[np.float64]:
        odds = start + added
        odds += logistic.correction(self.regression, odds, features)
        if self.second is not None and features.keys() >= self._judged:
            given = second_features(odds, features, self._judged)
            odds += self.second.predict([given], [odds])[0]
        # The trees never met a concept whose examples all came after the training, and would
        # hide it until the next one.
        scores = expit(np.where(features.get("newcomer", False), np.maximum(odds, start), odds))
        shares = self.parameters.mixed.items()
        scores = scores + sum(w * _pull(features, n, scores) for n, w in shares if n in features)
        if "marked" not in features or not self.parameters.revision:
            return scores
        # Nor did the version meet the words that were taught since.
        marks_known = "marked" in self.wanted or "marked_merit" in self.wanted
        return np.maximum(scores, expit(fixed.taught(features, self.parameters, marks_known)))

    @cached_property
    def _absent(self) -> Features:
        return {name: np.nan for signal in self.signals for name in owned(self.wanted, signal)}

    @cached_property
    def _judged(self) -> frozenset[str]:
        used = self.second.used if self.second else ()
        return frozenset(signal for signal in self.signals if owned(used, signal))


def _pull(features: Features, signal: str, scores: NDArray) -> NDArray[np.float64]:
    """Towards a signal that no trees have judged. It only adds to what a lexicon finds.

    A model of a few dozen notes knows few codes, and would halve the scores of all the others.
    """
    gap = features[signal] - scores
    return gap.clip(min=0) * features["lexicon"] if "lexicon" in features else gap


def owned(features: Collection[str], signal: str) -> list[str]:
    """Those of a trained signal."""
    return [name for name in features if name == signal or name.startswith(f"{signal}_")]


def second_features(
    odds: NDArray, features: Mapping[str, NDArray | float], models: Collection[str]
) -> Features:
    given: Features = {"first": odds} | {name: features[name] for name in ("frequency", "known")}
    for name in models:
        own = np.where(features[name] > 0, fixed.log_odds(features[name]), np.nan)
        given |= {name: own, f"{name}_dissent": own - odds}
    return given
