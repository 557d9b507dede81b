"""The combined ranking under fixed weights, with a real TAMLEC."""

from dataclasses import replace
from statistics import fmean
from unittest.mock import Mock

import pytest

from lmtc_assist.models.runtime import Run
from lmtc_assist.models.tamlec.adapt import adapt
from lmtc_assist.models.tamlec.train import train
from lmtc_assist.suggest.engine import Request
from tests.models.tamlec.corpus import TAXONOMY, documents, recipe
from tests.suggest.test_ranker import knowing, scores, using

FINISHED = documents(["a00", "a11", "b10", "b21"], 40)


@pytest.fixture(scope="module")
def tamlec():
    return train(TAXONOMY, FINISHED, "en", recipe(), Run())


def test_suggestions_carry_tamlecs_path_and_steps(tamlec):
    suggester = using(knowing(FINISHED, TAXONOMY), models={"tamlec": tamlec})
    ((best,),) = suggester.suggest(documents(["a11"], 1, seed=1), Request(1))
    assert best.path == ("a", "a1", "a11")
    assert len(best.steps) == 3
    assert not suggester.calibrated


def test_an_adapted_branch_raises_its_concepts(tamlec):
    finished, tested = FINISHED + documents(["c00", "c21"], 8, 2), documents(["c00", "c21"], 6, 3)

    def mean_score(models):
        suggester = using(knowing(finished, TAXONOMY), models=models)
        return fmean(scores(suggester, d)[d.labels[0]] for d in tested)

    adapted = mean_score({"tamlec": adapt(tamlec, "c", finished, Run())})
    assert adapted > max(mean_score({"tamlec": tamlec}), 0.8) + 0.1


def test_texts_are_read_once_in_a_batch_and_a_decision_asks_only_tamlec(tamlec):
    models = {"meta-lmtc": Mock(wraps=tamlec), "tamlec": Mock(wraps=tamlec)}
    suggester = using(knowing(FINISHED, TAXONOMY), models=models)
    tested = documents(["a00"], 3, seed=4)
    suggester.suggest(tested, Request())
    suggester.suggest([replace(tested[0], known=("b10",))], Request())
    assert [model.rank.call_count for model in models.values()] == [1, 2]
