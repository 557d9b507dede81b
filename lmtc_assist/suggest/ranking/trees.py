"""Gradient-boosted trees that add to given log-odds."""

import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.suggest.arrays import Features

if TYPE_CHECKING:
    from lightgbm import Booster


class Trees:
    def __init__(self, booster: "Booster") -> None:
        self._booster = booster
        self._names = booster.feature_name()
        splits = zip(self._names, booster.feature_importance(), strict=True)
        self.used = frozenset(name for name, count in splits if count)

    def predict(self, lists: Sequence[Features], odds: Sequence[NDArray]) -> list[NDArray]:
        """What to add to the odds of each of several lists."""
        lengths = list(map(len, odds))
        table = np.zeros((sum(lengths), len(self._names)), np.float32, order="F")
        for column, name in enumerate(self._names):
            if name in self.used:
                table[:, column] = _column([features[name] for features in lists], lengths)
        added = np.asarray(self._booster.predict(table, raw_score=True, num_threads=1))
        return np.split(added, np.cumsum(lengths[:-1], dtype=int))

    def save(self, path: Path) -> None:
        text = self._booster.model_to_string().encode()
        path.write_bytes(b"%08x\n%b" % (zlib.crc32(text), text))

    @classmethod
    def load(cls, path: Path) -> Self:
        from lightgbm import Booster

        checksum, _, text = path.read_bytes().partition(b"\n")
        if int(checksum, 16) != zlib.crc32(text):  # LightGBM can crash on a file cut short.
            raise ValueError("wrong checksum")
        return cls(Booster(model_str=text.decode()))


def _column(values: Sequence[NDArray | float], lengths: Sequence[int]) -> NDArray:
    if not any(isinstance(value, np.ndarray) for value in values):
        return np.repeat(np.array(values, np.float32), lengths)
    pairs = zip(values, lengths, strict=True)
    return np.concatenate([v if isinstance(v, np.ndarray) else np.full(n, v) for v, n in pairs])
