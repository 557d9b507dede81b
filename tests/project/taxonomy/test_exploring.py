from lmtc_assist.evaluation.groups import use_of
from lmtc_assist.project import Document
from lmtc_assist.project.taxonomy.exploring import Explorer
from lmtc_assist.taxonomy import ROOT
from tests.samples import FOOD, ORCHARD, make_project


def test_the_outline_counts_a_shared_concept_once_and_hides_the_retired(tmp_path):
    retired = [
        {"id": "medlar", "label": "medlar", "parents": ["fruit"], "retired": True},
        {"id": "nut", "label": "nut", "parents": ["food"], "retired": True},
        {"id": "hazel", "label": "hazel", "parents": ["nut"]},
    ]
    outline = Explorer(make_project(tmp_path / "p", FOOD + retired).data).outline()
    assert outline.children("fruit") == ["apple", "pear"]
    assert outline.children("food") == ["fruit", "cider", "nut"]
    assert (outline.size(ROOT), outline.offered(ROOT), outline.offered("fruit")) == (9, 6, 3)
    assert outline.tasks_of("cider") == ["food", "tools"]
    assert outline.shared == {"food": {"tools": ["cider"]}, "tools": {"food": ["cider"]}}


def test_the_tally_counts_finished_documents_once_a_branch(tmp_path):
    both = Document("both", "Apples and pears.", labels=("apple", "pear"))
    unfinished = Document("open", "A pear.", known=("pear",))
    project = make_project(tmp_path / "p", FOOD, [*ORCHARD, both, unfinished])
    explorer = Explorer(project.data)
    tally = explorer.tally()
    assert [tally.documents(tally.used(c)) for c in ("pear", "fruit", "tools", ROOT)] == [
        2,
        3,
        2,
        4,
    ]
    project.review.decide("open", "done", "ana")
    assert explorer.tally().documents(["pear"]) == 3
    assert [example.id for example in explorer.examples(["pear"], 2)] == ["both", "open"]
    assert [use_of(count) for count in (0, 49, 50)] == ["unseen", "few-shot", "frequent"]


def test_acceptance_and_confusion_follow_standing_decisions(tmp_path):
    project = make_project(tmp_path / "p", FOOD, [*ORCHARD, Document("a", "a"), Document("b", "b")])
    decide, explorer = project.review.decide, Explorer(project.data)
    decide("a", "accept", "ana", concept="apple")
    decide("a", "reject", "ana", concept="pear")
    decide("a", "reject", "ana", concept="ladder")
    decide("b", "add", "ana", concept="cider", instead_of="apple")
    decide("b", "undo", "ana", target=decide("b", "accept", "ana", concept="pear").id)
    rates = [explorer.tally().acceptance([c]) for c in ("apple", "pear", "cider")]
    assert rates == [(1, 2), (0, 1), (0, 0)]
    assert sorted(explorer.confused_with("apple")) == [("cider", 1), ("pear", 1)]
