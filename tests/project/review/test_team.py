import subprocess
import sys
from datetime import UTC, datetime, timedelta, timezone

import pytest

from lmtc_assist.documents import fingerprint, fold
from lmtc_assist.project import Document, Filter, UserError
from lmtc_assist.store.documents import examples
from lmtc_assist.store.review import log, queue
from lmtc_assist.store.review.decisions import Event
from tests.samples import ORCHARD, make_project

# Forked from a process of their own, so that the imports are paid for once.
CURATORS = """
import multiprocessing, sys
from lmtc_assist.project import Project

def work(name):
    review = Project(sys.argv[1]).review
    together.wait()
    while document := review.next(name):
        assert review.open(document, name).taken_by is None
        review.decide(document, "accept", name, concept="pear")
        review.decide(document, "done", name)

forking = multiprocessing.get_context("fork")
together = forking.Barrier(8)
with forking.Pool(8) as pool:
    pool.map(work, [f"curator {n}" for n in range(8)], 1)
"""


@pytest.fixture
def project(tmp_path):
    return make_project(tmp_path / "p", documents=[*ORCHARD, *(Document(n, n * 9) for n in "abc")])


@pytest.fixture
def review(project):
    return project.review


def notes(count):
    return [Document(f"n{n}", f"note number {n}") for n in range(count)]


def finish(review, document, curator, *labels, principal=None):
    for concept in labels:
        review.decide(document, "accept", curator, concept=concept)
    if principal:
        review.decide(document, "principal", curator, concept=principal)
    return review.decide(document, "done", curator)


def test_each_curator_is_handed_a_document_of_their_own(review):
    assert review.upcoming("bo", 9) == ["a", "b", "c"]
    assert [review.next(name) for name in ("ana", "bo", "ana", "cy", "di")] == [*"abac", None]
    assert review.open("a", "di").taken_by == "ana"
    assert review.open("a", "ana").taken_by is None
    assert review.open("z", "ana") is None
    review.release("bo")
    assert review.next("di") == "b"


def test_a_lone_curator_skips_and_reopens_as_if_there_were_no_claims(review):
    review.decide(review.next("ana"), "skip", "ana")
    finish(review, review.next("ana"), "ana")
    assert review.upcoming("ana", 9) == review.queue(9) == ["c", "a"]
    review.decide("d2", "reopen", "ana")
    assert review.next("ana") == "d2"


def test_opening_another_document_moves_the_claim_and_a_finished_one_does_not(project, review):
    review.next("ana")
    review.open("c", "ana")
    review.open("d1", "ana")
    assert project.team.at_work() == {"ana": "c"}
    assert review.upcoming("ana", 9) == ["c", "a", "b"]


