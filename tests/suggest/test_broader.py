import pytest

from lmtc_assist.suggest.broader import broader_offers
from lmtc_assist.taxonomy import Concept, Taxonomy
from tests.samples import FOOD

TAXONOMY = Taxonomy(map(Concept.from_record, FOOD))


def test_two_doubtful_children_make_their_parent_likely():
    (offer,) = broader_offers(TAXONOMY, {"apple": 0.3, "pear": 0.4, "ladder": 0.9})
    assert (offer.concept, offer.narrower) == ("fruit", ("pear", "apple"))
    assert offer.chance == pytest.approx(1 - 0.7 * 0.6)


def test_the_parents_own_score_counts():
    assert broader_offers(TAXONOMY, {"apple": 0.2, "pear": 0.2}) == []
    (offer,) = broader_offers(TAXONOMY, {"apple": 0.2, "pear": 0.2, "fruit": 0.3})
    assert offer.chance == pytest.approx(1 - 0.8 * 0.8 * 0.7)


@pytest.mark.parametrize(
    "scores",
    [
        pytest.param({"apple": 0.8, "pear": 0.4}, id="a child is likely"),
        pytest.param({"apple": 0.4, "pear": 0.4, "fruit": 0.6}, id="the parent is likely anyway"),
        pytest.param({"apple": 0.49, "pear": 0.09}, id="one contender"),
        pytest.param({"cider": 0.4, "ladder": 0.4}, id="the parent only groups"),
        pytest.param({}, id="no suggestions"),
    ],
)
def test_nothing_is_offered(scores):
    assert broader_offers(TAXONOMY, scores) == []


def test_a_decided_parent_is_not_offered():
    assert broader_offers(TAXONOMY, {"apple": 0.4, "pear": 0.4}, decided={"fruit"}) == []
