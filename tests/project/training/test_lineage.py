import pytest

from lmtc_assist.jobs import snapshot
from lmtc_assist.jobs.folder import read_json, write_json
from lmtc_assist.project import demo
from tests.jobs.trained import IDLE, flip_a_byte, folder_of, hand_in, trained_project

FEW = {"documents": 3, "before": 0.5, "after": 0.5, "low": -0.1, "high": 0.1}


@pytest.fixture
def project(tmp_path_factory, tmp_path):
    with trained_project(tmp_path_factory, tmp_path / "legal") as opened:
        yield opened


def adapted_copy(project, gate=FEW, **options):
    job = project.training.adapt(project.tasks[0].root, launch=IDLE, **options)
    hand_in(project, job, gate)
    path = folder_of(project, job).model / "manifest.json"
    write_json(path, read_json(path) | {"task": job.task})
    return project.training.versions.get(project.training.wait(job.id).version)


def next_base(project, **options):
    job = project.training.adapt(project.tasks[1].root, launch=IDLE, **options)
    project.training.advance()
    base = snapshot.base_of(folder_of(project, job))
    project.training.wait(job.id)
    return base


def test_a_second_queued_adaptation_keeps_the_first(project):
    demo.add_branch(project)
    training = project.training
    other = next(task.root for task in project.tasks if task.root != demo.BRANCH)
    first, second = training.adapt(demo.BRANCH, "cpu"), training.adapt(other, "cpu")
    message = training.wait(second.id).message
    assert "v2 is ready, but was not activated" in training.job(first.id).message
    assert "it takes 20 held-out documents" in message
    assert message.endswith("It includes what was adapted in v2.")
    tasks = training.versions.get("v3").tasks
    assert {root for root in tasks if tasks[root]["state"] == "adapted"} == {demo.BRANCH, other}


def test_a_chain_outlives_its_middle_and_ends_with_a_rollback(project):
    versions = project.training.versions
    adapted_copy(project)
    adapted_copy(project)
    versions.delete("v2")
    assert adapted_copy(project).builds_on == ["v3", "v2", "v1"]
    versions.activate("v3")
    assert adapted_copy(project).builds_on == ["v4", "v3"]
    assert versions.roll_back() == "v1"
    assert next_base(project) == "v1"


def test_a_clearly_worse_or_damaged_adaptation_is_passed_over(project):
    adapted_copy(project)
    adapted_copy(project, FEW | {"after": 0})
    assert adapted_copy(project).base == "v2"
    flip_a_byte(project.folder / "models" / "v4" / "tamlec" / "weights.safetensors")
    assert next_base(project) == "v2"


def test_what_was_to_stay_inactive_is_not_activated_through_another(project):
    adapted_copy(project, activate=False)
    assert next_base(project, activate=False) == "v2"
    assert next_base(project) == "v1"
