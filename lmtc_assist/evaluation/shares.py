"""A share of things that come in groups, such as the labels of documents, with its interval."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

_Z = 1.96


@dataclass(frozen=True, slots=True)
class Share:
    hits: int
    total: int
    low: float
    """With `high`, the 95% interval."""
    high: float

    @property
    def value(self) -> float:
        return self.hits / self.total


def share(groups: Iterable[tuple[int, int]]) -> Share | None:
    """From each group's (hits, total). None if there is nothing to count.

    The interval is Wilson's, on an effective size between the number of groups and the total:
    one document's labels tend to be found or missed together.
    """
    if not (counted := [(hits, total) for hits, total in groups if total]):
        return None
    hits, total = map(sum, zip(*counted, strict=True))
    p = hits / total
    variance = sum((h - p * n) ** 2 for h, n in counted) / total**2
    size = min(max(p * (1 - p) / variance, len(counted)), total) if variance else len(counted)
    weight = _Z**2 / size
    centre = (p + weight / 2) / (1 + weight)
    margin = math.sqrt(weight * p * (1 - p) + weight**2 / 4) / (1 + weight)
    return Share(hits, total, max(min(centre - margin, p), 0), min(max(centre + margin, p), 1))
