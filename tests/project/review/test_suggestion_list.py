import pytest

from lmtc_assist.project import Document
from lmtc_assist.project.review.cards import Cards
from lmtc_assist.project.review.suggestion_list import offer_parents
from tests.samples import make_project


@pytest.fixture
def offered(tmp_path):
    cards = Cards(make_project(tmp_path / "food").data)

    def rows(scores, **decided):
        found = [{"id": concept, "score": score} for concept, score in scores.items()]
        offer_parents(cards, found, Document("one", "Text.", **decided))
        return {row["id"]: row for row in found}

    return rows


def test_a_parent_follows_its_best_child_and_has_no_score_of_its_own(offered):
    rows = offered({"ladder": 0.9, "pear": 0.4, "apple": 0.3})
    assert list(rows) == ["ladder", "pear", "fruit", "apple"]
    assert "score" not in rows["fruit"]
    assert rows["fruit"]["covers"]["narrower"] == ["pear", "apple"]


def test_a_suggested_parent_moves_up_and_keeps_its_score(offered):
    rows = offered({"pear": 0.4, "apple": 0.3, "fruit": 0.01})
    assert (list(rows), rows["fruit"]["score"]) == (["pear", "fruit", "apple"], 0.01)


def test_a_rejected_parent_is_not_offered_again(offered):
    assert list(offered({"pear": 0.4, "apple": 0.3}, rejected=("fruit",))) == ["pear", "apple"]
