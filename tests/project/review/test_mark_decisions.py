"""Marks as decisions: what is refused, what takes them away, and who sees whose."""

import pytest

from lmtc_assist.project import Document, Event, Mark, UserError, upkeep
from lmtc_assist.project.review.history import describe
from lmtc_assist.project.review.staleness import Seen
from tests.samples import FOOD, make_project, write_jsonl

TEXT = "🍎 A pippin fell by the poire. Zwetschgen and a Pippin, pippins."
PIPPIN, POIRE, PLUMS = ((4, 10),), ((23, 28),), ((30, 40),)


@pytest.fixture
def project(tmp_path):
    with make_project(tmp_path / "p", documents=[Document("n", TEXT, "Windfall")]) as made:
        yield made
        assert upkeep.check(made) == []


@pytest.fixture
def decide(project):
    def run(kind, concept, *spans, by="ana", suggested=False, field="text", **payload):
        marks = [Mark(concept, own, field, suggested) for own in spans]
        return project.review.decide("n", kind, by, concept=concept, marks=marks, **payload)

    return run


def words(marks):
    return [(mark.concept, mark.words(Document("n", TEXT, "Windfall"))) for mark in marks]


def replace_with(project, **fields):
    project.add(Document("n", **fields))
    project.imports.settle(["n"], True)


def test_the_log_gets_offsets_and_the_fingerprint_and_no_words(project):
    given = {"concept": "apple", "spans": [[3, 11]], "words": "pippin"}
    event = project.review.decide("n", "add", "ana", concept="apple", marks=[given])
    expected = {
        "concept": "apple",
        "marks": [{"concept": "apple", "spans": [[4, 10]]}],
        "fingerprint": project.document("n").fingerprint,
    }
    assert event.payload == expected
    assert project.review.history("n")[-1].payload == expected | {"release": 1}


@pytest.mark.parametrize(
    ("marks", "cause"),
    [
        ([], "list of one or more"),
        ("pippin", "list of one or more"),
        ([{"concept": "apple", "spans": [[4.0, 10]]}], "whole numbers"),
        ([{"concept": "apple", "spans": [[4, 10]], "field": "id"}], "'text' or 'title'"),
        ([Mark("pear", PIPPIN)], "must be for apple"),
        ([Mark("apple", ((4, 4),))], "covers no words"),
        ([Mark("apple", ((4, 10),), "title")], "outside the title of n, which has 8"),
        ([Mark("apple", (*POIRE, *PIPPIN))], "in order"),
        ([Mark("apple", ((4, 10), (8, 12)))], "overlap"),
    ],
)
def test_a_bad_mark_is_refused_with_its_cause(project, decide, marks, cause):
    decide("accept", "apple")
    with pytest.raises(UserError, match=cause):
        project.review.decide("n", "mark", "ana", concept="apple", marks=marks)
    assert len(project.review.history("n")) == 2


def test_only_a_label_takes_marks_but_any_mention_can_be_wrong(project, decide):
    with pytest.raises(UserError, match="apple is not one of the labels of n"):
        decide("mark", "apple", PIPPIN)
    with pytest.raises(UserError, match="Only these decisions can have marks"):
        decide("done", "apple", PIPPIN)
    decide("unmark", "pear", PLUMS, suggested=True)
    assert project.document("n").wrong_marks == (Mark("pear", PLUMS),)


def test_marking_by_words_finds_each_whole_one(project, decide):
    decide("accept", "apple")
    project.review.mark_words("n", "ana", "apple", "pippin")
    project.review.mark_words("n", "ana", "apple", "windfall")
    assert [w for _, w in words(project.document("n").marks)] == ["pippin", "Pippin", "Windfall"]
    with pytest.raises(UserError, match="n does not have these words"):
        project.review.mark_words("n", "ana", "apple", "pip")


