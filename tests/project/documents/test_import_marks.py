"""Marks in a file land on their words, and the report names every one that cannot."""

import json

import pytest
from click.testing import CliRunner

from lmtc_assist.cli import main
from lmtc_assist.documents import Origin
from lmtc_assist.project import Document, Mark, Project, upkeep
from lmtc_assist.store.documents.staging import decode, encode
from tests.samples import make_project, write_jsonl

TEXT = "🍎 A pippin fell.\nThe poire is ripe."
PIPPIN = {"concept": "apple", "spans": [[4, 10]]}
POIRE = {"concept": "pear", "spans": [[21, 26]]}
RECORD = {"id": "n", "text": TEXT, "labels": ["apple", "pear"]}


@pytest.fixture
def project(tmp_path):
    with make_project(tmp_path / "p") as made:
        yield made
        assert upkeep.check(made) == []


@pytest.fixture
def add(project, tmp_path):
    def run(*records):
        (report,) = project.add(write_jsonl(tmp_path / "in.jsonl", records))
        assert not report.error
        return report

    return run


def marked(project, part="marks", name="n"):
    document = project.document(name)
    return [(mark.concept, mark.words(document)) for mark in getattr(document, part)]


def found(report):
    return {kind: finding.count for kind, finding in report.findings.items()}


def test_marks_come_in_once_under_any_name_of_their_concept(project, add):
    record = RECORD | {
        "title": "Steps",
        "labels": ["apple", "ladder"],
        "marks": [
            PIPPIN | {"concept": "APPLE", "words": "pippin"},
            {"concept": "T1.5", "spans": [[0, 5]], "field": "title", "suggested": True},
        ],
        "wrong_marks": [POIRE],
    }
    assert add(record).warnings == []
    assert project.document("n").marks == (
        Mark("apple", ((4, 10),)),
        Mark("ladder", ((0, 5),), "title", suggested=True),
    )
    assert (marked(project, "wrong_marks"), project.document("n").metadata) == (
        [("pear", "poire")],
        {},
    )
    assert add(record).unchanged == 1
    (event,) = project.review.history("n")
    assert event.payload["fingerprint"] == project.document("n").fingerprint
    assert "pippin" not in json.dumps(event.payload)


def test_spans_are_put_in_order_and_blank_ones_go(project, add):
    spans = [[30, 34], [7, 7], [3, 8], [6, 11], [16, 17]]
    assert add(RECORD | {"marks": [PIPPIN | {"spans": spans}]}).warnings == []
    assert marked(project) == [("apple", "pippin … ripe")]


@pytest.mark.parametrize("span", [[4.0, 10.0], ["4", "10"]])
def test_offsets_may_be_written_as_a_dataframe_does(project, add, span):
    add(RECORD | {"marks": [PIPPIN | {"spans": [span]}]})
    assert marked(project) == [("apple", "pippin")]


@pytest.mark.parametrize("heading", ["marks (JSON)", "MARKS (Json)", "marks \uff08JSON\uff09"])
def test_a_table_of_marks_alone_attaches(project, add, tmp_path, heading):
    add(RECORD)
    cell = json.dumps([POIRE]).replace('"', '""')
    (tmp_path / "in.csv").write_text(f'id,{heading}\r\nn,"{cell}"\r\n', encoding="utf-8")
    assert project.add(tmp_path / "in.csv")[0].warnings == []
    assert (marked(project), project.document("n").metadata) == ([("pear", "poire")], {})


@pytest.mark.parametrize("field", ["text", "title"])
@pytest.mark.parametrize("start", ["\r\n\r\n", "\0\0", "\ufeff  ", "\r", "\ud83d", "e\u0301 "])
def test_offsets_count_the_text_as_it_is_in_the_file(project, add, start, field):
    text = f"{start}A pip\0pin\r\nfell,\r\nand a poire."
    spans = [[text.index("pip"), text.index(",")], [text.index("poire"), len(text) - 1]]
    report = add(RECORD | {field: text, "marks": [PIPPIN | {"spans": spans, "field": field}]})
    assert (report.warnings, marked(project)) == ([], [("apple", "pippin\nfell … poire")])


