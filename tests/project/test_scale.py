import random
from collections import Counter

import pytest

from lmtc_assist.documents import is_held_out
from lmtc_assist.project import Document, Filter, Project, UserError
from lmtc_assist.project.taxonomy.tally import Tally
from lmtc_assist.project.upkeep import check
from lmtc_assist.store.documents import examples
from tests.samples import make_project
from tests.store.test_migration import copy_into_older_schema

CONCEPTS = ("apple", "pear", "cider", "ladder")


def figures(tally):
    return [(tally.documents([c]), tally.acceptance([c])) for c in CONCEPTS]


def assert_totals_are_true(project):
    stored = list(project.documents())
    assert project.count() == len(stored)
    assert project.count(Filter(done=True)) == sum(d.done for d in stored)
    held_out = [is_held_out(d.text) for d in stored if d.labels]
    assert project.training.plans.labelled() == (held_out.count(False), held_out.count(True))
    assert project.training.plans.news().rejected == sum(len(d.rejected) for d in stored)
    tally = project.explorer.tally()
    assert [tally.documents([c]) for c in CONCEPTS] == [
        sum(c in (d.labels or ()) for d in stored) for c in CONCEPTS
    ]
    with project.data.store.read() as db:
        assert figures(tally) == figures(Tally(db, project.taxonomy))


def test_totals_follow_every_change_and_survive_the_migration(tmp_path):
    chance = random.Random(0)
    documents = [
        Document(str(n), f"Text {n}", labels=("pear",) if n % 2 else None) for n in range(30)
    ]
    project = make_project(tmp_path / "p", documents=documents)
    for step in range(150):
        document = chance.choice(project.page())
        if step % 50 == 49:
            project.team.delete([document.id], "lead")
        elif step % 20 == 19:
            project.add(Document(document.id, f"Another text {step}"))
            project.imports.settle([document.id], replace_text=True)
        elif document.done or chance.random() < 0.3:
            project.review.decide(document.id, "reopen" if document.done else "done", "ana")
        else:
            kind, concept = chance.choice(["accept", "reject"]), chance.choice(CONCEPTS)
            event = project.review.decide(document.id, kind, "ana", concept=concept)
            if chance.random() < 0.2:
                project.review.decide(document.id, "undo", "ana", target=event.id)
        assert_totals_are_true(project)
    with Project(copy_into_older_schema(project, tmp_path / "old")) as migrated:
        assert_totals_are_true(migrated)
        assert figures(migrated.explorer.tally()) == figures(project.explorer.tally())
    assert project.explorer.tally().acceptance(CONCEPTS)[0] > 0


@pytest.fixture
def crowded(tmp_path):
    rare = Document("rare", "Scrumpy ferments in oak barrels.", labels=("cider",))
    common = [Document(str(n), f"A pippin, number {n}.", labels=("apple",)) for n in range(200)]
    project = make_project(tmp_path / "p", documents=[rare, *common, Document("open", "Unread")])
    project.settings.change(learning_limit=100)
    return project


def test_past_the_limit_the_latest_the_rare_concepts_and_an_even_sample_are_learned(crowded):
    learned = [d.id for d in crowded.suggesting.current().index.finished()]
    assert (len(learned), learned[0], learned[-25:]) == (100, "rare", [*map(str, range(175, 200))])
    older = Counter(int(number) // 35 for number in learned[1:-25])
    assert [older[fifth] for fifth in range(5)] == pytest.approx([15] * 5, abs=2)
    with crowded.data.store.read() as db:
        assert [indexed.id for indexed in examples.indexed(db, 100)] == learned
    ((_, found),) = crowded.suggest(Document("q", "Scrumpy in oak barrels"))
    assert found[0].id == "cider"


def test_a_running_suggester_learns_at_once_and_stays_within_the_limit(crowded):
    first = crowded.suggesting.current().index
    crowded.review.decide("open", "done", "ana")
    assert (crowded.suggesting.current().index, first.count()) == (first, 101)
    crowded.add(*(Document(f"n{n}", f"A pear {n}", labels=("pear",)) for n in range(60)))
    index = crowded.suggesting.current().index
    assert (index.count(), index.seen("cider")) == (100, 1)
    crowded.settings.change(learning_limit=1_000)
    assert crowded.suggesting.current().index.count() == 262


def test_a_request_is_answered_from_an_outgrown_index_until_another_is_ready(crowded):
    suggesting = crowded.suggesting
    first = suggesting.current().index
    crowded.add(*(Document(f"n{n}", f"A pear {n}", labels=("pear",)) for n in range(60)))
    assert (suggesting.current(wait=False).index, first.count()) == (first, 160)
    suggesting.preload()
    crowded.review.decide("open", "done", "ana")
    second = suggesting.current(wait=False).index
    assert (second.count(), second.seen("cider")) == (101, 1)
    assert second.seen("pear") == pytest.approx(25 + 74 * 35 / 235, abs=2)


def test_the_index_of_a_changed_taxonomy_is_built_before_a_request_asks(crowded):
    crowded.suggesting.load()
    crowded.editor.apply(crowded.editor.preview_concept("quince", "fruit"))
    assert crowded.suggesting.ready_index() is None
    crowded.suggesting.preload()
    index = crowded.suggesting.ready_index()
    assert "quince" in {index.taxonomy[concept].label for concept in index.ids}


@pytest.mark.parametrize("limit", [0, 99, 1e5, "all", True])
def test_a_bad_limit_is_refused(tmp_path, limit):
    with pytest.raises(UserError, match="learning_limit must be a whole number"):
        make_project(tmp_path / "p").settings.change(learning_limit=limit)


def test_open_documents_never_displace_finished_ones(crowded):
    crowded.add(*(Document(f"k{n}", f"Half done {n}", known=("apple",)) for n in range(120)))
    assert crowded.suggesting.current().index.count() == 100


def test_a_double_review_shows_in_no_acceptance_until_it_has_ended(tmp_path):
    project = make_project(tmp_path / "p", documents=[Document("a", "A pear")])
    project.team.mark("a", "lead")
    for curator in ("ana", "bo"):
        project.review.decide("a", "accept", curator, concept="pear")
        assert project.explorer.tally().acceptance(["pear"]) == (0, 0)
        project.review.decide("a", "done", curator)
    assert project.explorer.tally().acceptance(["pear"]) == (1, 1)


def test_a_label_group_is_that_of_the_time_of_the_review(tmp_path):
    project = make_project(tmp_path / "p", documents=[Document(d, f"A pear {d}") for d in "ab"])
    decide = project.review.decide
    for document in "ab":
        decide(document, "accept", "ana", concept="pear")
        decide(document, "undo", "ana", target=decide(document, "done", "ana").id)
        decide(document, "done", "ana")
    decide("a", "reopen", "ana")
    decide("a", "done", "ana")
    assert [judged.seen["pear"] for judged in project.insights.latest().judged] == [0, 1]


def test_a_search_gives_its_first_ids_in_order(crowded):
    assert crowded.ids(Filter(search="pippin"), 3) == ["0", "1", "2"]
    assert crowded.ids(Filter(search="rare", done=True)) == ["rare"]
    assert len(crowded.ids(Filter(search="pippin"), 500)) == 200


def test_check_notices_wrong_totals(crowded):
    assert check(crowded) == []
    with crowded.data.store.write() as db:
        db.execute("UPDATE totals SET documents = documents + 1")
    assert "totals differ" in check(crowded)[0]
