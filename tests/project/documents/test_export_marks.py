"""Exports quote the marked words, and read back with the same marks."""

import csv
import io
import json
from dataclasses import replace

import openpyxl
import pytest

from lmtc_assist.project import Document, Filter, Mark
from tests.samples import make_project

TEXT = '  🍎 =SUM(A1) pippin\nfell; the "poire" and a Pippin.\n'
MARKED = Document(
    "n",
    TEXT,
    " Windfall",
    labels=("pear", "apple", "cider"),
    rejected=("ladder",),
    metadata={"marks": [{"concept": "old", "spans": [[0, 1]]}], "Wrong marks": "none"},
    marks=(
        Mark("apple", ((44, 50),), suggested=True),
        Mark("apple", ((4, 24),)),
        Mark("pear", ((26, 29), (31, 36))),
        Mark("pear", ((1, 5),), "title"),
    ),
    wrong_marks=(Mark("ladder", ((20, 24),), suggested=True), Mark("cider", ((2, 3),))),
)
OPEN = Document("o", "A pear", known=("pear",), marks=(Mark("pear", ((2, 6),)),))
PLAIN = Document("p", "Nothing")
FORMATS = ["jsonl", "csv", "xlsx"]


@pytest.fixture
def project(tmp_path):
    with make_project(tmp_path / "p", documents=[MARKED, OPEN, PLAIN]) as made:
        yield made


def written(project, format, **options):
    project.exports.documents(stream := io.BytesIO(), format, Filter(), **options)
    if format == "xlsx":
        header, *rows = openpyxl.load_workbook(stream).active.values
        return [dict(zip(header, row, strict=True)) for row in rows]
    text = stream.getvalue().decode("utf-8-sig")
    rows = (
        map(json.loads, text.splitlines())
        if format == "jsonl"
        else csv.DictReader(io.StringIO(text))
    )
    return list(rows)


def test_json_lines_quote_each_mark_and_keep_older_metadata_apart(project):
    record, _, plain = written(project, "jsonl")
    assert record["marks"][2:] == [
        {"concept": "pear", "spans": [[26, 29], [31, 36]], "words": "the … poire"},
        {"concept": "pear", "spans": [[1, 5]], "field": "title", "words": "Wind"},
    ]
    assert [mark["words"] for mark in record["wrong_marks"]] == ["fell", "🍎"]
    assert (record["metadata"], plain) == (MARKED.metadata, {"id": "p", "text": "Nothing"})


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_a_table_quotes_each_labels_words(project, format):
    assert [row["marks (words)"] or "" for row in written(project, format)] == [
        "pear: “Wind”, “the … poire”\napple: “=SUM(A1) pippin fell”, “Pippin”",
        "pear: “pear”",
        "",
    ]


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_reads_back_the_same(project, tmp_path, format):
    project.export(file := tmp_path / f"out.{format}", which=Filter())
    with make_project(tmp_path / "q") as other:
        assert other.add(file)[0].warnings == []
        assert list(other.documents()) == [MARKED, OPEN, PLAIN]
    assert project.add(file)[0].unchanged == 3


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_with_no_text_has_no_words_and_still_attaches(project, tmp_path, format):
    assert not any(
        w in str(written(project, format, text=False)) for w in ("pippin", "words", "🍎")
    )
    project.export(file := tmp_path / f"out.{format}", which=Filter(), text=False)
    bare = [Document(d.id, d.text, d.title) for d in (MARKED, OPEN, PLAIN)]
    with make_project(tmp_path / "q", documents=bare) as other:
        assert other.add(file)[0].warnings == []
        assert list(other.documents()) == [MARKED, OPEN, PLAIN]


@pytest.mark.parametrize("format", FORMATS)
def test_a_programs_windows_line_ends_do_not_shift_marks(tmp_path, format):
    given = replace(OPEN, text="A\r\n\r\npear", marks=(Mark("pear", ((5, 9),)),))
    with make_project(tmp_path / "p", documents=[given]) as project:
        project.export(file := tmp_path / f"out.{format}", which=Filter())
        assert project.add(file)[0].unchanged == 1
    with make_project(tmp_path / "q", documents=[file]) as other:
        assert other.document("o").marks == (Mark("pear", ((3, 7),)),)


def test_an_edited_table_loses_no_document_and_says_what_was_not_read(project, tmp_path):
    tables = {
        "mark_column": "id,text,labels,marks (words)\na,One pear,pear,pear: “pear”\n",
        "mark_key": "id,text,labels,marks (JSON)\nb,Two pears,pear,[{oops\n",
    }
    for kind, table in tables.items():
        (tmp_path / "in.csv").write_text(table, encoding="utf-8")
        (report,) = project.add(tmp_path / "in.csv")
        assert (report.added, list(report.findings)) == (1, [kind])
    assert [project.document(name).metadata for name in "ab"] == [{}, {"marks": "[{oops"}]


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_the_preview_knows_which_columns_hold_marks(project, tmp_path, format):
    project.export(file := tmp_path / f"out.{format}")
    assert (
        project.imports.previews(file)[0].marks
        == {
            "jsonl": ("marks", "wrong_marks"),
            "csv": ("marks (words)", "marks (JSON)", "wrong_marks (JSON)"),
        }[format]
    )


def test_a_first_reviews_marks_stay_concealed(project):
    project.team.mark("o", "li")
    before = written(project, "jsonl", reader="bo")
    project.review.decide("o", "unmark", "ana", concept="pear", marks=OPEN.marks)
    project.review.mark_words("o", "ana", "pear", "a")
    project.review.decide("o", "done", "ana")
    assert written(project, "jsonl", reader="bo") == before
    project.exports.log(stream := io.BytesIO(), "jsonl", reader="bo")
    assert b'"ana"' not in stream.getvalue()
