"""Which concepts' labels are embedded, and whose vector each of the others borrows."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.cache import Tables
from lmtc_assist.taxonomy import Taxonomy

FEW_DOCUMENTS = 1_000
"""With fewer, embedding all of a large taxonomy would take longer than the rest of a training."""


def broadest(taxonomy: Taxonomy, characters: int, brief: bool = False) -> list[str]:
    """The offered concepts whose labels fit in so many characters, broadest first.

    If half as many again hold them all, it takes all: in a flat vocabulary the rest would have no
    ancestor's vector to borrow. If `brief`, it takes a third as many, where the rest can borrow.
    The choice ignores which concepts are in use, or having a vector would betray a label.
    """
    tables = taxonomy.cache.tables("breadth", partial(_by_breadth, taxonomy))
    ends, order = tables["ends"], tables["order"]
    rows = order[: _fitting(ends, characters)]
    if brief:
        rows = rows[(np.arange(len(rows)) < _fitting(ends, characters // 3)) | tables["top"][rows]]
    return [taxonomy.offered[row] for row in rows.tolist()]


def _fitting(ends: NDArray[np.intp], characters: int) -> int:
    if not len(ends) or ends[-1] <= 1.5 * characters:
        return len(ends)
    return max(1, int(np.searchsorted(ends, characters, "right")))


def _by_breadth(taxonomy: Taxonomy) -> Tables:
    """`top` says of each offered concept whether it has no such ancestor to borrow from."""
    offered, paths = taxonomy.offered, list(map(taxonomy.path, taxonomy.offered))
    order = sorted(range(len(paths)), key=lambda row: (len(paths[row]), offered[row]))
    return {
        "order": np.array(order, np.intp),
        "ends": np.cumsum([len(taxonomy[offered[row]].label) for row in order], dtype=np.intp),
        "top": np.array([taxonomy.rows.keys().isdisjoint(path[:-1]) for path in paths], bool),
    }


def nearest_embedded(
    taxonomy: Taxonomy, concepts: Sequence[str], embedded: Sequence[str]
) -> NDArray[np.intp]:
    """Each concept's place among the `embedded`, or else its nearest ancestor's, or else -1."""
    number = {concept: n for n, concept in enumerate(embedded)}

    def nearest(concept: str) -> int:
        way = []
        while concept not in number and (parents := taxonomy[concept].parents):
            way.append(concept)
            concept = parents[0]
        number.update(dict.fromkeys(way, found := number.get(concept, -1)))
        return found

    return np.array(list(map(nearest, concepts)), np.intp)