def test_marks_move_to_a_text_that_differs_in_white_space(project, add):
    spaced = RECORD | {"text": "  " + TEXT.replace(" ", "\t ")}
    add(spaced, RECORD | {"marks": [PIPPIN]})
    assert add(RECORD | {"marks": [POIRE]}).updated == 1
    assert project.document("n").text == spaced["text"]
    assert marked(project) == [("apple", "pippin"), ("pear", "poire")]


def test_a_record_of_marks_alone_attaches_before_or_after_its_text(project, add):
    add({"id": "n", "marks": [PIPPIN]}, RECORD)
    report = add({"id": "n", "marks": [POIRE]}, {"id": "absent", "marks": [POIRE]})
    assert (report.updated, found(report)) == (1, {"missing": 1})
    assert marked(project) == [("apple", "pippin"), ("pear", "poire")]
    assert project.document("n").labels == ("apple", "pear")


def test_quoted_words_tell_that_offsets_counted_windows_line_ends(project, add):
    add(RECORD | {"text": TEXT.replace("\n", "\r\n")})
    report = add({"id": "n", "marks": [POIRE | {"spans": [[22, 27]], "words": "poire"}]})
    assert (report.warnings, marked(project)) == ([], [("pear", "poire")])


@pytest.mark.parametrize(
    ("bad", "kind"),
    [
        ("pippin", "mark_malformed"),
        ({"spans": [[4, 10]]}, "mark_malformed"),
        (PIPPIN | {"concept": 250.1}, "mark_malformed"),
        *(
            (PIPPIN | {"spans": spans}, "mark_malformed")
            for spans in ([], [4, 10], [[10, 4]], [[-1, 4]], [["4", "x"]], [[True, 4]], [[4.5, 6]])
        ),
        (PIPPIN | {"field": "body"}, "mark_malformed"),
        (PIPPIN | {"suggested": "no"}, "mark_malformed"),
        (PIPPIN | {"spans": [[30, 36]]}, "mark_outside"),
        (PIPPIN | {"spans": [[3, 4]]}, "mark_outside"),
        (PIPPIN | {"field": "title"}, "mark_outside"),
        (PIPPIN | {"spans": [[5, 11]], "words": "pippin"}, "mark_words"),
        (PIPPIN | {"concept": "pippin fell"}, "mark_concept"),
        (PIPPIN | {"concept": "cider"}, "mark_unlabelled"),
    ],
)
def test_a_bad_mark_is_reported_and_costs_nothing_else(project, add, bad, kind):
    for _ in ("new", "stored"):
        report = add(RECORD | {"marks": [bad, POIRE]})
        assert (found(report), marked(project)) == ({kind: 1}, [("pear", "poire")])
        assert "n (line 1, " in report.warnings[0]
        assert "pippin" not in report.warnings[0]


def test_wrong_marks_that_could_not_count_are_reported(project, add):
    shown = {"concept": "cider", "spans": [[4, 10]], "suggested": True}
    report = add(RECORD | {"marks": [PIPPIN], "wrong_marks": [PIPPIN, shown]})
    assert found(report) == {"mark_both": 2, "mark_unrejected": 1}
    assert project.document("n").marks == project.document("n").wrong_marks == ()


def test_other_things_called_marks_stay_metadata(project, add):
    assert found(add(RECORD | {"marks": [7, 9]})) == {"mark_key": 1}
    assert project.document("n").metadata == {"marks": [7, 9]}


def test_a_programs_marks_are_checked_too(project):
    marks = [Mark("Apple", ((4, 10),)), POIRE, Mark("pear", ((1, 99),)), Mark("pear", (1, 2))]
    (report,) = project.add(Document("n", TEXT, known=("apple", "pear"), marks=marks))
    assert found(report) == {"mark_malformed": 1, "mark_outside": 1}
    assert marked(project) == [("apple", "pippin"), ("pear", "poire")]


