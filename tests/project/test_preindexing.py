import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from lmtc_assist.cli.preindexing import preindex
from lmtc_assist.documents import is_held_out
from lmtc_assist.project import Document, Filter, UserError
from lmtc_assist.project.forecasts import Forecast, Proposal
from lmtc_assist.store import lessons
from tests.samples import ORCHARD, make_project

LOW = 0.05
BACKLOG = [
    Document("b1", "An apple and a pear fell from the orchard ladder."),
    Document("b2", "The cider press took every apple."),
    Document("b3", "Nothing happened."),
]


@pytest.fixture
def project(tmp_path):
    with make_project(tmp_path / "p", documents=[*ORCHARD, *BACKLOG]) as made:
        yield made


def assigned(project):
    return {d.id: set(d.machine) for d in project.documents(Filter(machine=True))}


def test_a_run_assigns_what_the_preview_said_and_marks_it(project):
    before = project.revision
    preview = project.preindexing.forecast().at(LOW)
    assert project.revision == before
    run = project.preindexing.apply(LOW, "lead")
    assert (run.documents, run.labels, run.complete) == (preview.documents, preview.labels, True)
    assert run.labels == sum(map(len, assigned(project).values()))
    assert {"apple", "pear", "ladder"} <= assigned(project)["b1"]
    assert all(p.concept in assigned(project)[p.document] for p in preview.sample)
    assert (project.document("b1").done, project.document("b1").accepted) == (False, ())
    assert project.preindexing.runs() == [run]
    assert project.preindexing.apply(LOW, "lead").labels == 0


def test_the_threshold_and_the_batch_bound_a_run(project):
    project.add(Document("late", "A pear and a cider press."))
    batch = project.imports.last_batch()
    best = project.preindexing.forecast(batch).at(LOW).sample[-1]
    project.preindexing.apply(best.score, "lead", batch)
    assert assigned(project) == {"late": {best.concept}}


def test_finished_and_held_documents_and_decided_concepts_are_left_alone(project):
    project.review.decide("b1", "reject", "ann", concept="apple")
    project.review.decide("b1", "accept", "ann", concept="pear")
    project.review.decide("b2", "hold", "ann", comment="Ask the author.")
    project.preindexing.apply(LOW, "lead")
    assert "ladder" in assigned(project)["b1"]
    [event] = [e for e in project.review.history("b1") if e.kind == "machine"]
    assert {"apple", "pear"}.isdisjoint(event.payload["concepts"])
    touched = {e.document for e in project.review.events() if e.kind == "machine"}
    assert touched.isdisjoint({"b2", "d1", "d2", "d3"})


def test_a_document_finished_during_a_run_is_left_alone(project):
    def finish(_stage, done, _total):
        if not done:
            project.review.decide("b1", "done", "ann")

    project.preindexing.apply(LOW, "lead", progress=finish)
    assert [e.kind for e in project.review.history("b1")] == ["import", "done"]
    assert "b2" in assigned(project)


def test_undo_takes_back_one_run_and_keeps_decisions(project):
    first = project.preindexing.apply(LOW, "lead")
    project.add(Document("late", "A pear."))
    project.preindexing.apply(LOW, "lead")
    project.review.decide("b1", "accept", "ann", concept="pear")
    project.team.delete(["b2"], "lead")
    assert project.preindexing.undo(first.id, "lead").undone
    assert set(assigned(project)) == {"late"}
    assert project.document("b1").known == ("pear",)
    revision = project.revision
    project.preindexing.undo(first.id, "lead")
    assert project.revision == revision


@pytest.mark.parametrize("how", ["interrupted", "undone"])
def test_a_run_stopped_part_way_is_listed_and_leaves_nothing_once_undone(project, how):
    project.add(*(Document(f"n{n}", f"Apple number {n}.") for n in range(70)))

    def stop(_stage, done, _total):
        if done and how == "interrupted":
            raise KeyboardInterrupt
        if done:
            project.preindexing.undo(1, "lead")

    if how == "interrupted":
        with pytest.raises(KeyboardInterrupt):
            project.preindexing.apply(LOW, "lead", progress=stop)
        assert project.preindexing.runs()[0].documents == len(assigned(project))
        project.preindexing.undo(1, "lead")
    else:
        project.preindexing.apply(LOW, "lead", progress=stop)
    [run] = project.preindexing.runs()
    assert (run.complete, run.undone, assigned(project)) == (False, True, {})
    assert 0 < run.documents < 70


def test_machine_labels_never_train_or_evaluate(project):
    def taught():
        with project.data.store.read() as db:
            taught = lessons.entries(db, 100)
            entries = [(d.id, d.done, d.accepted, d.rejected) for d, *_ in taught]
        neighbours = project.suggesting.current().knowledge.finished()
        return entries, sorted((d.id, d.accepted) for d in neighbours)

    before = taught()
    project.preindexing.apply(LOW, "lead")
    assert assigned(project)
    assert taught() == before
    with pytest.raises(UserError, match="No document has a label to score"):
        project.evaluate(*project.documents(Filter(machine=True)))
    project.review.decide("b1", "done", "ann")
    assert (project.document("b1").labels, project.document("b1").machine) == ((), ())


def test_precision_is_measured_on_held_out_documents_that_cannot_see_each_other(project):
    texts = [text for n in range(600) if is_held_out(text := f"Zebra pear {n}.")][:30]
    labels = [("pear", "ladder")] * 24 + [("ladder",)] * 6
    project.add(*(Document(t, t, labels=gold) for t, gold in zip(texts, labels, strict=True)))
    forecast = project.preindexing.forecast()
    # Only held-out neighbours link these texts to the ladder, which would be right every time.
    pear = min(found[0][0] for found in forecast.held_out if found)
    measured = forecast.at(pear).measured
    assert (measured.hits, measured.total) == (24, 30)
    assert forecast.at(pear).expected is None
    assert "not calibrated" in forecast.account(pear)[0]


def test_a_preview_scales_its_sample_and_expects_the_mean_calibrated_score():
    low, high = (Proposal("d", "", "c", "", score, "", ()) for score in (0.6, 0.9))
    forecast = Forecast(True, 40, [[low, high], [replace(high, score=0.7)], [low], []], [])
    preview = forecast.at(0.7)
    assert (preview.documents, preview.labels, preview.measured) == (20, 20, None)
    assert preview.expected == pytest.approx(0.8)
    assert "estimated from 4 of the 40" in forecast.account(0.7)[-1]


def test_mistakes_are_refused_and_store_nothing(project):
    for cause, act in {
        "above 0": lambda: project.preindexing.apply(0, "lead"),
        "name": lambda: project.preindexing.apply(0.5, " "),
        "Batch 9": lambda: project.preindexing.apply(0.5, "lead", 9),
        "no pre-indexing run 1": lambda: project.preindexing.undo(1, "lead"),
    }.items():
        with pytest.raises(UserError, match=cause):
            act()
    assert project.preindexing.runs() == []


def test_the_command_previews_applies_lists_and_undoes(project):
    def run(*words):
        result = CliRunner().invoke(preindex, [str(project.folder), "--threshold", "0.05", *words])
        return json.loads(result.stdout)

    preview = run()
    assert assigned(project) == {}
    applied = run("--apply", "--curator", "lead")
    assert applied["labels"] == preview["labels"] > 0
    assert run("--runs") == applied
    assert run("--undo", "1")["undone"]
    assert assigned(project) == {}
