from dataclasses import replace

import pytest

from lmtc_assist.project import Document, Project, UserError
from lmtc_assist.project.taxonomy.previews import Applied
from lmtc_assist.store import concepts
from lmtc_assist.store.review import log
from lmtc_assist.store.review.decisions import IMPORTER, Event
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

    assert editor.apply(preview).reopened == 1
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
    assert editor.apply(preview).reopened == 2


def without(*ids):
    return [concept for concept in FOOD if concept["id"] not in ids]


def test_a_concept_that_returns_restores_the_documents_nobody_worked_on(project, editor, release):
    names = ("coded", "skipped", "undone", "worked", "held", "retold", "twice")
    project.add(*(Document(n, f"An apple, {n}.", known=("apple",)) for n in names))
    decide = project.review.decide
    project.team.mark("twice", "lead")
    decide("twice", "done", "bo")
    for name in names:
        decide(name, "done", "ana")
    project.add(Document("open", "Never finished.", known=("apple",)))
    before = {document.id: document for document in project.documents()}

    assert editor.apply(editor.preview_release(release(WITHOUT_APPLE))) == Applied(reopened=8)
    decide("skipped", "skip", "bo")
    decide("undone", "undo", "bo", target=decide("undone", "add", "bo", concept="pear").id)
    decide("worked", "add", "bo", concept="pear")
    decide("held", "hold", "bo", comment="Which fruit?")
    project.add(Document("retold", "Another text."))
    project.imports.settle(["retold"], replace_text=True)

    preview = editor.preview_release(release(FOOD))
    assert (preview.restores, preview.question) == (5, None)
    assert editor.apply(preview) == Applied(restored=5, worked_on=3)
    for name in ("d1", "coded", "skipped", "undone", "twice", "open"):
        assert project.document(name) == before[name]
    assert project.document("worked").known == ("apple", "pear")
    assert [project.document(name).done for name in ("held", "retold")] == [False, False]
    assert editor.preview_release(release(FOOD)).is_empty
    decide("coded", "reopen", "ana")
    assert editor.preview_release(release(FOOD)).is_empty


def test_a_document_waits_for_all_the_concepts_that_it_lost(project, editor, release):
    def move_to(*missing):
        editor.apply(editor.preview_release(release(without(*missing))))
        return project.document("d1").done

    assert [move_to("apple"), move_to("apple", "ladder"), move_to("ladder")] == [False] * 3
    assert move_to()
    move_to("ladder")
    project.review.decide("d1", "done", "ana")
    assert [move_to("apple", "ladder"), move_to("ladder")] == [False, True]


@pytest.mark.parametrize("is_back", [False, True])
def test_documents_that_an_earlier_version_reopened_come_back(project, editor, release, is_back):
    apple = project.taxonomy["apple"]
    with project.data.store.write() as db:  # What 0.2.0 wrote.
        concepts.save_release(db, [replace(apple, retired=True)], "small.jsonl")
        payload = {"reason": "retired", "concepts": ["apple"], "release": 2}
        log.append(db, Event("reopen", "d1", IMPORTER, payload))
        if is_back:
            concepts.save_release(db, [apple], "whole.jsonl")
    assert editor.apply(editor.preview_release(release(FOOD))) == Applied(restored=1)
    assert list(project.documents()) == ORCHARD


def test_a_mistaken_release_leaves_no_trace_once_the_right_one_is_back(tmp_path, release):
    indexed = [c | {"index_terms": ["malus"]} if c["id"] == "apple" else c for c in FOOD]
    project = make_project(tmp_path / "indexed", indexed)
    editor = project.editor
    editor.apply(editor.preview_concept("Cox", "apple"))
    before = list(project.taxonomy)
    editor.apply(editor.preview_release(release(WITHOUT_APPLE)))
    assert project.taxonomy["local-cox"].parents == ("fruit",)
    editor.apply(editor.preview_release(release(FOOD)))
    assert list(project.taxonomy) == before


def test_adding_a_retired_concept_restores_it(project, editor, release):
    editor.apply(editor.preview_release(release(WITHOUT_APPLE)))
    assert editor.apply(editor.preview_files(release(FOOD))) == Applied(restored=1)
    assert project.taxonomy["apple"].offered


def test_an_added_concept_is_renamed_moved_removed_and_restored(project, editor, release):
    editor.apply(editor.preview_outline("Beez | bees; buz\n  hive", "fruit"))
    project.add(Document("b", "A hive.", labels=("local-hive",)))
    preview = editor.preview_edit("Beez", "Bees", "tools", ["apiary"], "Kept ones")
    assert preview.counts == {"renamed": 1, "moved": 1}
    editor.apply(preview)
    assert editor.preview_release(release(FOOD)).is_empty
    bees = project.taxonomy["local-beez"]
    assert (bees.label, bees.parents, bees.alt_labels) == ("Bees", ("tools",), ("apiary",))
    assert (bees.scope_note, project.search_concepts("buz")) == ("Kept ones", [])
    with pytest.raises(UserError, match="under itself or a concept below it"):
        editor.preview_edit("Bees", under="hive")

    preview = editor.preview_removal("Bees")
    assert preview.question == "Retire 2 concepts and return 1 finished document to the queue?"
    assert editor.apply(preview) == Applied(reopened=1)
    assert project.search_concepts("hive") == []
    assert editor.preview_release(release(FOOD)).is_empty
    assert editor.apply(editor.preview_concept("Hive", "food")) == Applied(restored=1)
    assert project.taxonomy.path("local-hive") == ("food", "local-hive")
    assert project.document("b").labels == ("local-hive",)


def test_an_added_synonym_is_corrected_and_the_publishers_stay(project, editor, release):
    editor.apply(editor.preview_synonyms("apple", ["rusett", "pippin"]))
    assert editor.added_synonyms("apple") == ("rusett",)
    preview = editor.preview_edit("apple", synonyms=["russet"])
    assert preview.changes[0].detail == "New synonyms: russet. Synonyms removed: rusett"
    editor.apply(preview)
    assert editor.preview_release(release(FOOD)).is_empty
    assert project.taxonomy["apple"].alt_labels == ("pippin", "russet")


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
        (lambda e: e.preview_edit("pear", label="nashi"), "the publisher's concept"),
        (lambda e: e.preview_removal("pear"), "the publisher's concept"),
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
