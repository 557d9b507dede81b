import pytest

from lmtc_assist.project import Document, Filter, Home, UserError
from lmtc_assist.store.review.decisions import Event
from tests.samples import FOOD, ORCHARD, make_project, write_jsonl


@pytest.fixture
def project(tmp_path):
    return make_project(tmp_path / "p", documents=[*ORCHARD, *(Document(n, n * 9) for n in "abc")])


def test_the_queue_follows_skips_finishes_and_reopenings(project):
    skip = project.review.decide("a", "skip", "ana")
    done = project.review.decide("b", "done", "ana")
    project.review.decide("d2", "reopen", "ana")
    assert project.review.queue(9) == ["d2", "c", "a"]
    assert project.document("b").labels == ()
    project.review.decide("b", "undo", "ana", target=done.id)
    assert project.review.queue(9) == ["d2", "b", "c", "a"]
    project.review.decide("a", "undo", "ana", target=skip.id)
    assert project.review.queue(9) == ["d2", "a", "b", "c"]


def test_replaying_an_event_changes_nothing(project):
    accept = Event("accept", "a", "ana", {"concept": "pear"})
    project.review.record(accept)
    project.review.decide("a", "reject", "ana", concept="pear")
    project.review.record(accept)
    assert project.review.state("a").rejected == ("pear",)
    logged = [(e.kind, e.payload.get("release")) for e in project.review.events() if e.curator]
    assert logged == [("accept", 1), ("reject", 1)]


@pytest.mark.parametrize(
    ("document", "kind", "payload", "cause"),
    [
        ("a", "accept", {"concept": "food"}, "only groups other concepts"),
        ("a", "accept", {"concept": "quince"}, "no concept 'quince'"),
        ("z", "done", {}, "no document 'z'"),
        ("a", "import", {}, "The kinds are"),
        ("a", "undo", {"target": "nothing"}, "your own decisions"),
        ("a", "settle", {}, "The kinds are"),
        ("a", "order", {"concepts": "pear"}, "a list of concepts"),
        ("a", "principal", {"concept": "pear"}, "one of the document's labels"),
        ("a", "override", {"warning": "w", "reason": " "}, "needs a reason"),
        ("a", "hold", {}, "Say in a comment"),
        ("d1", "hold", {"comment": "Wait"}, "Reopen it"),
    ],
)
def test_a_bad_decision_is_refused_with_its_cause(project, document, kind, payload, cause):
    before = project.revision()
    with pytest.raises(UserError, match=cause):
        project.review.decide(document, kind, "ana", **payload)
    assert project.revision() == before


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("pipp", ["apple"]),
        ("ladders orch", ["ladder"]),
        ("t15", ["ladder"]),
        ("T1.5", ["ladder"]),
        ("", []),
        ('" OR * NEAR(', []),
    ],
)
def test_concept_search(project, typed, expected):
    assert [hit.concept for hit in project.search_concepts(typed)] == expected


@pytest.mark.parametrize(
    ("which", "expected"),
    [
        (Filter(search="ripening PEARS"), ["d2"]),
        (Filter(search="d3"), ["d3"]),
        (Filter(search="'; DROP TABLE texts; --"), []),
        (Filter(search='"*'), []),
        (Filter(done=False), ["a", "b", "c"]),
        (Filter(concept="ladder", done=True), ["d1"]),
    ],
)
def test_document_filters(project, which, expected):
    assert [row.id for row in project.page(which)] == expected
    assert [document.id for document in project.documents(which)] == expected
    assert project.count(which) == len(expected)


def test_a_home_names_folders_safely_and_leaves_nothing_of_a_failure(tmp_path):
    home, taxonomy = Home(tmp_path / "home"), write_jsonl(tmp_path / "t.jsonl", FOOD)
    assert [home.create("../Café", [taxonomy], "en") for _ in range(2)] == ["cafe", "cafe-2"]
    assert home.open("cafe").name == "../Café"
    with pytest.raises(UserError, match=r"absent\.jsonl"):
        home.create("Broken", [tmp_path / "absent.jsonl"], "en")
    assert sorted(path.name for path in home.folder.iterdir()) == ["cafe", "cafe-2"]
    with pytest.raises(UserError, match="no project"):
        home.open("../home/cafe")
