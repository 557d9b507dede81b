import pytest

from lmtc_assist.project import Document, Project, UserError
from lmtc_assist.store.decisions import IMPORTER
from tests.samples import FOOD, ORCHARD, legal_project, make_project, write_jsonl

WITHOUT_APPLE = [concept for concept in FOOD if concept["id"] != "apple"]


@pytest.fixture
def project(tmp_path):
    with make_project(tmp_path / "p", FOOD, ORCHARD) as made:
        yield made


@pytest.fixture
def editor(project):
    return project.editor


@pytest.fixture
def release(tmp_path):
    return lambda concepts: [write_jsonl(tmp_path / "release.jsonl", concepts)]


def best(project, text):
    return [suggestion.id for suggestion in next(project.suggest(Document("x", text)))[1]]


def test_retiring_reopens_documents_and_rewrites_no_decision(project, editor, release):
    project.add(Document("open", "An apple.", known=("apple",)))
    project.review.decide("d2", "reject", "ana", concept="apple")
    events = list(project.review.events())
    preview = editor.preview_release(release(WITHOUT_APPLE))
    assert (preview.counts, preview.touches, preview.reopens) == ({"retired": 1}, 2, 1)
    assert project.taxonomy["apple"].offered

    assert editor.apply(preview) == 1
    *kept, last = project.review.events()
    assert kept == events
    assert (last.kind, last.document, last.curator) == ("reopen", "d1", IMPORTER)
    assert last.payload == {"reason": "retired", "concepts": ["apple"], "release": 2}
    assert project.document("d1").known == ("apple", "ladder")
    assert project.taxonomy["apple"].replaced_by == ("fruit",)
    assert editor.retired_in_use() == {"apple": ["d1", "open"]}
    assert "apple" not in best(project, "an apple")
    assert project.search_concepts("pippin") == []
    assert editor.preview_release(release(WITHOUT_APPLE)).changes == []


def test_a_document_finished_after_the_preview_is_reopened_too(project, editor, release):
    preview = editor.preview_release(release(WITHOUT_APPLE))
    project.add(Document("late", "Apples.", labels=("apple",)))
    assert editor.apply(preview) == 2


def test_a_stale_preview_is_refused(project, editor, release):
    stale = editor.preview_release(release(WITHOUT_APPLE))
    with Project(project.folder) as other:
        other.editor.apply(other.editor.preview_concept("quince"))
    with pytest.raises(UserError, match="changed since this preview"):
        editor.apply(stale)
    assert project.taxonomy["apple"].offered
    assert project.document("d1").done


def test_additions_are_suggested_at_once_and_outlast_a_release(project, editor, release):
    assert "local-quince" not in best(project, "Cydonia jelly.")
    editor.apply(editor.preview_concept("quince", "Fruit", ["cydonia"]))
    editor.apply(editor.preview_synonyms("T1.5", ["stepping stool", " "]))
    editor.apply(editor.preview_outline("- Bees\n\thive | skep; bee house\n    queen\nSoil"))
    editor.apply(editor.preview_release(release(WITHOUT_APPLE)))
    assert best(project, "Cydonia jelly.")[0] == "local-quince"
    assert best(project, "A stepping stool.")[0] == "ladder"
    assert best(project, "A straw skep.")[0] == "local-hive"
    assert project.taxonomy.children("local-bees") == ["local-hive", "local-queen"]
    assert [task.root for task in project.tasks] == ["food", "tools", "local-bees", "local-soil"]


def test_a_branch_in_a_file_may_name_existing_parents(project, editor, release):
    branch = [
        {"id": "cox", "label": "Cox", "parents": ["apple"]},
        {"id": "saw", "label": "saw"},
        {"id": "pear", "label": "pear", "alt_labels": ["nashi"]},
    ]
    preview = editor.preview_files(release(branch), under="tools")
    assert (preview.counts, preview.warnings) == ({"added": 2, "edited": 1}, [])
    editor.apply(preview)
    assert editor.preview_release(release(FOOD)).changes == []
    parents = [project.taxonomy[concept].parents for concept in ("cox", "saw", "pear")]
    assert parents == [("apple",), ("tools",), ("fruit",)]


def test_risky_changes_carry_a_warning(editor, release):
    assert "already has a concept labelled" in editor.preview_concept("Pear").warnings[0]
    editor.apply(editor.preview_concept("quince", concept_id="q1"))
    warnings = editor.preview_release(release([{"id": "q1", "label": "quail"}])).warnings
    assert "retires most of the taxonomy" in warnings[0]
    assert "the id q1 of the local concept 'quince'" in warnings[1]


@pytest.mark.parametrize(
    ("draft", "message"),
    [
        (lambda e: e.preview_concept(" "), "needs a label"),
        (lambda e: e.preview_concept("x", "nowhere"), "no concept 'nowhere'"),
        (lambda e: e.preview_concept("x", concept_id="pear"), "belongs to 'pear'"),
        (lambda e: e.preview_synonyms("pear", [""]), "at least one synonym"),
        (lambda e: e.preview_outline("\n"), "outline is empty"),
        (lambda e: e.preview_outline("a\n | b"), "line 2: the concept has no label"),
        (lambda e: e.preview_release([]), "Choose the files"),
        (lambda e: e.set_task_level(0), "no task level 0"),
    ],
)
def test_a_bad_change_names_its_cause(editor, draft, message):
    with pytest.raises(UserError, match=message):
        draft(editor)
    assert len(editor.releases()) == 1


def test_the_task_level_goes_below_the_grouping_concepts(tmp_path):
    with legal_project(tmp_path / "legal") as project:
        editor = project.editor
        assert {level: len(tasks) for level, tasks in editor.task_levels().items()}[1] == 6
        editor.set_task_level(2)
        assert {project.taxonomy[task.root].kind for task in project.tasks} == {"group"}
