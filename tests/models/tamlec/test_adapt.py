import json
from dataclasses import replace

import pytest
import torch

from lmtc_assist.errors import UserError
from lmtc_assist.models.runtime import Run
from lmtc_assist.models.tamlec.adapt import adapt
from lmtc_assist.models.tamlec.model import load
from lmtc_assist.taxonomy import Concept, Taxonomy
from tests.models.tamlec.corpus import TAXONOMY, accuracy, branch, documents, scores

NEW = ["d00", "d01", "d1", "d20", "d21"]
LATER = Taxonomy([*branch("d"), *TAXONOMY, Concept("c3", "namec3", ("c",))])
OLD = documents(TAXONOMY.offered, 60, seed=3)


@pytest.fixture(scope="module")
def before(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    model.save(folder)
    return load(folder, LATER)


@pytest.fixture(scope="module")
def after(before):
    return adapt(before, "d", OLD + documents(NEW, 5), Run())


def test_five_documents_teach_a_new_task_with_no_label_known(before, after):
    tested = documents(NEW, 20, seed=1)
    assert accuracy(before, tested) < 0.2
    assert accuracy(after, tested) > 0.9
    assert accuracy(after, documents(TAXONOMY.offered, 60, seed=1)) > 0.9


def test_examples_alone_do_not_draw_every_document_in(before):
    adapted = adapt(before, "d", documents(NEW, 5), Run())
    assert accuracy(adapted, documents(NEW, 20, seed=1)) > 0.9
    assert accuracy(adapted, documents(TAXONOMY.offered, 60, seed=1)) > 0.9


def test_other_tasks_are_bit_identical(before, after):
    weights = after.network.state_dict()
    assert all(torch.equal(weights[name], old) for name, old in before.network.state_dict().items())
    tested = documents([*NEW, *TAXONOMY.offered], 12, seed=1, each=2)
    tested[0] = replace(tested[0], known=("s",))
    for old, new in zip(before.rank(tested, 1_000), after.rank(tested, 1_000), strict=True):
        assert old != new
        assert [s for s in old if s.path[0] != "d"] == [s for s in new if s.path[0] != "d"]


def test_a_trained_task_learns_a_concept_that_it_gained(before):
    tested = documents(["c3"], 10, seed=1)
    unadapted = before.rank(tested, 5)
    adapted = adapt(before, "c", OLD + documents(["c3"], 5), Run())
    assert accuracy(before, tested) == 0
    assert accuracy(adapted, tested) > 0.8
    assert accuracy(adapted, documents(["c00", "c1", "c21"], 12, seed=1)) > 0.9
    others = [concept for concept in LATER.offered if not concept.startswith("c")]
    assert adapted.rank(tested, 50, others) == before.rank(tested, 50, others)
    assert before.rank(tested, 5) == unadapted, "adapting changed the model that it was given"


def test_rejections_alone_correct_a_trained_task(before):
    refused = [replace(d, labels=None, rejected=("c00",)) for d in documents(["c00"], 5)]
    [tested] = documents(["c00"], 1, seed=1)
    adapted = adapt(before, "c", refused, Run())
    assert scores(adapted, tested)["c00"] < scores(before, tested)["c00"] / 2


def test_an_adapted_model_is_saved_and_can_adapt_again(after, tmp_path):
    after.save(tmp_path)
    tasks = json.loads((tmp_path / "tasks.json").read_text())
    assert tasks["d"] == {"state": "adapted", "documents": 5}
    assert tasks["a"]["state"] == "trained"
    loaded, tested = load(tmp_path, LATER), documents([*NEW, "d10"], 12, seed=1)
    assert loaded.rank(tested, 5) == after.rank(tested, 5)
    again = adapt(loaded, "d", OLD + documents([*NEW, "d10"], 12), Run())
    assert accuracy(again, tested) > 0.9


def test_adaptation_resumes(before, after, tmp_path):
    def stop(progress):
        if progress.step == 2:
            raise KeyboardInterrupt

    given = OLD + documents(NEW, 5)
    with pytest.raises(KeyboardInterrupt):
        adapt(before, "d", given, Run(report=stop, checkpoints=tmp_path, checkpoint_seconds=0))
    resumed = adapt(before, "d", given, Run(report=stop, checkpoints=tmp_path))
    torch.testing.assert_close(resumed.network.state_dict(), after.network.state_dict())


@pytest.mark.parametrize(("root", "reason"), [("d0", "not the root"), ("d", "Label a few")])
def test_what_cannot_be_adapted_gives_the_reason(before, root, reason):
    with pytest.raises(UserError, match=reason):
        adapt(before, root, OLD, Run())
