import json

import pytest
from click.testing import CliRunner

from lmtc_assist.cli import main
from lmtc_assist.project import Document, Filter, Mark, Project, UserError
from lmtc_assist.project.relabelling import relabelling
from lmtc_assist.project.review.history import describe
from lmtc_assist.project.review.staleness import Seen
from lmtc_assist.store.review.decisions import Event
from tests.samples import FOOD, make_project, write_jsonl

MARK = Mark("apple", ((0, 6),))
DOCUMENTS = [
    Document(
        "done",
        "Russet from the top of a tree.",
        labels=("ladder", "apple", "cider"),
        principal="apple",
        marks=(MARK,),
    ),
    Document("open", "A russet in the cellar.", known=("apple",)),
    Document("other", "Perry ferments.", labels=("pear",)),
    Document("machine", "A windfall.", machine=("apple",)),
]


@pytest.fixture
def project(tmp_path):
    with make_project(tmp_path / "p", documents=DOCUMENTS) as made:
        yield made


def run(project, which=Filter(), **change):  # noqa: B008
    return project.relabelling.apply(project.relabelling.preview(which, **change), "lead")


def labels(project):
    return {document.id: document.accepted for document in project.documents()}


def test_a_replacement_keeps_place_marks_principal_and_status_and_is_undone_whole(project):
    before, revision = list(project.documents()), project.revision()
    preview = project.relabelling.preview(Filter(), add="pear", remove="apple")
    assert (preview.listed, preview.changes, preview.finished) == (4, 2, 1)
    assert preview.skipped == {"absent": ["other"], "machine": ["machine"]}
    assert project.revision() == revision

    made = project.relabelling.apply(preview, "lead")
    done, opened = project.document("done"), project.document("open")
    assert done.labels == ("ladder", "pear", "cider") == preview.examples[0].after
    assert (done.principal, done.marks) == ("pear", (Mark("pear", MARK.spans),))
    assert (opened.done, opened.known, opened.rejected) == (False, ("pear",), ("apple",))
    assert (made.changed, made.complete) == (2, True)
    *_, entry = describe(project.review.history("done"), str)
    assert entry[1:] == ("lead", "Relabelled", "removed apple · added pear · run 1")

    for _ in range(2):
        assert project.relabelling.undo(made.id, "another lead").restored == 2
        assert list(project.documents()) == before


def test_adding_and_removing_follow_the_filter_and_say_what_to_check(project):
    project.review.decide("open", "reject", "ana", concept="fruit")
    adding = project.relabelling.preview(Filter(search="russet"), add="fruit")
    assert adding.cautions == {"rejected": ["open"], "warning": ["done", "open"]}
    project.relabelling.apply(adding, "lead")
    assert project.ids(Filter(concept="fruit")) == ["done", "open"]
    again = project.relabelling.preview(Filter(), add="fruit")
    assert again.skipped == {"present": ["done", "open"]}

    removing = project.relabelling.preview(Filter(), remove="apple")
    assert removing.cautions == {"principal": ["done"]}
    project.relabelling.apply(removing, "lead")
    assert project.count(Filter(branch="apple")) == 0
    assert project.relabelling.preview(Filter(), remove="pear").cautions == {"empty": ["other"]}
    run(project, remove="pear")
    assert project.document("other").labels == ()


def test_what_changed_after_the_preview_is_left_alone(project):
    preview = project.relabelling.preview(Filter(), add="pear")
    project.review.decide("open", "reject", "ana", concept="pear")
    project.deletions.delete(["machine"], "lead")
    made = project.relabelling.apply(preview, "lead")
    assert (made.changed, made.skipped) == (1, 2)
    assert project.document("open").rejected == ("pear",)
    assert "Left alone: 2" in project.relabelling.summary(made)


@pytest.mark.parametrize(
    ("kind", "payload", "left"),
    [
        ("add", {"concept": "ladder"}, ("apple", "ladder")),
        ("skip", {}, ("apple",)),
        ("done", {}, ("pear",)),
        ("principal", {"concept": "pear"}, ("pear",)),
        ("reject", {"concept": "pear"}, ()),
        ("add", {"concept": "cider", "instead_of": "pear"}, ("cider",)),
        ("mark", {"concept": "pear", "marks": [Mark("pear", ((2, 8),))]}, ("pear",)),
    ],
)
def test_an_undo_spares_later_decisions(project, kind, payload, left):
    made = run(project, add="pear", remove="apple")
    project.review.decide("open", kind, "ana", **payload)
    undone = project.relabelling.undo(made.id, "lead")
    assert labels(project)["open"] == left
    assert undone.restored == 1 + ("apple" in left)
    assert "apple" in labels(project)["done"]


def test_runs_that_build_on_each_other_are_undone_from_the_last(project):
    before = labels(project)
    first, second = run(project, add="fruit"), run(project, add="pear", remove="fruit")
    assert project.relabelling.undo(first.id, "lead").restored == 0
    project.relabelling.undo(second.id, "lead")
    assert project.relabelling.undo(first.id, "lead").restored == 4
    assert labels(project) == before


def test_an_import_neither_overrides_it_nor_gains_by_its_undo(project):
    made = run(project, Filter(done=False), add="cider")
    project.add(Document("open", "", labels=("ladder",)))
    assert labels(project)["open"] == ("apple", "cider", "ladder")
    project.relabelling.undo(made.id, "lead")
    assert "apple" in labels(project)["open"]
    assert not project.document("open").done


