"""A tab that stays open while its project is restored from a backup."""

import pytest

from lmtc_assist.project import Document, upkeep
from tests.samples import make_project


@pytest.fixture
def projects(tmp_path):
    with make_project(tmp_path / "p", documents=[Document("a", "A pear.")]) as project:
        upkeep.backup(project, tmp_path / "b.zip")
        with upkeep.restore(tmp_path / "b.zip", tmp_path / "restored") as restored:
            yield project, restored


def seen(project, *own):
    view = project.review_page.view("ana", "a")
    return {"events": view["events"], "last": view["lastEvent"], "own": list(own)}


def sent(kind, seen, **payload):
    return {"id": kind, "kind": kind, "document": "a", "payload": payload, "seen": seen}


@pytest.mark.parametrize("case", ["shorter", "as long again", "not yet drawn"])
def test_done_is_refused_and_a_verdict_is_kept(projects, case):
    project, restored = projects
    before = seen(project)
    lost = project.review.decide("a", "accept", "ana", concept="pear")
    shown = before | {"own": [lost.id]} if case == "not yet drawn" else seen(project)
    if case == "as long again":
        restored.review.decide("a", "accept", "ana", concept="ladder")
    page = restored.review_page
    assert "restored" in page.view("ana", "a", {"onView": "a", "seen": shown})["news"]
    receipt = page.hand_in("ana", [sent("done", shown), sent("add", shown, concept="apple")])
    (refusal,) = receipt["refused"]
    assert (refusal["id"], "restored" in refusal["why"]) == ("done", True)
    state = restored.review.state("a")
    assert (state.done, state.accepted[-1]) == (False, "apple")


def test_a_refused_decision_is_not_taken_for_a_lost_one(projects):
    project, _ = projects
    events = [sent("add", seen(project), concept="food"), sent("skip", seen(project, "add"))]
    assert [r["id"] for r in project.review_page.hand_in("ana", events)["refused"]] == ["add"]
