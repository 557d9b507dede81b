import io
import json

import pytest

from lmtc_assist.project import Document, Filter, UserError, upkeep
from lmtc_assist.store.documents import filters
from lmtc_assist.store.review import log
from lmtc_assist.store.review.decisions import Event
from tests.released.record import HERE
from tests.samples import ORCHARD, make_project

WORDS = "one two three four five six seven eight nine ten eleven twelve"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    documents = [
        Document("note-10", f"{WORDS} plums", "zebra", labels=("apple", "ladder")),
        Document("Note-9", f"{WORDS} figs", "Éclair", machine=("pear",)),
        Document("32005R0123", "Rot was not seen in type 2 figs.", labels=("fruit",)),
        Document('a "b" 2', "\n Apples: rot was seen in each type.", known=("cider",)),
    ]
    with make_project(tmp_path_factory.mktemp("listing") / "p", documents=documents) as made:
        made.review.decide("Note-9", "hold", "ana", comment="Ask")
        made.review.decide("Note-9", "reject", "ana", concept="cider")
        yield made


def listed(project, **which):
    """The places of the documents in the order added. Every way to list them must agree."""
    which = Filter(**which)
    ids = project.ids(which)
    project.exports.documents(stream := io.BytesIO(), which=which)
    assert [json.loads(line)["id"] for line in stream.getvalue().splitlines()] == ids
    assert [row.id for row in project.page(which, 2, 1)] == ids[1:3]
    assert project.count(which) == len(ids)
    return [project.ids().index(document) for document in ids]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("2005r", [2]),
        ("NOTE-", [0, 1]),
        ("-9", [1]),
        ("9", [1]),
        ('"b" 2', [3]),
        ("note figs", [1]),
        ("r0123 plums", []),
        (f"{WORDS} figs", [1]),
        ("rot not seen", [2]),
        ("type 2", [2]),
        ('\0" OR *', []),
    ],
)
def test_a_search_finds_part_of_an_id_and_uses_every_word(project, typed, expected):
    assert listed(project, search=typed) == expected
    assert listed(project, search=typed, batch=1, descending=True) == expected[::-1]


def test_a_concept_search_uses_every_word(tmp_path):
    concepts = [{"id": end, "label": f"{WORDS} {end}"} for end in ("initial", "sequela")]
    found = make_project(tmp_path / "p", concepts).search_concepts(f"{WORDS} sequela")
    assert [hit.concept for hit in found] == ["sequela"]


def test_a_branch_has_narrower_and_machine_assigned_labels(project):
    assert listed(project, branch="fruit") == [0, 1, 2]
    assert listed(project, branch="tools") == [0, 3]
    assert listed(project, branch="pear") == [1]
    assert listed(project, concept="fruit") == [2]
    assert listed(project, branch="food", less_blind=1) == [0, 2, 3]
    assert listed(project, branch="food", less_blind=1, blind=False) == [0, 2]


@pytest.mark.parametrize("few", [1, 100])
@pytest.mark.parametrize(
    ("order", "expected"),
    [
        ("added", [0, 1, 2, 3]),
        ("id", [2, 3, 1, 0]),
        ("title", [3, 1, 2, 0]),
        ("status", [3, 1, 0, 2]),
        ("labels", [1, 2, 3, 0]),
    ],
)
def test_an_order_covers_the_whole_list(project, monkeypatch, few, order, expected):
    monkeypatch.setattr(filters, "FEW", few)
    assert listed(project, order=order) == expected
    for which in ({"branch": "food"}, {"search": "t"}):
        assert listed(project, order=order, descending=True, **which) == expected[::-1]
    assert listed(project, order=order, done=False) == [n for n in expected if n % 2]


@pytest.mark.parametrize("order", ["id", "title", "status", "labels"])
def test_a_long_list_is_read_in_order_from_an_index(project, monkeypatch, order):
    monkeypatch.setattr(filters, "FEW", 1)
    with project.data.store.read() as db:
        query, values = filters.ordered(db, Filter(done=True, order=order, descending=True))
        plan = str(db.execute(f"EXPLAIN QUERY PLAN {query}", values).fetchall())
    assert f"_by_{order}" in plan
    assert "TEMP B-TREE" not in plan


def test_an_unknown_order_lists_the_known_ones():
    with pytest.raises(UserError, match="Choose added, id, title"):
        Filter(order="size")


def test_the_indexes_follow_moves_reviews_and_deletions(tmp_path):
    project = make_project(tmp_path / "p", documents=[*ORCHARD, Document("auto", "Unread.")])
    editor = project.editor
    editor.apply(editor.preview_concept("quince", "fruit"))
    with project.data.store.write() as db:
        log.append(db, Event("machine", "auto", "lead", {"concepts": {"local-quince": 0.9}}))
    assert project.ids(Filter(branch="fruit")) == ["d1", "d2", "auto"]
    editor.apply(editor.preview_edit("quince", under="cider"))
    assert project.ids(Filter(branch="fruit")) == ["d1", "d2"]
    assert project.ids(Filter(branch="cider")) == ["d3", "auto"]
    project.review.decide("auto", "reject", "ana", concept="local-quince")
    assert project.ids(Filter(branch="cider")) == ["d3"]
    project.team.delete(["auto"], "lead")
    assert project.count(Filter(search="aut")) == project.count(Filter(search="au")) == 0


def test_a_released_project_is_indexed_when_it_opens(tmp_path):
    with upkeep.restore(HERE / "0.2.0" / "project.zip", tmp_path / "p") as project:
        stored = list(project.documents())
        below = project.taxonomy.descendants("fruit") | {"fruit"}
        in_branch = [d.id for d in stored if not below.isdisjoint(d.accepted + d.machine)]
        assert project.ids(Filter(branch="fruit")) == in_branch != []
        assert "d2" in project.ids(Filter(search="2", order="title"))
