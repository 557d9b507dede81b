import math

import pytest

from lmtc_assist.evaluation.metrics import mean_scores, score_ranking


def test_a_ranking_worked_by_hand():
    assert score_ranking("axbyc", set("abcd"), k=3) == pytest.approx(
        {
            "P": 2 / 3,
            "R": 2 / 4,
            "RP": 2 / 3,
            "nDCG": (1 + 1 / 2) / (1 + 1 / math.log2(3) + 1 / 2),
            "MAP": (1 + 2 / 3 + 3 / 5) / 4,
        }
    )


def test_documents_without_gold_are_left_out():
    scores = mean_scores(["a", "a", ""], [{"a"}, set(), {"a"}], k=5)
    assert (scores["documents"], scores["RP"], scores["P"]) == (2, 0.5, 0.1)
    assert mean_scores([], [], k=5) == {"documents": 0}
