"""Support and rivalry from likely and from known concepts nearby in the taxonomy."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from lmtc_assist.compiled import compiled
from lmtc_assist.suggest.arrays import Features, cells
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.query import Query, Shortlist
from lmtc_assist.suggest.signals.base import Signal
from lmtc_assist.text import AnalyzedText


class Relatives(Signal[None]):
    name = "relatives"
    title = "The taxonomy"
    rising = ("branch_share",)

    def __init__(self, index: CorpusIndex) -> None:
        super().__init__(index)
        self._hierarchy = index.hierarchy

    def encode(self, texts: Sequence[AnalyzedText]) -> list[None]:
        return [None] * len(texts)

    def tree_features(
        self, state: None, query: Query, found: Shortlist, wanted: Collection[str]
    ) -> Features:
        hierarchy, rows = self._hierarchy, found.rows
        features: Features = {name: values[rows] for name, values in hierarchy.traits.items()}
        above, related = _links(hierarchy.above, found), _links(hierarchy.related, found)
        for name, (own, other) in (("above", above), ("below", above[::-1]), ("related", related)):
            features[f"{name}_likely"] = np.bincount(own, found.belief[other], len(rows))
            features[f"{name}_known"] = np.bincount(own, found.known[other], len(rows))
        features |= rivalry("sibling", hierarchy.parent[rows], found)
        features |= _support("group", _first_equal(hierarchy.group[rows]), found)
        return features | _branches(found)


def rivalry(name: str, keys: NDArray, found: Shortlist) -> Features:
    """How each candidate compares with the others that have the same key."""
    family, frequency = _first_equal(keys), found["frequency"]
    return _support(name, family, found) | {
        f"{name}_lexical": found["lexical"] - _family_best(family, found["lexical"]),
        f"{name}_usage": (frequency + 0.1) / (np.bincount(family, frequency)[family] + 1),
    }


def _support(name: str, family: NDArray[np.intp], found: Shortlist) -> Features:
    belief = found.belief
    return {
        f"{name}_likely": np.bincount(family, belief)[family] - belief,
        f"{name}_known": np.bincount(family, found.known)[family],
        f"{name}_lead": belief / _family_best(family, belief).clip(min=1e-12),
    }


def _links(matrix: sparse.csr_array, found: Shortlist) -> tuple[NDArray, NDArray]:
    """The two ends of each link between candidates."""
    own, columns, _ = cells(matrix, found.rows)
    other = found.place[columns]
    return own[other >= 0], other[other >= 0]


def _branches(found: Shortlist) -> Features:
    """A known grouping node holds at least one label, so its best candidate is likely."""
    inside = found.inside
    names = ("in_branch", "branch_share", "branch_lead", "branch_open")
    if not len(inside):
        return {"branches": 0, **dict.fromkeys(names, np.nan)}
    belief = inside * (found.belief + found.known)
    values = (
        inside.sum(axis=0),
        (belief / belief.sum(axis=1, keepdims=True).clip(min=1e-12)).max(axis=0),
        (belief / belief.max(axis=1, keepdims=True).clip(min=1e-12)).max(axis=0),
        inside[~inside[:, found.known].any(axis=1)].sum(axis=0),
    )
    return {"branches": len(inside), **dict(zip(names, values, strict=True))}


@compiled
def _first_equal(keys: NDArray) -> NDArray[np.intp]:
    first = np.zeros(len(keys), np.intp)
    for n in range(len(keys)):
        while keys[first[n]] != keys[n]:
            first[n] += 1
    return first


def _family_best(family: NDArray[np.intp], values: NDArray) -> NDArray:
    best = values.copy()
    np.maximum.at(best, family, values)
    return best[family]
