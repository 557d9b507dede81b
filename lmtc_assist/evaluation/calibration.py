"""Whether scores mean what they say: of the suggestions scored 0.7, are 70% right?"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

_BINS = 10


@dataclass(frozen=True, slots=True)
class Bin:
    """The suggestions scored from `start` to a tenth more. The last bin includes 1."""

    start: float
    count: int
    hits: int
    mean_score: float

    @property
    def hit_rate(self) -> float:
        return self.hits / self.count


def reliability(scores: ArrayLike, hits: ArrayLike, least: float = 0.1) -> list[Bin]:
    """The bins that are not empty, over the suggestions scored `least` or more."""
    given, right = np.asarray(scores, float), np.asarray(hits, bool)
    if given.shape != right.shape:
        raise ValueError(f"There are {given.size} scores but {right.size} outcomes.")
    given, right = given[given >= least], right[given >= least]
    places = np.minimum((_BINS * given).astype(int), _BINS - 1)
    members = {place: places == place for place in np.unique(places).tolist()}
    return [
        Bin(place / _BINS, int(inside.sum()), int(right[inside].sum()), float(given[inside].mean()))
        for place, inside in members.items()
    ]


def expected_error(scores: ArrayLike, hits: ArrayLike, least: float = 0.1) -> float:
    """The gap between each bin's mean score and its hit rate, weighted by the bin's size.

    NaN if no score reaches `least`.
    """
    bins = reliability(scores, hits, least)
    gaps = sum(b.count * abs(b.mean_score - b.hit_rate) for b in bins)
    return gaps / sum(b.count for b in bins) if bins else math.nan
