"""Adapting reaches the combined engine, from any version or none, and moves no other task."""

from statistics import fmean

import pytest

from lmtc_assist.documents import is_held_out
from lmtc_assist.jobs import snapshot
from lmtc_assist.project import Document, Filter, demo
from lmtc_assist.project.training.plans import Estimate
from lmtc_assist.suggest.signals.adaptation import TaskWeights
from tests.jobs.trained import IDLE, folder_of, released_project, trained_project
from tests.samples import legal_project


def adapt(project, root=demo.BRANCH, **options):
    job = project.training.wait(project.training.adapt(root, "cpu", **options).id)
    assert job.state == "done", job.message
    return project.training.versions.get(job.version)


def members(project, root):
    return next(task.concepts for task in project.tasks if task.root == root)


def lists(project):
    """The scores of every candidate for each held-out document, with its labels."""
    held_out = [d for d in project.documents(Filter(done=True)) if is_held_out(d.text)]
    found = project.suggest(*(Document(d.id, d.text, d.title) for d in held_out), top=1_000)
    scores = [{s.id: s.score for s in listed} for _, listed in found]
    return list(zip((set(d.labels) for d in held_out), scores, strict=True))


def outside(found, inside):
    return [{c: score for c, score in own.items() if c not in inside} for _, own in found]


def assert_raised(before, after, inside):
    """The right concepts gain more than the task's others."""
    gains = {True: [], False: []}
    for (labels, old), (_, new) in zip(before, after, strict=True):
        for concept in inside.intersection(new):
            gains[concept in labels].append(new[concept] - old.get(concept, 0))
    assert fmean(gains[True]) > 2 * fmean(gains[False]) > 0


def test_the_branch_rises_and_no_other_score_moves(tmp_path_factory, tmp_path):
    with trained_project(tmp_path_factory, tmp_path / "legal") as project:
        demo.add_branch(project)
        training, branch, before = project.training, members(project, demo.BRANCH), lists(project)
        assert not training.adapting_trains_first()
        version = adapt(project, activate=True)
        after = lists(project)
        assert_raised(before, after, branch)
        assert outside(after, branch) == outside(before, branch)
        assert not project.suggesting.intact().calibrated

        shown = training.versions.adapted_lists(version)
        assert len(shown) == 3
        assert all(branch.intersection(own.labels) for own in shown)
        assert any(own.before != own.after for own in shown)
        project.team.delete([shown[0].document.id], "lead")
        assert training.versions.adapted_lists(version) == shown[1:]

        other = next(task for task in project.tasks if task.root != demo.BRANCH)
        before = lists(project)
        adapt(project, other.root, activate=True)
        assert outside(lists(project), other.concepts) == outside(before, other.concepts)
        assert lists(project) != before

        retrained = training.wait(training.start("quick", "cpu").id)
        notes = " ".join(training.versions.get(retrained.version).manifest["notes"])
        assert "does not keep the adaptation to" in notes
        assert "Space activities" in notes


def test_with_no_version_it_trains_what_it_lacks_and_weighs_only_the_task(tmp_path):
    with legal_project(tmp_path / "legal") as project:
        demo.add_branch(project)
        training, branch, before = project.training, members(project, demo.BRANCH), lists(project)
        assert training.adapting_trains_first()
        first = adapt(project, activate=True)
        assert "so one was trained first" in " ".join(first.manifest["notes"])
        assert first.tasks[demo.BRANCH]["state"] == "adapted"
        after = lists(project)
        assert_raised(before, after, branch)
        assert outside(after, branch) == outside(before, branch)

        assert training.versions.roll_back() is None
        job = training.adapt(demo.BRANCH, launch=IDLE)
        training.advance()
        assert snapshot.base_of(folder_of(project, job)) is None
        training.stop_all()


def test_a_released_version_is_adapted_and_a_new_meta_lmtc_keeps_that(tmp_path):
    with released_project(tmp_path / "released") as project:
        training, task, before = project.training, members(project, "harbour"), lists(project)
        adapt(project, "harbour", activate=True)
        took, name = training.active().manifest["seconds"], training.active().name
        assert training.plans.adaptation_estimate() == Estimate(took, name)
        assert lists(project) != before
        assert outside(lists(project), task) == outside(before, task)
        job = training.wait(training.start("tiny", "cpu", only="meta-lmtc").id)
        assert training.versions.get(job.version).manifest["parts"]["adaptation"]["kept"]


@pytest.mark.parametrize(
    ("examples", "documents", "base_rate"),
    [(0, 2_000, 5), (5, 2_000, 5), (20, 2_000, 4), (400, 2_000, 0), (20, 110, 1.35), (20, 30, 0)],
)
def test_the_rarer_a_task_the_more_it_is_raised(examples, documents, base_rate):
    assert TaskWeights.of(examples, documents).base_rate == pytest.approx(base_rate, abs=0.01)
