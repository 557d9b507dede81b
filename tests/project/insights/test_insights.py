from datetime import UTC, datetime, timedelta

import pytest

from lmtc_assist.project import Document, UserError
from lmtc_assist.store import insights
from lmtc_assist.store.review import log
from lmtc_assist.store.review.decisions import Event
from tests.samples import make_project

LIST = {"apple": 0.9, "pear": 0.6, "fruit": 0.05}
NOON = datetime(2026, 3, 2, 12).astimezone(UTC)


@pytest.fixture
def project(tmp_path):
    notes = [Document(f"n{number}", f"Orchard note {number}.") for number in range(6)]
    with make_project(tmp_path / "p", documents=notes) as made:
        yield made


def review(project, document, labels=("apple",), rejected=(), by="ana", at=None, **payload):
    for concept in labels:
        project.review.decide(document, "accept" if concept in LIST else "add", by, concept=concept)
    for concept in rejected:
        project.review.decide(document, "reject", by, concept=concept)
    shown = [{"id": concept, "score": score} for concept, score in reversed(LIST.items())]
    time = {"time": at.isoformat()} if at else {}
    done = Event("done", document, by, {"shown": shown, "model": "v1", **payload}, **time)
    project.review.record(done)
    return done


def labels(project):
    return [(r.curator, set(r.labels)) for r, _ in project.insights.latest().judged]


def counts(share):
    return share.hits, share.total


def test_acceptance_is_by_version_and_blind_reviews_stand_apart(project):
    review(project, "n0", ["apple", "ladder"], ["pear"])
    review(project, "n1", ["pear"])
    review(project, "n2", model="v2")
    review(project, "n3", ["cider"], blind=True)
    project.review.decide("n4", "done", "a program")
    sample = project.insights.latest()
    versions = sample.where(blind=False).by_version()
    assert (len(sample), list(versions)) == (5, [("v2", "combined"), ("v1", "combined")])
    first = versions["v1", "combined"].acceptance()
    assert (first.reviews, counts(first.first), counts(first.first_five)) == (2, (1, 2), (2, 6))
    assert (counts(first.accuracy.in_first_five), counts(first.accuracy.missed)) == ((2, 3), (1, 3))
    assert counts(sample.where(blind=True).acceptance().accuracy.missed) == (1, 1)


def test_suggestions_keep_the_place_and_score_at_which_they_were_decided(project):
    decide = project.review.decide
    # Accepting the pear raised the others above it.
    decide("n0", "accept", "ana", concept="pear", score=0.4, rank=1)
    decide("n0", "reject", "ana", concept="cider", score=0.7, rank=2)
    last = {"pear": 0.4, "apple": 0.9, "cider": 0.7, "fruit": 0.5}
    decide("n0", "done", "ana", shown=[{"id": c, "score": s} for c, s in last.items()])
    # The page was loaded again after the decision, so the last list lacks the ladder.
    decide("n1", "accept", "ana", concept="ladder", score=0.3, rank=1)
    decide("n1", "done", "ana", shown=[{"id": "apple", "score": 0.9}])
    sample = project.insights.latest()
    assert [list(review.listed.items()) for review, _ in sample.judged] == [
        [("pear", 0.4), ("apple", 0.9), ("cider", 0.7), ("fruit", 0.5)],
        [("ladder", 0.3), ("apple", 0.9)],
    ]
    found = sample.acceptance()
    assert (counts(found.first), counts(found.accuracy.missed)) == ((2, 2), (0, 2))


def test_a_review_is_credited_to_the_version_whose_list_was_decided_on(project):
    for document, models in {"n0": ["v1"], "n1": [None], "n2": ["v1", "v2"], "n3": []}.items():
        for model, concept in zip(models, LIST, strict=False):
            project.review.decide(document, "accept", "ana", concept=concept, model=model)
        review(project, document, [], model="v2")
    credited = [review.model for review, _ in project.insights.latest().judged]
    assert credited == ["v1", None, "v1 then v2", "v2"]


def test_calibration_leaves_out_low_scores_and_single_engines(project):
    review(project, "n0")
    review(project, "n1", ["apple", "pear"])
    review(project, "n2", [], engine="tamlec")
    found = project.insights.latest().calibration()
    assert [(b.start, b.count, b.hits) for b in found.bins] == [(0.6, 2, 1), (0.9, 2, 2)]
    assert found.error == pytest.approx(0.1)