def test_blind_and_double_reviews_are_skipped_whatever_their_labels(project):
    earlier = project.relabelling.preview(Filter(), add="fruit")
    project.team.mark("open", "lead")
    project.settings.change(blind_share=1)
    for concept in ("apple", "ladder"):
        skipped = project.relabelling.preview(Filter(done=False), remove=concept).skipped
        assert skipped == {"blind": ["machine"], "double": ["open"]}
    project.relabelling.apply(earlier, "lead")
    assert project.ids(Filter(concept="fruit")) == ["done", "other"]


def test_a_later_double_review_learns_nothing_of_the_first_from_it(project):
    project.add(Document("twice", "Seen twice."))
    project.review.decide("twice", "add", "ana", concept="ladder")
    project.review.decide("twice", "done", "ana")
    made = run(project, Filter(search="twice"), add="cider", remove="ladder")
    project.team.mark("twice", "lead")
    state = project.review.open("twice", "bo").state
    assert (state.accepted, state.rejected) == ((), ())
    assert "relabel" not in [e.kind for e in project.review.visible_history("twice", "bo")[0]]
    assert project.relabelling.undo(made.id, "lead").restored == 0
    assert project.team.resolution("twice").finished["ana"].accepted == ("cider",)


def test_a_tab_that_has_not_shown_it_cannot_finish_the_document(project):
    seen = Seen(project.review.open("open", "ana").events, own=())
    run(project, add="cider")
    with pytest.raises(UserError, match="lead changed open meanwhile: added cider press"):
        project.review.hand_in(Event("done", "open", "ana"), seen)


def test_it_is_no_verdict_on_a_suggestion(project):
    shown = [{"id": "pear", "score": 0.9}, {"id": "ladder", "score": 0.8}]
    project.review.decide("open", "accept", "ana", concept="ladder", score=0.8, rank=2)
    project.review.decide("open", "done", "ana", shown=shown)
    run(project, add="pear", remove="ladder")
    ((review, _),) = project.insights.latest().judged
    assert (review.labels, review.rejected) == ({"ladder"}, set())
    tally = project.explorer.tally()
    assert (tally.acceptance(["pear"]), tally.acceptance(["ladder"])) == ((0, 0), (1, 1))


def test_suggestions_learn_it_at_once_in_any_process(project):
    def suggested():
        ((_, found),) = elsewhere.suggest(Document("new", "Perry ferments in spring."))
        return [suggestion.id for suggestion in found]

    with Project(project.folder) as elsewhere:
        assert suggested()[0] == "pear"
        made = run(project, add="fruit", remove="pear")
        assert suggested()[0] == "fruit"
        project.relabelling.undo(made.id, "lead")
        assert suggested()[0] == "pear"


def test_others_can_write_between_transactions_and_an_undo_stops_a_run(project, monkeypatch):
    monkeypatch.setattr(relabelling, "A_TRANSACTION", 1)
    before = labels(project)

    def meanwhile(_stage, done, _total):
        if done == 1:
            project.review.decide("open", "hold", "ana", comment="Which tree?")
        if done == 3:
            project.relabelling.undo(1, "lead")

    preview = project.relabelling.preview(Filter(), add="fruit")
    made = project.relabelling.apply(preview, "lead", meanwhile)
    assert (made.changed, made.skipped, made.restored, made.complete) == (2, 1, 2, False)
    assert labels(project) == before


def test_a_retired_concept_can_be_replaced_but_not_added(project, tmp_path):
    preview = project.relabelling.preview(Filter(), add="pear")
    release = write_jsonl(tmp_path / "next.jsonl", [c for c in FOOD if c["id"] != "pear"])
    project.editor.apply(project.editor.preview_release([release]))
    with pytest.raises(UserError, match="is retired"):
        project.relabelling.apply(preview, "lead")
    run(project, add="fruit", remove="pear")
    assert labels(project)["other"] == ("fruit",)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({}, "Name a label"),
        ({"add": "quince"}, "no concept 'quince'"),
        ({"add": "pear", "remove": ""}, "no concept ''"),
        ({"add": "tools"}, "only groups"),
        ({"add": "ladder", "remove": "T1.5"}, "with itself"),
        ({"remove": "fruit"}, "No document would change"),
    ],
)
def test_a_mistake_is_named(project, change, cause):
    with pytest.raises(UserError, match=cause):
        run(project, **change)
    assert project.relabelling.runs() == []


def test_the_command_previews_applies_lists_and_undoes(project):
    def relabel(*options):
        return CliRunner().invoke(main, ["relabel", str(project.folder), *options])

    before = labels(project)
    change = "--replace", "apple", "pear", "--label", "fruit", "--status", "done"
    previewed = relabel(*change)
    assert json.loads(previewed.stdout)["skipped"] == {"absent": ["other"]}
    assert "1 of 2 documents to change" in previewed.stderr
    assert labels(project) == before
    assert "Changed 1 document." in relabel(*change, "--apply", "--curator", "Bo").stderr
    assert json.loads(relabel("--runs").stdout)["curator"] == "Bo"
    assert "no relabelling run 2" in relabel("--undo", "2", "--curator", "Bo").stderr
    assert "neither a filter" in relabel("--undo", "1", "--status", "open").stderr
    assert "Give one of" in relabel("--add", "pear", "--remove", "apple").stderr
    assert relabel("--undo", "1", "--curator", "Bo").exit_code == 0
    assert labels(project) == before
