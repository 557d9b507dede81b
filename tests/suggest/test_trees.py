"""The trees give what LightGBM itself predicts."""

import lightgbm
import numpy as np
import pytest

from lmtc_assist.suggest.ranking.trees import Trees

NAMES = ["plain", "gaps", "count", "negative", "constant"]


def table(rows, random):
    columns = random.normal(size=(5, rows)).astype(np.float32)
    columns[1, random.random(rows) < 0.3] = np.nan
    columns[2], columns[3], columns[4] = random.integers(0, 4, rows), columns[3] - 2, 1
    return columns


@pytest.mark.parametrize(("leaves", "fewest"), [(2, 5), (31, 5), (200, 2), (31, 5_000)])
def test_saved_trees_predict_as_lightgbm_does(tmp_path, leaves, fewest):
    """With `fewest` above the number of rows, a tree is one leaf."""
    random = np.random.default_rng(leaves)
    seen = table(3_000, random)
    odds = seen[0] * seen[2] + np.nan_to_num(seen[1], nan=1.5) + seen[3] + random.normal(size=3_000)
    options = {"objective": "binary", "num_leaves": leaves, "min_data_in_leaf": fewest}
    data = lightgbm.Dataset(seen.T, odds > 0, feature_name=NAMES)
    booster = lightgbm.train(options | {"verbosity": -1, "num_threads": 1}, data, 30)
    Trees(booster.model_to_string()).save(tmp_path / "trees.txt")
    trees = Trees.load(tmp_path / "trees.txt")

    odd = table(700, random)
    for value in (np.nan, 0, np.inf, -np.inf):  # Also where training met no such value.
        odd[random.random(odd.shape) < 0.05] = value
    lists = [dict(zip(NAMES, part, strict=True)) for part in (seen, odd)]
    found = trees.predict(lists, [seen[0], odd[0]])
    for part, added in zip((seen, odd), found, strict=True):
        assert added == pytest.approx(booster.predict(part.T, raw_score=True), abs=1e-12)
    assert trees.used == {
        n for n, own in zip(NAMES, booster.feature_importance(), strict=True) if own
    }
