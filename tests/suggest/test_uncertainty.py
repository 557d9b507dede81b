from lmtc_assist.suggest.engine import Suggestion
from lmtc_assist.suggest.uncertainty import uncertainty


def listed(*scores, seen=500):
    return [Suggestion("c", "concept", score, ("c",), seen=seen) for score in scores]


def test_a_doubtful_list_is_worth_more_than_a_sure_one():
    assert (
        uncertainty(listed(0.5, 0.5))
        > uncertainty(listed(0.99, 0.01))
        > uncertainty(listed(1.0, 0.0))
        > uncertainty([])
    )


def test_a_likely_concept_is_worth_more_the_fewer_examples_it_has():
    unseen, rare, common = (uncertainty(listed(0.9, seen=seen)) for seen in (0, 3, 500))
    assert unseen > rare > common