def test_a_claim_lapses(review, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(queue, "LEASE_SECONDS", -1)
        assert review.next("ana") == "a"
    assert review.next("bo") == "a"
    assert review.open("a", "ana").taken_by == "bo"


def test_opening_again_writes_nothing(project, review):
    review.open("a", "ana")
    review.decide("a", "accept", "ana", concept="pear")
    journal = project.folder / "project.db-wal"
    before = journal.read_bytes()
    assert review.open("a", "ana").document.known == ("pear",)
    assert journal.read_bytes() == before


def test_the_informative_order_puts_unscored_and_then_skipped_documents_last(project, review):
    with project.data.store.write() as db:
        db.execute("INSERT INTO priorities SELECT key, key FROM documents WHERE id != 'a'")
    assert review.upcoming("ana", 9) == ["a", "b", "c"]
    project.settings.change(queue_order="informative")
    assert review.upcoming("ana", 9) == ["c", "b", "a"]
    review.decide("c", "skip", "ana")
    assert review.upcoming("ana", 9) == ["b", "a", "c"]


def test_eight_processes_review_each_document_as_often_as_was_meant(tmp_path):
    project = make_project(tmp_path / "p", documents=notes(80))
    project.settings.change(double_share=0.3)
    subprocess.run([sys.executable, "-c", CURATORS, project.folder], check=True)
    for note in notes(80):
        history = project.review.history(note.id)
        finishers = [event.curator for event in history if event.kind == "done"]
        meant = 1 + sum(event.kind == "double" for event in history)
        assert len(finishers) == len(set(finishers)) == meant
    assert project.count(Filter(done=True)) == 80
    assert 10 < project.team.stages()["agreed"] < 40


@pytest.mark.parametrize(
    ("theirs", "mine"),
    [
        (("reject", {"concept": "apple"}), ("accept", {"concept": "apple"})),
        (("accept", {"concept": "apple"}), ("add", {"concept": "cider", "instead_of": "apple"})),
        (("accept", {"concept": "apple"}), ("done", {})),
        (("done", {}), ("accept", {"concept": "apple"})),
        (("hold", {"comment": "Wait"}), ("done", {})),
        (("principal", {"concept": "pear"}), ("principal", {"concept": "ladder"})),
        (("order", {"concepts": ["ladder", "pear"]}), ("order", {"concepts": ["pear", "ladder"]})),
    ],
)
def test_a_stale_page_cannot_overwrite_a_decision_until_it_has_shown_it(review, theirs, mine):
    for concept in ("pear", "ladder"):
        review.decide("a", "accept", "ana", concept=concept)
    review.open("a", "ana")
    review.decide("a", theirs[0], "bo", **theirs[1])
    left = review.state("a")
    with pytest.raises(UserError, match="bo changed a meanwhile"):
        review.decide("a", mine[0], "ana", **mine[1])
    assert review.state("a") == left
    review.open("a", "ana")
    review.decide("a", mine[0], "ana", **mine[1])
    assert review.state("a") != left


def test_a_stale_page_may_agree_or_work_on_other_labels(review):
    review.open("a", "ana")
    review.decide("a", "accept", "bo", concept="pear")
    review.decide("a", "accept", "ana", concept="apple")
    review.decide("a", "accept", "ana", concept="pear")
    assert review.state("a").accepted == ("pear", "apple")


def test_a_held_document_leaves_the_queue_until_it_is_resumed(project, review):
    review.decide(review.next("ana"), "hold", "ana", comment="Ask the author")
    assert review.upcoming("ana", 9) == review.queue(9) == ["b", "c"]
    assert [(h.document, h.curator, h.comment) for h in project.team.holds()] == [
        ("a", "ana", "Ask the author")
    ]
    assert [row.hold for row in project.page(Filter(held=True))] == ["Ask the author"]
    assert project.count(Filter(held=False)) == 5
    review.decide("a", "resume", "lead")
    assert (review.next("bo"), project.team.holds()) == ("a", [])


def test_a_double_review_is_apart_and_ends_when_both_agree(project, review):
    project.settings.change(double_share=1)
    assert [review.next(name) for name in ("ana", "bo", "cy")] == ["a", "a", "b"]
    assert review.open("a", "cy").taken_by == "ana"
    review.decide("a", "reject", "ana", concept="cider")
    finish(review, "a", "ana", "pear", "apple", principal="pear")
    second = review.open("a", "bo")
    assert (second.double, second.taken_by) == (True, None)
    assert second.document == project.document("a") == Document("a", "a" * 9)
    assert review.open("a", "ana").document.labels == ("pear", "apple")
    assert "a" not in review.upcoming("ana", 9)

    done = finish(review, "a", "bo", "apple", "pear")
    agreed = Document("a", "a" * 9, "", ("pear", "apple"), rejected=("cider",), principal="pear")
    assert project.document("a") == agreed
    review.decide("a", "undo", "bo", target=done.id)
    assert (project.document("a").done, review.next("bo")) == (False, "a")


def test_a_dispute_teaches_only_what_both_decided_until_a_lead_settles(project, review):
    project.team.mark("a", "lead")
    review.decide("a", "reject", "bo", concept="apple")
    finish(review, "a", "ana", "pear", "apple")
    shown = project.team.resolution("a")
    finish(review, "a", "bo", "pear", "ladder", "cider")
    with project.data.store.read() as db:
        taught = examples.example(db, "a")
    assert (taught.done, taught.accepted, taught.rejected) == (False, ("pear",), ())
    assert (project.team.to_settle(), review.upcoming("cy", 9)) == (["a"], ["b", "c"])

    with pytest.raises(UserError, match="changed meanwhile"):
        project.team.settle("a", "lead", ["pear"], shown=shown)
    review.open("a", "ana")
    project.team.settle("a", "lead", ["apple", "pear"], "apple")
    settled = project.document("a")
    assert (settled.labels, settled.rejected) == (("apple", "pear"), ("ladder", "cider"))
    with pytest.raises(UserError, match="lead changed a"):
        review.decide("a", "reject", "ana", concept="apple")
    with pytest.raises(UserError, match="waits to be settled"):
        project.team.settle("a", "lead", [])

    (pair,) = project.team.agreement()
    assert (pair.curators, pair.documents, pair.identical) == (("ana", "bo"), 1, 0)
    assert (pair.shared, pair.only, pair.consistency) == (1, (1, 2), 0.4)


def test_no_curator_can_end_a_dispute(project, review):
    project.team.mark("a", "lead")
    finish(review, "a", "ana", "pear", "apple")
    done = finish(review, "a", "bo", "pear")
    attempts = {"reopen": {}, "undo": {"target": done.id}, "add": {"concept": "apple"}, "done": {}}
    for curator in ("bo", "cy"):
        assert review.open("a", curator).disputed
        assert review.undoable("a", curator) == []
        for kind, payload in attempts.items():
            with pytest.raises(UserError, match="until a lead settles it"):
                review.decide("a", kind, curator, **payload)
    review.record(done)  # A browser may hand it in twice.
    assert project.team.to_settle() == ["a"]
    project.team.settle("a", "lead", ["pear"])
    assert not review.open("a", "bo").disputed
    review.decide("a", "reopen", "bo")
    assert project.document("a").known == ("pear",)


def test_different_principal_diagnoses_are_a_dispute(project, review):
    project.team.mark("a", "lead")
    finish(review, "a", "ana", "pear", "apple", principal="pear")
    finish(review, "a", "bo", "pear", "apple", principal="apple")
    assert (project.team.stages(), project.document("a").principal) == ({"disputed": 1}, None)


def test_a_lead_asks_for_a_second_opinion_on_a_finished_document(project, review):
    finish(review, "a", "ana", "pear")
    project.team.mark("a", "lead")
    assert (review.next("ana"), review.next("bo")) == ("b", "a")
    assert review.open("a", "bo").state.accepted == ()
    assert project.team.to_settle("apart") == ["a"]
    for curator in ("ana", "bo"):
        review.decide("c", "accept", curator, concept="pear")
    for document, cause in {"a": "before", "c": "Several", "d1": "imported", "z": "no doc"}.items():
        with pytest.raises(UserError, match=cause):
            project.team.mark(document, "lead")


def test_changing_a_share_disturbs_no_work(project, review):
    finish(review, "a", "ana", "pear")
    review.decide("b", "accept", "ana", concept="pear")
    project.settings.change(double_share=1, blind_share=1)
    opened = [review.open(document, "ana") for document in ("d1", "a", "b", "c")]
    assert [(o.double, o.blind) for o in opened] == [(False, False)] * 3 + [(True, True)]
    finish(review, "c", "ana")
    assert review.open("c", "bo").blind
    project.settings.change(double_share=0, blind_share=0)
    assert review.open("c", "bo").double
    assert [project.document(document).done for document in "abc"] == [True, False, False]


def test_the_samples_are_independent_of_each_other_and_of_the_folds(tmp_path):
    project = make_project(tmp_path / "p", documents=notes(300))
    project.settings.change(blind_share=0.3, double_share=0.3)
    opened = [project.review.open(note.id, "ana") for note in notes(300)]
    blind = [o for o in opened if o.blind]
    assert 65 < len(blind) < 115
    assert 0.15 < sum(o.double for o in blind) / len(blind) < 0.45
    assert len({fold(fingerprint(o.document.text)) for o in blind}) == 10


def test_machine_labels_are_stored_apart_and_hidden_from_a_blind_review(project, review):
    with project.data.store.write() as db:
        log.append(db, Event("machine", "a", "lead", {"concepts": {"pear": 0.9}}))
    assert project.document("a") == Document("a", "a" * 9, machine=("pear",))
    assert [row.machine for row in project.page(Filter(machine=True))] == [("pear",)]
    assert project.count(Filter(concept="pear", done=False)) == 0
    assert review.undoable("a", "lead") == []
    project.settings.change(blind_share=1)
    assert review.open("a", "ana").document.machine == ()


def test_changed_since(project, review):
    later = datetime.now(UTC).replace(microsecond=0) + timedelta(days=1)
    review.record(Event("skip", "b", "ana", time=later.isoformat(timespec="milliseconds")))
    elsewhere = later.astimezone(timezone(timedelta(hours=9))).isoformat()
    assert [row.id for row in project.page(Filter(since=elsewhere))] == ["b"]
    assert project.count(Filter(since="2001-01-01")) == 6
    with pytest.raises(UserError, match="not a date"):
        project.count(Filter(since="yesterday"))


def test_an_undo_cannot_unpick_an_agreement_that_others_built_on(project, review):
    project.settings.change(double_share=1)
    done = finish(review, "a", "ana", "pear")
    assert review.conceals("a", "bo", lead=False)
    assert review.conceals("a", "bo", lead=True)
    assert not review.conceals("a", "ana", lead=True)
    assert project.count(Filter(unresolved=False)) == project.count(Filter()) - 1
    finish(review, "a", "bo", "pear")
    review.decide("a", "reopen", "cy")
    assert done.id not in [event.id for event in review.undoable("a", "ana")]
    with pytest.raises(UserError, match="built on"):
        review.decide("a", "undo", "ana", target=done.id)


def test_done_does_not_vouch_for_an_unseen_import(project, review):
    review.open("a", "ana")
    with review._data.store.write() as db:
        log.append(
            db, Event("import", "a", "", {"done": False, "accepted": ["pear"], "rejected": []})
        )
    with pytest.raises(UserError, match="An import added"):
        review.decide("a", "done", "ana")
    review.open("a", "ana")
    review.decide("a", "done", "ana")


def test_a_comment_must_be_text(review):
    with pytest.raises(UserError, match="must be text"):
        review.decide("a", "done", "ana", comment=5)
