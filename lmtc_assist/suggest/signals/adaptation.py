"""Raise the combined scores within the adapted tasks, and nowhere else.

A ranker seldom shows a task that has few examples, and may give its generator no weight. So the
last step of a ranking gives each of such a task's likely concepts one more chance.
"""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from lmtc_assist.models.base import Model, Scored
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.signals.base import Signal, Training
from lmtc_assist.text import AnalyzedText
from lmtc_assist.text.analysis import AnalyzedDocument

_DEPTH = 20
_LEAST = 1e-4
"""The score of a concept that the ranker or the generator does not list."""
_SHOWN_PATH = 0.01
_ENOUGH_EXAMPLES = 400
_SHIFT, _MOST_SHIFT = 4 / 3, 5

Generated = dict[str, dict[str, Scored]]
"""By task, its generator's best concepts for one text."""


@dataclass(frozen=True)
class TaskWeights:
    """A logistic regression, fitted on EuroVoc domains that were withheld from training."""

    base_rate: float
    """Added to the log-odds."""
    ranker: float = 0.62
    generator: float = 0.3
    share: float = 0.2
    """The most that a score gains. So a concept joins the list, but displaces no likely one."""

    @classmethod
    def of(cls, examples: int, documents: int) -> Self:
        """A task counts as if it had enough examples, or else half of the project's documents."""
        shortfall = min(_ENOUGH_EXAMPLES, documents / 2) / max(examples, 1)
        return cls(min(_SHIFT * math.log(max(shortfall, 1)), _MOST_SHIFT))

    def raised(self, scores: NDArray, generated: NDArray) -> NDArray[np.float64]:
        odds = self.ranker * _log_odds(scores) + self.generator * _log_odds(generated)
        return scores + self.share * (1 - scores) * expit(odds + self.base_rate)


@dataclass(frozen=True)
class AdaptedTasks:
    FILE: ClassVar[str] = "tasks.json"
    weights: Mapping[str, TaskWeights]
    """By root."""

    def save(self, folder: Path) -> None:
        tasks = {root: asdict(own) for root, own in self.weights.items()}
        (folder / self.FILE).write_text(json.dumps(tasks, indent=1), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        tasks = json.loads((folder / cls.FILE).read_bytes())
        return cls({root: TaskWeights(**own) for root, own in tasks.items()})


class Adaptation(Signal[Generated]):
    """It gives the ranker neither candidates nor features, which would move other concepts."""

    name = "adaptation"
    title = "Adapting"
    training = Training.RESERVED

    def __init__(self, index: CorpusIndex, model: Model, tasks: AdaptedTasks) -> None:
        super().__init__(index)
        taxonomy = index.taxonomy
        self.model, self._weights = model, tasks.weights
        self._members = {
            root: index.row.keys() & {root, *taxonomy.descendants(root)}
            for root in tasks.weights
            if root in taxonomy
        }

    def encode(self, texts: Sequence[AnalyzedText]) -> list[Generated]:
        documents = [AnalyzedDocument("", t.text, t.title, analysis=t) for t in texts]
        generated: list[Generated] = [{} for _ in texts]
        for root, members in self._members.items():
            rankings = self.model.rank(documents, _DEPTH, members, least=_LEAST)
            for own, ranked in zip(generated, rankings, strict=True):
                own[root] = {scored.id: scored for scored in ranked}
        return generated

    def path(self, state: Generated, concept: str) -> Scored | None:
        found = (own[concept] for own in state.values() if concept in own)
        return next((scored for scored in found if scored.score >= _SHOWN_PATH), None)

    def correct(self, state: Generated, scores: Mapping[str, float]) -> dict[str, float]:
        """The new scores of the tasks' concepts. One that two of them share takes the higher."""
        corrected: dict[str, float] = {}
        for root, best in state.items():
            concepts = list(self._members[root].intersection(scores).union(best))
            old = np.array([scores.get(concept, 0.0) for concept in concepts])
            generated = np.array([best[c].score if c in best else 0.0 for c in concepts])
            new = self._weights[root].raised(old, generated).tolist()
            for concept, score in zip(concepts, new, strict=True):
                corrected[concept] = max(score, corrected.get(concept, 0))
        return corrected


def _log_odds(scores: NDArray) -> NDArray[np.float64]:
    return logit(np.clip(scores, _LEAST, 1 - 1e-3))