def test_marks_join_a_curators_work_and_never_reverse_it(project, add):
    add({"id": "n", "text": TEXT, "known": ["apple", "pear"]})
    project.review.decide("n", "unmark", "ana", concept="apple", marks=[PIPPIN])
    project.review.decide("n", "done", "ana")
    for updated in (1, 0):
        report = add(RECORD | {"marks": [PIPPIN, POIRE]})
        assert (report.updated, found(report)) == (updated, {"mark_curated": 1})
    assert marked(project) == [("pear", "poire")]
    assert marked(project, "wrong_marks") == [("apple", "pippin")]


def test_marks_wait_with_their_labels(project, add):
    add(RECORD | {"labels": ["apple"], "marks": [PIPPIN]})
    add(RECORD | {"labels": ["pear"], "marks": [POIRE]})
    (change,) = project.imports.changes(["n"], "labels")
    assert (change.marks_lost, change.marks_gained) == (1, 1)
    assert marked(project) == [("apple", "pippin")]
    project.imports.settle(["n"], True)
    assert marked(project) == [("pear", "poire")]


def test_a_new_text_says_how_many_marks_go_and_brings_its_own(project, add, tmp_path):
    add(RECORD | {"marks": [PIPPIN, POIRE]})
    new = RECORD | {
        "text": "One\r\nquince, and nothing more.",
        "marks": [POIRE | {"spans": [[5, 11]]}],
    }
    file = write_jsonl(tmp_path / "new.jsonl", [new])
    told = CliRunner().invoke(main, ["add", str(project.folder), str(file), "--replace"]).stderr
    assert "would lose 2 marks, and gain 1 mark" in told
    assert marked(project) == [("pear", "quince")]
    assert found(add({"id": "n", "marks": [PIPPIN]})) == {"mark_stale": 1}
    assert marked(project) == [("pear", "quince")]


def test_a_title_keeps_its_marks_until_it_is_replaced(project, add):
    in_title = {"concept": "apple", "spans": [[0, 3]], "field": "title"}
    add({"id": "n", "title": "Cox", "known": ["apple", "pear"], "marks": [in_title]})
    add({"id": "n", "text": TEXT})
    add({"id": "n", "title": "Bramley", "marks": [in_title | {"spans": [[0, 7]]}, POIRE]})
    assert marked(project) == [("apple", "Cox"), ("pear", "poire")]
    (change,) = project.imports.changes(["n"], "title")
    assert (change.marks_lost, change.marks_gained) == (1, 1)
    project.imports.settle(["n"], True)
    assert marked(project) == [("pear", "poire"), ("apple", "Bramley")]


def test_suggest_and_evaluate_ignore_marks(project, tmp_path):
    file = write_jsonl(tmp_path / "in.jsonl", [RECORD | {"marks": [POIRE, "bad"]}])
    plain = write_jsonl(tmp_path / "plain.jsonl", [RECORD])
    assert list(project.suggest(file, warn=pytest.fail)) == list(project.suggest(plain))
    assert project.evaluate(file) == project.evaluate(plain)


def test_staging_keeps_marks_and_reads_records_from_before_them():
    marks = (Mark("a", ((0, 1), (2, 3)), "title", True, quoted="x … y"),)
    document = Document("n", "t", origin=Origin("", "n.json"), marks=marks, wrong_marks=marks)
    again = decode(encode(document))
    assert (again, again.marks[0].quoted, again.origin.path) == (document, "x … y", "n.json")
    old = decode('["n","t","",["a"],[],[],{"marks":[1]},3,null,[],null,"n.txt"]')
    assert old == Document("n", "t", labels=("a",), metadata={"marks": [1]})
    assert old.origin.path == "n.txt"


@pytest.mark.realdata
def test_every_mark_of_codiesp_comes_in(real_data, tmp_path):
    folder = real_data / "icd10"
    if not (file := folder / "train-es-marked.jsonl.gz").exists():
        pytest.skip("the marked reports are absent")
    with Project.create(tmp_path / "p", [folder / "icd10cm_tabular_2017.xml.gz"], "es") as project:
        assert project.add(file)[0].warnings == []
        assert sum(len(document.marks) for document in project.documents()) == 7204