def test_the_most_rejected_and_missed_concepts_come_first(project):
    review(project, "n0", ["ladder", "cider"], ["pear", "apple"])
    review(project, "n1", ["ladder"], ["pear"])
    review(project, "n2", ["pear"])
    sample = project.insights.latest()
    rejected, missed = sample.most_rejected(5), sample.most_missed(1)
    assert [(t.concept, t.count, t.out_of) for t in rejected] == [("pear", 2, 3), ("apple", 1, 3)]
    assert [(t.concept, t.count, t.out_of) for t in missed] == [("ladder", 2, 2)]


def test_a_label_falls_in_the_group_that_it_had_then_and_in_each_of_its_tasks(project):
    def add(concept):
        project.add(*(Document(f"{concept}{n}", f"{concept} {n}", labels=(concept,)) for n in many))

    many = range(50)
    add("apple")
    review(project, "n0", ["apple", "cider"])
    review(project, "n1", ["cider", "pear"])
    add("pear")
    sample = project.insights.latest()
    groups = {group: counts(found.missed) for group, found in sample.by_group().items()}
    assert groups == {"frequent": (0, 1), "few-shot": (1, 1), "unseen": (1, 2)}
    tasks = {root: counts(found.missed) for root, found in sample.by_task(project.tasks).items()}
    assert tasks == {"food": (2, 4), "tools": (2, 2)}


def test_an_undone_or_reopened_review_does_not_count_until_it_is_finished_again(project):
    done = review(project, "n0")
    assert labels(project) == [("ana", {"apple"})]
    project.review.decide("n0", "undo", "ana", target=done.id)
    assert labels(project) == []
    review(project, "n0", [])
    project.review.decide("n0", "reopen", "ben")
    assert labels(project) == []
    review(project, "n0", ["pear"], ["apple"], by="ben", model="v2")
    assert labels(project) == [("ana", {"pear"})]
    assert list(project.insights.latest().by_version()) == [("v1", "combined")]


def test_each_half_of_a_double_review_counts_once_both_are_in(project):
    project.settings.change(double_share=1.0)
    review(project, "n0")
    assert labels(project) == []
    review(project, "n0", ["pear"], by="ben")
    assert labels(project) == [("ana", {"apple"}), ("ben", {"pear"})]


def test_a_deleted_document_takes_its_review_along_even_if_its_id_returns(project):
    review(project, "n0")
    assert labels(project)
    project.team.delete(["n0"], "lead")
    assert labels(project) == []
    project.add(Document("n0", "Another text.", labels=("pear",)))
    assert labels(project) == []


def test_imported_and_machine_labels_are_neither_found_nor_missed(project):
    project.add(Document("old", "Done.", labels=("cider",)), Document("k", "K.", known=("cider",)))
    project.review.decide("old", "reopen", "ana")
    review(project, "old")
    review(project, "k")
    with project.data.store.write() as db:
        log.append(db, Event("machine", "n0", "lead", {"concepts": {"ladder": 1, "cider": 1}}))
    review(project, "n0", ["ladder", "pear"])
    assert labels(project) == [("ana", {"apple"}), ("ana", {"pear"})]


def test_an_empty_list_missed_everything_and_a_malformed_one_breaks_nothing(project):
    review(project, "n0", shown=[])
    review(project, "n1", shown=[3, {"id": "apple"}, {"id": [], "score": 1}], model=["v1"])
    review(project, "n2", shown="apple")
    sample = project.insights.latest().where(blind=False)
    assert (len(sample.by_version()), sample.calibration()) == (2, None)
    assert counts(sample.acceptance().accuracy.missed) == (2, 2)


def test_the_pace_leaves_out_breaks_and_a_day_that_the_window_cuts(project):
    for document, by, minutes in [
        ("n0", "ana", 0),
        ("n1", "ben", 1),
        ("n2", "ana", 2),
        ("n3", "ana", 6),
        ("n4", "ana", 24 * 60),
    ]:
        review(project, document, by=by, at=NOON + timedelta(minutes=minutes))
    whole, latest = project.insights.latest(), project.insights.latest(3)
    assert (list(whole.pace().days.values()), whole.pace().seconds) == ([4, 1], 180)
    assert (whole.has_older, latest.has_older, len(latest)) == (False, True, 3)
    assert list(latest.pace().days.values()) == [1]
    with pytest.raises(UserError, match="At least 1"):
        project.insights.latest(0)


def test_no_query_scans_or_sorts_a_table(project):
    with project.data.store.read() as db:
        queries = []
        db.conn.set_trace_callback(queries.append)
        insights.latest_finishes(db, 5)
        insights.first_uses(db, "apple", 5)
        db.conn.set_trace_callback(None)
        steps = [row[3] for query in queries for row in db.execute(f"EXPLAIN QUERY PLAN {query}")]
    assert len(steps) == 4
    assert all(step.startswith("SEARCH") for step in steps), steps
