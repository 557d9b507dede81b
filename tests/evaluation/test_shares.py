import pytest

from lmtc_assist.evaluation.shares import share


def test_single_outcomes_get_wilsons_interval():
    found = share([(1, 1)] * 8 + [(0, 1)] * 2)
    assert (found.value, found.low, found.high) == pytest.approx((0.8, 0.490, 0.943), abs=1e-3)


def test_labels_that_stand_or_fall_together_count_as_one():
    together, single = share([(5, 5)] * 8 + [(0, 5)] * 2), share([(1, 1)] * 8 + [(0, 1)] * 2)
    assert (together.hits, together.total) == (40, 50)
    assert (together.low, together.high) == pytest.approx((single.low, single.high))


def test_one_perfect_document_proves_little_and_none_gives_no_share():
    assert share([(5, 5), (0, 0)]).low < 0.25
    assert share([(0, 0)]) is None
