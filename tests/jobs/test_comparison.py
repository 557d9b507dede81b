import pytest
from scipy.stats import ttest_rel

from lmtc_assist.jobs.comparison import compare


def test_the_interval_is_a_paired_t_interval_over_shared_documents():
    before, after = [0.2, 0.5, 0.9, 0.4], [0.3, 0.5, 1.0, 0.7]
    found = compare(
        dict(zip("abcd", before, strict=True)) | {"e": 0}, dict(zip("abcd", after, strict=True))
    )
    assert (found.documents, found.difference) == (4, pytest.approx(0.125))
    assert (found.low, found.high) == pytest.approx(ttest_rel(after, before).confidence_interval())


def test_one_document_shows_nothing_and_none_gives_no_comparison():
    found = compare({"a": 0.0}, {"a": 1.0})
    assert (found.low, found.high) == (-1, 1)
    assert compare({"a": 1.0}, {"b": 1.0}) is None


@pytest.mark.parametrize(
    ("gains", "clearly"),
    [
        ([-0.65], True),
        ([-0.4], False),
        ([-1, -1, 0], True),
        ([-0.1, -0.1], False),  # Two that agree give a narrow interval by chance.
        ([-0.5, 0.3, -0.4, 0.2, 0], False),
        ([-0.1, 0] * 20, True),
        ([-0.002] * 500, False),
    ],
)
def test_clearly_worse_takes_a_larger_loss_the_fewer_the_documents(gains, clearly):
    found = compare(dict.fromkeys(range(len(gains)), 1), {n: 1 + g for n, g in enumerate(gains)})
    assert found.clearly_worse is clearly