@pytest.mark.parametrize(
    ("text", "typed", "spans"),
    [
        ("un cafe\u0301\nnoir", "café noir", [(3, 13)]),
        ("cafe\u0301 cafe", "cafe", [(6, 10)]),
        ("患者有高血压史", "高血压", [(3, 6)]),
        ("a (b) c", " (b) ", [(2, 5)]),
        ("a b", " ", []),
    ],
)
def test_words_are_found_however_they_are_saved(text, typed, spans):
    assert [m.spans[0] for m in Mark.find(Document("n", text), "c", typed)] == spans


def test_undo_takes_a_decisions_marks_with_it(project, decide):
    accepted = decide("accept", "apple", PIPPIN, suggested=True)
    rejected = decide("reject", "pear", PLUMS, suggested=True)
    removed = decide("unmark", "apple", PIPPIN)
    assert words(project.document("n").wrong_marks) == [("apple", "pippin"), ("pear", "Zwetschgen")]
    for event, marks in ((removed, 1), (rejected, 1), (accepted, 0)):
        project.review.decide("n", "undo", "ana", target=event.id)
        assert len(project.document("n").marks) == marks
    assert project.document("n").wrong_marks == ()


@pytest.mark.parametrize("stated", [True, False])
def test_marks_on_a_replaced_text_are_refused_but_a_verdict_stands(project, decide, stated):
    stamp = {"fingerprint": project.document("n").fingerprint} if stated else {}
    if not stated:
        project.review.open("n", "ana")
    replace_with(project, text="Short.")
    decide("accept", "apple", PIPPIN, suggested=True, **stamp)
    for kind in ("mark", "unmark", "add"):
        with pytest.raises(UserError, match="The text of n was replaced"):
            decide(kind, "apple", ((0, 5),), **stamp)
    assert (project.document("n").known, project.document("n").marks) == (("apple",), ())


def test_a_new_title_spoils_only_the_marks_in_it(project):
    seen, stamp = Seen(1, []), project.document("n").fingerprint
    replace_with(project, text="", title="Harvest time")

    def hand_in(mark):
        payload = {"concept": "apple", "marks": [mark.to_record()], "fingerprint": stamp}
        project.review.hand_in(Event("add", "n", "ana", payload), seen)

    with pytest.raises(UserError, match="The title of n was replaced"):
        hand_in(Mark("apple", ((0, 8),), "title"))
    hand_in(Mark("apple", PIPPIN))
    assert project.document("n").marks == (Mark("apple", PIPPIN),)


def test_anothers_marks_neither_block_a_curator_nor_count_as_verdicts(project, decide):
    decide("accept", "apple")
    project.review.open("n", "ana")
    decide("mark", "apple", PIPPIN, by="bo")
    decide("unmark", "pear", PLUMS, by="bo")
    project.review.decide("n", "done", "ana", shown=[{"id": "apple", "score": 0.5}])
    document = project.document("n")
    assert (document.labels, document.rejected) == (("apple",), ())
    assert words(document.marks) == [("apple", "pippin")]


def test_the_history_quotes_marks_while_their_text_is_there(project, decide):
    def told():
        entries = describe(project.review.history("n"), str.upper, project.document("n"))
        return [(entry.action, entry.details) for entry in entries][1:]

    decide("accept", "apple", PIPPIN, suggested=True)
    marked = decide("mark", "apple", PLUMS, POIRE)
    project.review.decide("n", "undo", "ana", target=marked.id)
    decide("unmark", "pear", ((0, 4),), field="title")
    project.add(Document("n", "", marks=[Mark("apple", POIRE)], wrong_marks=[Mark("pear", PLUMS)]))
    assert told() == [
        ("Accepted", "APPLE · evidence shown: “pippin”"),
        ("Marked words (undone)", "APPLE · “poire”, “Zwetschgen”"),
        ("Undid", "Marked words: APPLE · “poire”, “Zwetschgen”"),
        ("Removed a mention", "PEAR · “Wind”"),
        ("Imported marks", "APPLE: “poire” · not PEAR: “Zwetschgen”"),
    ]
    replace_with(project, text=TEXT[::-1])
    assert told()[1][1] == "APPLE · 2 marks on an earlier text or title"
    assert "“" not in str(told())
    project.team.delete("n", "li")
    assert told()[1][1] == "APPLE · 2 marks"
    project.add(Document("n", TEXT, "Windfall"))
    assert "“" not in str(told())


