"""Beam search from the known labels, summed over paths and tasks (the paper's Section 3.2)."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.models.tamlec.predictor import Predictor, Query, Reading, step_odds
from lmtc_assist.models.tamlec.space import LabelSpace, Path

ELSEWHERE = 0.1
"""Known grouping nodes say where to look, so other branches beside them count this much."""
_MOST_QUERIES = 2_048


class Hypothesis(NamedTuple):
    probability: float
    path: Path
    steps: tuple[float, ...]


@dataclass
class Tally:
    """For each concept, the summed probability of the paths to it, and the likeliest."""

    total: dict[str, float] = field(default_factory=dict)
    best: dict[str, Hypothesis] = field(default_factory=dict)

    def add(self, hypothesis: Hypothesis) -> None:
        concept = hypothesis.path[-1]
        self.total[concept] = self.total.get(concept, 0) + hypothesis.probability
        if concept not in self.best or hypothesis.probability > self.best[concept].probability:
            self.best[concept] = hypothesis


class Known:
    """A document's known labels, completed into paths. Every step of those is certain."""

    def __init__(self, labels: Sequence[str], space: LabelSpace) -> None:
        paths = space.paths(labels)
        self.prefixes = sorted({path[: n + 1] for path in paths for n in range(len(path))})
        self.concepts = {prefix[-1] for prefix in self.prefixes}
        groups = [path for path in paths if not space.taxonomy[path[-1]].assignable]
        self._narrowed = {path[:n] for path in groups for n in range(len(path))}
        self._taxonomy = space.taxonomy

    def weight(self, prefix: Path, concept: str) -> float:
        """What a step that is not known counts for."""
        return (
            ELSEWHERE if prefix in self._narrowed and not self._taxonomy[concept].assignable else 1
        )


@dataclass(frozen=True)
class Beam:
    width: int
    """Prefixes kept at each step, for each document and task."""
    concepts: int
    """Further prefixes are kept until they end in this many different concepts."""
    floor: float
    """Less likely paths are dropped."""
    allowed: NDArray[np.bool_] | None = None
    """The options that may be taken, if not all."""
    passing: bool = False
    """Whether a concept scores for paths through it, not only for those that end there."""

    def search(
        self, predictor: Predictor, reading: Reading, known: dict[int, Known]
    ) -> dict[int, Tally]:
        """Tally the paths of the documents at those places of the reading."""
        tallies = {document: Tally() for document in known}
        # One task at a time. In a shared batch, rounding would depend on the other tasks.
        for task in predictor.space.tasks:
            if self.allowed is not None and not self.allowed[predictor.space.step(task)]:
                continue
            waiting = self._starts(predictor, reading, task, known)
            while waiting:
                active = [
                    (document, hypothesis)
                    for document, found in waiting.items()
                    for hypothesis in self._settle(predictor.space, found, tallies[document])
                ]
                waiting = defaultdict(list)
                for start in range(0, len(active), _MOST_QUERIES):
                    chunk = active[start : start + _MOST_QUERIES]
                    for document, parent, option, chance in self._extend(
                        predictor, reading, task, chunk
                    ):
                        concept = predictor.space.ids[option // 2]
                        if option % 2:
                            ended = parent._replace(probability=parent.probability * chance)
                            tallies[document].add(ended)
                        elif concept not in known[document].concepts:  # Those are starts.
                            chance *= known[document].weight(parent.path, concept)
                            path, steps = (*parent.path, concept), (*parent.steps, chance)
                            longer = Hypothesis(parent.probability * chance, path, steps)
                            waiting[document].append(longer)
        return tallies

    def _starts(
        self, predictor: Predictor, reading: Reading, task: str, known: dict[int, Known]
    ) -> dict[int, list[Hypothesis]]:
        members = predictor.space.tasks[task].concepts
        chances = predictor.enter(reading, task).cpu().double().sigmoid().tolist()
        starts = {}
        for document, given in known.items():
            found = [Hypothesis(1, p, (1.0,) * len(p)) for p in given.prefixes if p[-1] in members]
            if task not in given.concepts:
                chance = chances[document] * given.weight((), task)
                found.append(Hypothesis(chance, (task,), (chance,)))
            starts[document] = found
        return starts

    def _settle(self, space: LabelSpace, found: list[Hypothesis], tally: Tally) -> list[Hypothesis]:
        """Tally the paths that score already, and return those to extend."""
        kept: list[Hypothesis] = []
        concepts: set[str] = set()
        for hypothesis in sorted(found, reverse=True):
            if hypothesis.probability < self.floor:
                break
            concept = hypothesis.path[-1]
            is_inner = bool(space.options(concept))
            if self.passing or not is_inner:
                tally.add(hypothesis)
            is_fresh = concept not in concepts and len(concepts) < self.concepts
            if is_inner and (len(kept) < self.width or is_fresh or hypothesis.probability == 1):
                kept.append(hypothesis)
                concepts.add(concept)
        return kept

    def _extend(
        self,
        predictor: Predictor,
        reading: Reading,
        task: str,
        active: list[tuple[int, Hypothesis]],
    ) -> list[tuple[int, Hypothesis, int, float]]:
        """Each option worth taking: its document, what it extends, its number and its chance."""
        steps = predictor.step(reading, [Query(d, task, h.path) for d, h in active])
        chances = step_odds(steps.logits, steps.calibration).cpu().double().sigmoid().numpy()
        so_far = np.array([hypothesis.probability for _, hypothesis in active])
        worth = (steps.options >= 0) & (so_far[:, None] * chances >= self.floor)
        if self.allowed is not None:
            worth &= self.allowed[steps.options]
        if self.passing:
            worth &= steps.options % 2 == 0
        rows = worth.nonzero()[0].tolist()
        taken = zip(rows, steps.options[worth].tolist(), chances[worth].tolist(), strict=True)
        return [(*active[row], option, chance) for row, option, chance in taken]
