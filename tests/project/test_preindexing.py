import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from lmtc_assist.cli.preindexing import preindex
from lmtc_assist.documents import is_held_out
from lmtc_assist.project import Document, Event, Filter, Project, Run, UserError
from lmtc_assist.project.preindexing.forecasts import Forecast, Proposal
from lmtc_assist.project.preindexing.run_summaries import run_summary
from lmtc_assist.project.preindexing.screening import passing
from lmtc_assist.store.documents import examples
from lmtc_assist.store.review import log, machine
from tests.jobs.trained import released_project
from tests.samples import ORCHARD, make_project

pytestmark = pytest.mark.filterwarnings("ignore:The scores are not calibrated")

LOW = 0.05
TABULAR = """<ICD10CM.tabular><chapter><name>1</name><desc>Orchard (A00-A09)</desc>
<section id="A00-A09"><desc>Diseases (A00-A09)</desc>
<diag><name>A00</name><desc>Scab</desc><excludes1><note>canker (A01)</note></excludes1>
  <diag><name>A00.1</name><desc>Scab of bough</desc></diag></diag>
<diag><name>A01</name><desc>Canker</desc></diag>
<diag><name>A02</name><desc>Mildew</desc></diag>
<diag><name>A03</name><desc>Wilt</desc><codeFirst><note>mildew (A02)</note></codeFirst></diag>
</section></chapter></ICD10CM.tabular>"""
BACKLOG = [
    Document("b1", "An apple and a pear fell from the orchard ladder."),
    Document("b2", "The cider press took every apple."),
    Document("b3", "Nothing happened."),
]


@pytest.fixture
def project(tmp_path):
    with make_project(tmp_path / "p", documents=[*ORCHARD, *BACKLOG]) as made:
        yield made


@pytest.fixture
def coding(tmp_path):
    (tmp_path / "t.xml").write_text(TABULAR)
    with Project.create(tmp_path / "coding", [tmp_path / "t.xml"]) as made:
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
    project.preindexing.apply(LOW, "lead", project.imports.last_batch())
    project.review.decide("b1", "accept", "ann", concept="pear")
    project.team.delete(["b2"], "lead")
    assert project.preindexing.undo(first.id, "lead").undone
    assert set(assigned(project)) == {"late"}
    assert project.document("b1").known == ("pear",)
    revision = project.revision
    project.preindexing.undo(first.id, "lead")
    assert project.revision == revision


@pytest.mark.parametrize(("demote", "withheld"), [(False, 3), ("auto", 2)])
def test_nothing_is_assigned_that_is_denied_or_raises_a_warning(coding, demote, withheld):
    """What is lowered for being denied does not reach the threshold, so it is not withheld."""
    coding.settings.change(demote_absent=demote)
    texts = {
        "clash": "Scab of bough. Canker.",
        "denied": "There is no mildew. Her mother had canker.",
        "alone": "Wilt.",
        "partners": "Wilt. Mildew.",
    }
    coding.add(*(Document(name, text) for name, text in texts.items()))
    preview = coding.preindexing.forecast().at(0.02)
    run = coding.preindexing.apply(0.02, "lead")
    found = assigned(coding)
    assert found.keys() == {"clash", "partners"}
    assert found["clash"] in ({"A00.1"}, {"A01"})
    assert found["partners"] == {"A02", "A03"}
    assert {(p.document, p.concept) for p in preview.sample} == {
        (name, concept) for name in found for concept in found[name]
    }
    assert (run.labels, run.withheld) == (preview.labels, preview.withheld) == (3, withheld)


def test_the_likelier_of_two_that_clash_passes_and_a_code_waits_for_its_partner(coding):
    system = coding.system
    scores = {"A00": 0.95, "A03": 0.9, "A00.1": 0.8, "A01": 0.7, "A02": 0.6}
    assert passing(system, scores, ()) == {"A00.1": 0.8, "A03": 0.6, "A02": 0.6}
    assert passing(system, scores, ("A01", "A02")) == {"A03": 0.9}


def test_the_preview_counts_a_blind_document_and_shows_nothing_of_it(project):
    labels = project.preindexing.forecast().at(LOW).labels
    project.settings.change(blind_share=1.0)
    forecast = project.preindexing.forecast()
    assert (forecast.at(LOW).labels, forecast.at(LOW).sample) == (labels, ())
    assert "apple" not in repr(forecast)


def test_undoing_the_first_of_two_runs_leaves_what_the_second_assigns_alone(project):
    preindexing = project.preindexing
    preindexing.apply(LOW, "lead")
    alone = assigned(project)
    preindexing.undo(1, "lead")
    first = preindexing.apply(preindexing.forecast().at(LOW).sample[-2].score, "lead")
    second = preindexing.apply(LOW, "lead")
    assert min(first.labels, second.labels) > 0
    undone = preindexing.undo(first.id, "lead")
    assert assigned(project) == alone
    assert f"0 labels taken back, and {first.labels} kept for another run" in run_summary(undone)
    assert preindexing.runs()[0].labels == first.labels + second.labels
    assert preindexing.undo(second.id, "lead").removed == first.labels + second.labels
    assert assigned(project) == {}


def earlier_run(project, threshold, document, concepts):
    """As 0.2.0 logged one."""
    with project.data.store.write() as db:
        run = machine.begin(db, Run(0, "", "lead", threshold, None, None, complete=True))
        payload = {"run": run.id, "concepts": concepts, "model": None}
        if concepts:
            log.append(db, Event("machine", document, "lead", payload))


def test_runs_that_logged_no_repeats_are_undone_as_well(project):
    earlier_run(project, 0.5, "b1", {"apple": 0.9, "pear": 0.6})
    earlier_run(project, 0.8, "b1", {})
    project.preindexing.undo(1, "lead")
    assert assigned(project) == {"b1": {"apple"}}


def test_a_label_that_another_run_rules_out_waits_until_that_is_undone(coding):
    coding.add(Document("note", "Canker."))
    earlier_run(coding, 0.5, "note", {"A00.1": 0.9})
    assert coding.preindexing.forecast().at(LOW).labels == 0
    assert coding.preindexing.apply(LOW, "lead").labels == 0
    coding.preindexing.undo(1, "lead")
    assert assigned(coding) == {"note": {"A01"}}


def test_a_run_stops_when_its_scores_cease_to_be_calibrated(tmp_path):
    def roll_back(_stage, done, _total):
        while done and project.training.active():
            project.training.versions.roll_back()

    with released_project(tmp_path / "p") as project:
        project.add(*(Document(f"n{n}", f"A ferry, number {n}.") for n in range(40)))
        with pytest.raises(UserError, match=r"to 32 documents.*stopped, since the active model"):
            project.preindexing.apply(LOW, "lead", progress=roll_back)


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
            taught = examples.indexed(db, 100)
            entries = [(d.id, d.done, d.accepted, d.rejected) for d in taught]
        neighbours = project.suggesting.current().index.finished()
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
        said.append(result.stderr.splitlines())
        return json.loads(result.stdout)

    said = []
    preview = run()
    assert assigned(project) == {}
    applied = run("--apply", "--curator", "lead")
    assert applied["labels"] == preview["labels"] > 0
    assert "not calibrated" in said[-1][0]
    assert said[-1][1].startswith(f"Run 1 assigned {applied['labels']} labels to 2 documents.")
    assert run("--runs") == applied
    assert run("--undo", "1")["undone"]
    assert said[-1][0].startswith(f"Run 1 is undone: {applied['labels']} labels taken back.")
    assert assigned(project) == {}
