import json

import pytest
from click.testing import CliRunner

from lmtc_assist.cli import main
from lmtc_assist.project import Document, Exclusion, Project, UserError, upkeep
from lmtc_assist.store import findings
from tests.jobs.trained import released_project
from tests.samples import FOOD, ORCHARD, make_project, write_jsonl

TEXT = Document("new", "An apple, a pear and a quince fell off the orchard ladder.")


@pytest.fixture
def project(tmp_path):
    with make_project(tmp_path / "p", documents=[*ORCHARD, TEXT]) as made:
        yield made


def suggested(project, document=TEXT, **options):
    ((_, found),) = project.suggest(document, **options)
    return [suggestion.id for suggestion in found]


def test_a_mark_holds_at_once_in_any_process_and_the_concept_can_still_be_assigned(project):
    cache = {}

    def on_view():
        view = elsewhere.review_page.view("ana", "new", cache=cache)
        return [row["id"] for row in view["suggestions"]]

    with Project(project.folder) as elsewhere:
        assert "apple" in on_view()
        project.never_suggested.mark("apple")
        assert "apple" not in on_view()
        assert suggested(elsewhere, among=["apple", "pear"]) == ["pear"]
        project.never_suggested.lift("apple")
        assert "apple" in on_view()
    project.never_suggested.mark("apple")
    assert project.search_concepts("apple")[0].concept == "apple"
    project.review.decide("new", "add", "ana", concept="apple")
    assert project.document("new").known == ("apple",)


def test_a_concept_alone_is_no_ancestor_to_suggest_and_leaves_its_children(project):
    assert "fruit" in suggested(project, ancestors=True)
    project.never_suggested.mark("fruit")
    assert {"fruit", "apple"}.intersection(suggested(project, ancestors=True)) == {"apple"}


def test_a_marked_parent_is_not_offered_for_its_children(project, monkeypatch):
    def rows():
        return [row["id"] for row in project.review_page.view("ana", "new")["suggestions"]]

    monkeypatch.setattr("lmtc_assist.suggest.broader.CONTENDER", 0)
    scores = {s.id: s.score for s in next(project.suggest(TEXT))[1]}
    likely = max(scores["apple"], scores["pear"]) + 1e-4
    monkeypatch.setattr("lmtc_assist.suggest.broader.LIKELY", likely)
    assert "fruit" in rows()
    project.never_suggested.mark("fruit")
    assert "fruit" not in rows()


def test_a_list_is_filled_from_beyond_a_large_branch(tmp_path):
    names = {"loud": "harbour crane", "quiet": "crane permit"}
    concepts = [{"id": top, "label": top, "parents": [], "assignable": False} for top in names]
    for top, count in (("loud", 1000), ("quiet", 15)):
        concepts += [
            {"id": f"{top}{n}", "label": names[top], "parents": [top]} for n in range(count)
        ]
    with make_project(tmp_path / "p", concepts) as project:
        text = Document("one", "The harbour crane is new.")
        assert all(c.startswith("loud") for c in suggested(project, text))
        project.never_suggested.mark("loud", branch=True)
        assert [c[:5] for c in suggested(project, text)] == ["quiet"] * 10


@pytest.mark.parametrize("engine", ["combined", "meta-lmtc", "tamlec"])
def test_every_engine_leaves_it_out_and_fills_its_list(tmp_path, engine):
    harbour, text = {"ferry", "crane", "buoy", "trawler"}, Document("one", "ferry crane buoy")
    with released_project(tmp_path / "p") as project:
        assert harbour.intersection(suggested(project, text, top=5, engine=engine))
        project.never_suggested.mark("harbour", branch=True)
        for version in ("v3", "v2"):
            project.training.versions.activate(version)
            found = suggested(project, text, top=5, engine=engine)
            assert (len(found), harbour.intersection(found)) == (5, set())


def test_the_audit_and_preindexing_leave_it_out(project):
    with project.data.store.write() as db:
        findings.replace(db, "d3", {"apple": 0.9}, None)
    project.never_suggested.mark("food", branch=True)
    assert (project.audit.count(), project.audit.likeliest()) == (0, [])
    project.preindexing.apply(0.01, "lead", warn=lambda _: None)
    assert project.document("new").machine == ("ladder",)
    project.never_suggested.lift("food")
    assert project.audit.missing("d3") == [("apple", 0.9)]


def test_undoing_one_preindexing_run_does_not_let_another_assign_it(project):
    for _ in range(2):
        project.preindexing.apply(0.01, "lead", warn=lambda _: None)
    project.never_suggested.mark("apple")
    project.preindexing.undo(1, "lead")
    assert {"apple", "pear"}.intersection(project.document("new").machine) == {"pear"}


def test_a_branch_follows_releases_and_outlasts_a_backup(project, tmp_path):
    project.never_suggested.mark("fruit", branch=True)
    assert "pear" not in suggested(project)
    concepts = [c | {"parents": ["tools"]} if c["id"] == "pear" else c for c in FOOD]
    concepts.append({"id": "quince", "label": "quince", "parents": ["fruit"]})
    release = write_jsonl(tmp_path / "next.jsonl", concepts)
    project.editor.apply(project.editor.preview_release([release]))
    upkeep.backup(project, tmp_path / "p.zip")
    with upkeep.restore(tmp_path / "p.zip", tmp_path / "restored") as restored:
        assert restored.never_suggested.marked() == [Exclusion("fruit", "fruit", True)]
        for own in (project, restored):
            assert own.never_suggested.concepts() == {"fruit", "apple", "quince"}
            assert {"apple", "pear", "quince"}.intersection(suggested(own)) == {"pear"}


def test_a_mistake_is_named(project):
    never = project.never_suggested
    never.mark("fruit", branch=True)
    for call, concept, cause in (
        (never.mark, "tools", "Mark its branch"),
        (never.mark, "quince", "no concept"),
        (never.lift, "ladder", "not marked"),
        (never.lift, "apple", "Lift that of the branch “fruit”"),
    ):
        with pytest.raises(UserError, match=cause):
            call(concept)
    never.mark("apple")
    assert "still holds" in never.lift("apple")


def test_the_command_marks_lists_and_lifts(project):
    def marked(*options):
        result = CliRunner().invoke(main, ["never-suggest", str(project.folder), *options])
        return [(m["concept"], m["branch"]) for m in map(json.loads, result.stdout.splitlines())]

    both = [("fruit", True), ("ladder", False)]
    assert marked("--concept", "T1.5", "--branch", "fruit") == both
    marked("--lift", "fruit", "--concept", "quince")
    assert marked() == both
    assert marked("--lift", "fruit") == both[1:]
