import math

import pytest

from lmtc_assist.evaluation.calibration import expected_error, reliability

SCORES = [0.05, 0.1, 0.14, 0.9, 0.95, 1.0]
HITS = [True, False, False, True, False, True]


def test_bins_are_a_tenth_wide_and_the_last_includes_one():
    low, high = reliability(SCORES, HITS)
    assert (low.start, low.count, low.hits, low.mean_score) == (0.1, 2, 0, pytest.approx(0.12))
    assert (high.start, high.count, high.hit_rate) == (0.9, 3, pytest.approx(2 / 3))


def test_the_error_weighs_each_bin_by_its_size_and_ignores_low_scores():
    assert expected_error(SCORES, HITS) == pytest.approx((0.24 + 0.85) / 5)
    assert expected_error(SCORES, HITS, least=0) == pytest.approx((0.95 + 0.24 + 0.85) / 6)


def test_errors_cancel_within_a_bin_only():
    assert expected_error([0.5, 0.5], [1, 0]) == 0
    assert expected_error([0.4, 0.6], [1, 0]) == pytest.approx(0.6)


def test_nothing_to_measure_is_not_a_perfect_score():
    assert math.isnan(expected_error([0.01], [False]))
    assert reliability([], []) == []


def test_unpaired_outcomes_are_refused():
    with pytest.raises(ValueError, match="2 scores but 1 outcomes"):
        expected_error([0.5, 0.5], [True])
