"""Figures over a sample of reviews: acceptance, calibration, weak spots and throughput."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import islice, pairwise
from statistics import median
from typing import NamedTuple, Self

from lmtc_assist.evaluation import calibration
from lmtc_assist.evaluation.groups import use_of
from lmtc_assist.evaluation.shares import Share, share
from lmtc_assist.project.insights.reviews import Reviewed
from lmtc_assist.suggest.engine import COMBINED
from lmtc_assist.taxonomy import Task

BREAK_SECONDS = 30 * 60
"""A longer gap between a curator's documents is a break, not work."""

_FIRST = 5


class Judged(NamedTuple):
    review: Reviewed
    seen: Mapping[str, int]
    """For each label, how many finished documents had it before. Exact up to `FREQUENT`."""


@dataclass(frozen=True, slots=True)
class Accuracy:
    """Shares of the labels that curators chose."""

    in_first_five: Share
    missed: Share
    """Nowhere in the list, so that a curator had to add them."""


@dataclass(frozen=True, slots=True)
class Acceptance:
    reviews: int
    first: Share | None
    """How often the best suggestion became a label."""
    first_five: Share | None
    accuracy: Accuracy | None


@dataclass(frozen=True, slots=True)
class Calibration:
    bins: list[calibration.Bin]
    error: float


@dataclass(frozen=True, slots=True)
class Trouble:
    """A concept, and in how many of its reviews it went wrong."""

    concept: str
    count: int
    out_of: int


@dataclass(frozen=True, slots=True)
class Pace:
    curators: int
    days: dict[date, int]
    """The reviews of each day that had any, in the local time zone."""
    seconds: float | None
    """The median time from a curator's previous document to the end of the next."""


@dataclass(frozen=True)
class Sample:
    """Reviews, oldest first. Narrow it with `where` before asking how good the lists were."""

    judged: Sequence[Judged]
    has_older: bool = False

    def __len__(self) -> int:
        return len(self.judged)

    def where(self, *, blind: bool) -> Self:
        """The reviews of one kind that recorded a list."""
        return self._keep(lambda review: review.blind == blind and review.has_list)

    def by_version(self) -> dict[tuple[str | None, str], Self]:
        """By model version and engine, the most recently used first."""
        used = dict.fromkeys((r.model, r.engine) for r, _ in reversed(self.judged))
        return {key: self.of_version(*key) for key in used}

    def of_version(self, model: str | None, engine: str = COMBINED) -> Self:
        return self._keep(lambda review: (review.model, review.engine) == (model, engine))

    def acceptance(self) -> Acceptance:
        def accepted(depth: int) -> Share | None:
            tops = ((r.labels, list(islice(r.listed, depth))) for r, _ in self.judged)
            return share((len(labels.intersection(top)), len(top)) for labels, top in tops)

        everything = self._accuracy(lambda _concept, _seen: [""]).get("")
        return Acceptance(len(self), accepted(1), accepted(_FIRST), everything)

    def calibration(self) -> Calibration | None:
        """Of the combined engine: a single engine's scores only rank."""
        reviews = [review for review, _ in self.judged if review.engine == COMBINED]
        scores = [score for review in reviews for score in review.listed.values()]
        hits = [concept in review.labels for review in reviews for concept in review.listed]
        bins = calibration.reliability(scores, hits)
        return Calibration(bins, calibration.expected_error(scores, hits)) if bins else None

    def by_group(self) -> dict[str, Accuracy]:
        """By how many finished documents had the concept at the time of the review."""
        return self._accuracy(lambda _, seen: [use_of(seen)])

    def by_task(self, tasks: Sequence[Task]) -> dict[str, Accuracy]:
        """By the root of each TAT. A concept with several parents may count in several."""
        used = {concept for review, _ in self.judged for concept in review.labels}
        roots = defaultdict(list)
        for task in tasks:
            for concept in used & task.concepts:
                roots[concept].append(task.root)
        return self._accuracy(lambda concept, _: roots[concept])

    def most_rejected(self, limit: int) -> list[Trouble]:
        """Out of the reviews that listed the concept. One that was passed over is not rejected."""
        return _worst(((r.listed.keys() & r.rejected, r.listed) for r, _ in self.judged), limit)

    def most_missed(self, limit: int) -> list[Trouble]:
        """Out of the reviews that gave the concept as a label."""
        return _worst(((r.labels - r.listed.keys(), r.labels) for r, _ in self.judged), limit)

    def pace(self) -> Pace:
        times = defaultdict(list)
        for review, _ in self.judged:
            times[review.curator].append(review.time)
        gaps = [(b - a).total_seconds() for own in times.values() for a, b in pairwise(sorted(own))]
        worked = [gap for gap in gaps if gap <= BREAK_SECONDS]
        days = sorted(Counter(r.time.astimezone().date() for r, _ in self.judged).items())
        if self.has_older and len(days) > 1:  # The window cuts its first day short.
            del days[0]
        return Pace(len(times), dict(days), median(worked) if worked else None)

    def _keep(self, wanted: Callable[[Reviewed], bool]) -> Self:
        return replace(self, judged=[one for one in self.judged if wanted(one.review)])

    def _accuracy(self, parts_of: Callable[[str, int], Iterable[str]]) -> dict[str, Accuracy]:
        early, missed = defaultdict(list), defaultdict(list)
        for review, seen in self.judged:
            first, parts = set(islice(review.listed, _FIRST)), defaultdict(set)
            for concept in review.labels:
                for part in parts_of(concept, seen[concept]):
                    parts[part].add(concept)
            for part, labels in parts.items():
                early[part].append((len(labels & first), len(labels)))
                missed[part].append((len(labels - review.listed.keys()), len(labels)))
        return {
            part: Accuracy(found, lacking)
            for part in early
            if (found := share(early[part])) and (lacking := share(missed[part]))
        }


def _worst(reviews: Iterable[tuple[Iterable[str], Iterable[str]]], limit: int) -> list[Trouble]:
    wrong: Counter[str] = Counter()
    chances: Counter[str] = Counter()
    for failed, present in reviews:
        wrong.update(failed)
        chances.update(iter(present))  # A Counter would add up a mapping's values.
    worst = sorted(wrong, key=lambda concept: (-wrong[concept], chances[concept], concept))
    return [Trouble(concept, wrong[concept], chances[concept]) for concept in worst[:limit]]
