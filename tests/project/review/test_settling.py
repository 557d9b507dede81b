import pytest

from lmtc_assist.project import Document, Event, UserError
from lmtc_assist.store.review import log
from tests.project.review.test_team import finish
from tests.samples import make_project


@pytest.fixture
def project(tmp_path):
    """Ana has given the first review of its one document."""
    project = make_project(tmp_path / "p", documents=[Document("a", "Pears")])
    finish(project.review, "a", "ana", "pear", principal="pear")
    project.team.mark("a", "lead")
    return project


def kinds(project, curator):
    return [event.kind for event in project.review.visible_history("a", curator)[0]]


def test_settling_runs_the_checks_and_can_be_repeated(project):
    finish(project.review, "a", "bo", "fruit")
    labels = ["pear", "fruit"]
    with pytest.raises(UserError, match="give a reason to override"):
        project.team.settle("a", "lead", labels)
    (warning,) = project.checks.warnings(labels)
    with pytest.raises(UserError, match="needs a reason"):
        project.team.settle("a", "lead", labels, overrides={warning.key: " "})
    for _ in range(2):
        project.team.settle("a", "lead", labels, overrides={warning.key: "Both"})
    state = project.review.state("a")
    assert (state.done, state.principal, state.overrides) == (True, None, {warning.key: "Both"})
    assert kinds(project, "lead").count("settle") == 1


def test_a_review_in_progress_is_discarded_only_as_it_was_shown(project):
    shown = project.team.resolution("a")
    project.review.decide("a", "accept", "bo", concept="apple")
    with pytest.raises(UserError, match="bo has a review of it in progress"):
        project.team.settle("a", "lead", ["pear"])
    with pytest.raises(UserError, match="changed meanwhile"):
        project.team.settle("a", "lead", ["pear"], shown=shown, discard=True)
    project.team.settle("a", "lead", ["pear"], discard=True)
    assert project.document("a").labels == ("pear",)


def test_the_first_review_is_shown_only_to_those_who_cannot_give_the_second(project):
    project.review.decide("a", "reject", "bo", concept="cider")
    assert kinds(project, "lead") == kinds(project, "") == ["import", "double"]
    assert kinds(project, "Bo") == ["import", "double", "reject"]
    assert kinds(project, "Ana") == ["import", "accept", "principal", "done", "double"]
    with pytest.raises(UserError, match="Finish that review first"):
        project.team.recuse("a", "bo")
    project.team.recuse("a", "lead")
    assert "accept" in kinds(project, "lead")
    assert project.review.next("Lead") is None
    with pytest.raises(UserError, match="cannot give the second"):
        project.review.decide("a", "done", "lead")


def test_a_history_hides_machine_labels_from_a_blind_review(project):
    with project.data.store.write() as db:
        log.append(db, Event("machine", "a", "lead", {"concepts": {"pear": 0.9}}))
    assert "machine" in kinds(project, "bo")
    project.settings.change(blind_share=1)
    assert "machine" not in kinds(project, "bo")


def test_review_changes_a_finished_document_only_by_reopening_it(project):
    accept, _, done = project.review.undoable("a", "ana")
    for kind, payload in {"add": {"concept": "apple"}, "undo": {"target": accept.id}}.items():
        with pytest.raises(UserError, match="Reopen it"):
            project.review.hand_in(Event(kind, "a", "ana", payload), None)
    project.review.hand_in(Event("undo", "a", "ana", {"target": done.id}), None)
    assert project.review.state("a", "ana").done is False
