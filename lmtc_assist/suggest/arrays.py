"""Small steps on sparse rows and scores, at less cost than SciPy's indexing."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from lmtc_assist.compiled import compiled

Rows = NDArray[np.intp]
Features = dict[str, NDArray | float]
"""Each feature's value for every candidate, or its one value for them all."""


def sum_rows(matrix: sparse.csr_array, rows: NDArray, weights: NDArray) -> NDArray[np.float32]:
    """`weights @ matrix[rows]`."""
    total = np.zeros(matrix.shape[1], np.float32)
    chosen = np.asarray(rows, np.intp), np.asarray(weights, np.float32)
    _sum_rows(matrix.indptr, matrix.indices, matrix.data, *chosen, total)
    return total


def cells(matrix: sparse.csr_array, rows: Rows) -> tuple[Rows, NDArray, NDArray]:
    """The cells of `matrix[rows]`: the place in `rows`, the column and the value of each."""
    starts = matrix.indptr[rows]
    lengths = matrix.indptr[rows + 1] - starts
    owners = np.arange(len(rows)).repeat(lengths)
    at = np.arange(len(owners)) + (starts - lengths.cumsum() + lengths)[owners]
    return owners, matrix.indices[at], matrix.data[at]


def best(rows: Rows, scores: NDArray, most: int) -> Rows:
    """The rows with the highest scores, in no order."""
    return rows if len(rows) <= most else rows[(-scores).argpartition(most)[:most]]


def best_of_each(groups: NDArray, scores: NDArray) -> NDArray[np.intp]:
    """The place of each group's highest score, the earliest among equals, by ascending group."""
    order = np.lexsort((-scores, groups))
    return order[np.flatnonzero(np.diff(groups[order], prepend=-1))]


def places(rows: Rows, size: int) -> NDArray[np.int32]:
    """For each of `size` rows, its place in `rows`, or -1."""
    found = np.full(size, -1, np.int32)
    found[rows] = np.arange(len(rows))
    return found


@compiled
def _sum_rows(
    starts: NDArray, columns: NDArray, values: NDArray, rows: Rows, weights: NDArray, total: NDArray
) -> None:
    for n in range(len(rows)):
        weight = weights[n]
        # Unsigned indexes spare a test for a negative one, which would double the time.
        for at in range(np.uint64(starts[rows[n]]), np.uint64(starts[rows[n] + 1])):
            total[np.uint32(columns[at])] += weight * values[at]


@compiled
def highest(values: NDArray, most: int) -> NDArray[np.intp]:
    """The places of the highest positive values, highest first, and earliest among equals."""
    found, filled, least = np.empty(most + 1, np.intp), 0, np.float32(0)
    for place in range(len(values)):
        if values[place] > least:
            at = filled
            while at and values[found[at - 1]] < values[place]:
                found[at] = found[at - 1]
                at -= 1
            found[at], filled = place, min(filled + 1, most)
            if filled == most:
                least = values[found[most - 1]]
    return found[:filled]