def test_a_double_review_keeps_marks_apart_and_agreement_joins_them(project, decide):
    project.add(Document("n", "", known=("pear",), marks=(Mark("pear", POIRE),)))
    project.team.mark("n", "li")
    decide("accept", "apple", PIPPIN)
    decide("unmark", "pear", POIRE)
    project.review.decide("n", "done", "ana")
    assert project.document("n").marks == ()
    theirs = project.review.open("n", "bo").document
    assert (words(theirs.marks), theirs.wrong_marks) == ([("pear", "poire")], ())
    assert [
        e.kind for e in project.review.visible_history("n", "bo")[0] if e.curator == "ana"
    ] == []
    decide("accept", "apple", PIPPIN, PLUMS, by="bo", suggested=True)
    project.review.decide("n", "done", "bo")
    agreed = project.document("n")
    assert agreed.marks == (Mark("apple", PIPPIN), Mark("apple", PLUMS, suggested=True))
    assert words(agreed.wrong_marks) == [("pear", "poire")]
    assert project.team.agreement()[0].identical == 1


def test_settling_keeps_both_curators_marks_for_the_kept_labels(project, decide):
    project.team.mark("n", "li")
    decide("accept", "apple", PIPPIN)
    decide("accept", "pear", POIRE, suggested=True)
    decide("accept", "cider", PLUMS, suggested=True)
    decide("accept", "apple", PLUMS, by="bo")
    decide("reject", "pear", POIRE, by="bo", suggested=True)
    decide("reject", "cider", PLUMS, by="bo", suggested=True)
    for curator in ("bo", "ana"):
        project.review.decide("n", "done", curator)
    assert project.document("n").marks == ()
    project.team.settle("n", "li", ["apple", "pear"])
    settled = project.document("n")
    assert set(words(settled.marks)) == {
        ("apple", "pippin"),
        ("apple", "Zwetschgen"),
        ("pear", "poire"),
    }
    assert words(settled.wrong_marks) == [("cider", "Zwetschgen")]


def test_a_deleted_document_leaves_no_marked_word_and_starts_afresh(project, decide):
    quoted = {"concept": "pear", "spans": PLUMS, "words": "Zwetschgen"}
    project.review.decide("n", "add", "ana", concept="pear", marks=[quoted])
    misnamed = quoted | {"concept": "Zwetschgen"}
    project.add(Document("n", TEXT + " More.", marks=(quoted, misnamed)))
    project.team.delete("n", "li")
    files = [path for path in project.folder.rglob("*") if path.is_file()]
    assert [path.name for path in files if b"wetschgen" in path.read_bytes()] == []
    project.add(Document("n", TEXT, known=("pear",)))
    assert project.document("n").marks == ()


def test_check_finds_marks_that_differ_from_the_log(project, decide):
    decide("add", "apple", PIPPIN)
    with project.data.store.write() as db:
        db.execute("DELETE FROM marks")
    assert upkeep.check(project) == [
        "1 documents have marks that differ from their decisions, such as n."
    ]
    decide("mark", "apple", PLUMS)


def test_marks_outlast_a_retired_concept_and_follow_its_successor(project, decide, tmp_path):
    def release(concepts):
        file = write_jsonl(tmp_path / "release.jsonl", concepts)
        return project.editor.apply(project.editor.preview_release([file]))

    without_apple = [concept for concept in FOOD if concept["id"] != "apple"]
    decide("add", "apple", PIPPIN)
    project.review.decide("n", "done", "ana")
    finished = project.document("n")
    assert (release(without_apple).reopened, release(FOOD).restored) == (1, 1)
    assert project.document("n") == finished
    release(without_apple)
    decide("add", "fruit", instead_of="apple")
    assert project.document("n").marks == (Mark("fruit", PIPPIN),)
