"""Gradient-boosted trees that add to given log-odds.

LightGBM grows them. Its own prediction follows one row at a time, which is several times slower,
so they are applied here, one split at a time to many rows.
"""

import re
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.compiled import compiled
from lmtc_assist.suggest.arrays import Features

_DEFAULT_LEFT, _HAS_NAN = 2, 8
"""Bits of LightGBM's `decision_type`."""
_BLOCK = 512


class _Nodes(NamedTuple):
    """Of all the trees. A tree's splits come after their parents, and it has one more leaf."""

    ends: NDArray[np.intp]
    """Of each tree's splits."""
    feature: NDArray[np.int32]
    threshold: NDArray[np.float32]
    nan_left: NDArray[np.bool_]
    left: NDArray[np.int32]
    right: NDArray[np.int32]
    """A split of the same tree, or -1 less the number of its leaf."""
    leaves: NDArray[np.float64]


class Trees:
    def __init__(self, text: str) -> None:
        """`text` is LightGBM's, for trees with numeric splits."""
        self._text = text
        self._names = _values(text, "feature_names", str).tolist()
        self._nodes = _nodes(text)
        self.used = frozenset(self._names[number] for number in set(self._nodes.feature.tolist()))

    def predict(self, lists: Sequence[Features], odds: Sequence[NDArray]) -> list[NDArray]:
        """What to add to the odds of each of several lists."""
        lengths = list(map(len, odds))
        table = np.zeros((len(self._names), sum(lengths)), np.float32)
        for line, name in zip(table, self._names, strict=True):
            if name in self.used:
                line[:] = _column([features[name] for features in lists], lengths)
        return np.split(_sum_leaves(table, *self._nodes), np.cumsum(lengths[:-1], dtype=int))

    def save(self, path: Path) -> None:
        text = self._text.encode()
        path.write_bytes(b"%08x\n%b" % (zlib.crc32(text), text))

    @classmethod
    def load(cls, path: Path) -> Self:
        checksum, _, text = path.read_bytes().partition(b"\n")
        if int(checksum, 16) != zlib.crc32(text):  # The compiled loop checks no index.
            raise ValueError("wrong checksum")
        return cls(text.decode())


def _values(text: str, key: str, kind: type) -> NDArray:
    return np.array(" ".join(re.findall(f"\n{key}=(.*)", text)).split(), kind)


def _nodes(text: str) -> _Nodes:
    exact, kinds = _values(text, "threshold", float), _values(text, "decision_type", int)
    with np.errstate(over="ignore"):
        rounded = exact.astype(np.float32)
    return _Nodes(
        np.cumsum(_values(text, "num_leaves", np.intp) - 1),
        _values(text, "split_feature", np.int32),
        np.where(rounded > exact, np.nextafter(rounded, np.float32(-np.inf)), rounded),
        # A split that met no NaN in training reads one as 0.
        np.where(kinds & _HAS_NAN, kinds & _DEFAULT_LEFT > 0, exact >= 0),
        _values(text, "left_child", np.int32),
        _values(text, "right_child", np.int32),
        _values(text, "leaf_value", float),
    )


@compiled
def _sum_leaves(
    table: NDArray,
    ends: NDArray,
    feature: NDArray,
    threshold: NDArray,
    nan_left: NDArray,
    left: NDArray,
    right: NDArray,
    leaves: NDArray,
) -> NDArray[np.float64]:
    """`table` is (features, rows). The inner loops have no branch, and so are vectorised."""
    sums, at = np.zeros(table.shape[1]), np.empty(_BLOCK, np.int32)
    for block in range(0, len(sums), _BLOCK):
        own, first = sums[block : block + _BLOCK], 0
        for tree in range(len(ends)):
            at[:] = 0 if ends[tree] > first else -1
            for split in range(first, ends[tree]):
                values = table[feature[split]][block : block + _BLOCK]
                here = np.int32(split - first)
                most, low, high, nan = threshold[split], left[split], right[split], nan_left[split]
                for row in range(len(values)):
                    is_low = (values[row] <= most) | (nan & (values[row] != values[row]))
                    at[row] = (low if is_low else high) if at[row] == here else at[row]
            for row in range(len(own)):
                own[row] += leaves[first + tree - 1 - at[row]]
            first = ends[tree]
    return sums


def _column(values: Sequence[NDArray | float], lengths: Sequence[int]) -> NDArray:
    if not any(isinstance(value, np.ndarray) for value in values):
        return np.repeat(np.array(values, np.float32), lengths)
    pairs = zip(values, lengths, strict=True)
    return np.concatenate([v if isinstance(v, np.ndarray) else np.full(n, v) for v, n in pairs])
