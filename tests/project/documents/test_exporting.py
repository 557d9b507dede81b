import csv
import io
import json
import os
import subprocess
from dataclasses import replace

import openpyxl
import pytest

from lmtc_assist.formats import EXPORT_FORMATS, read_taxonomy
from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.cells import unescape_csv
from lmtc_assist.formats.io.uris import from_uri
from lmtc_assist.project import Document, Filter, Project, UserError
from tests.samples import FOOD, ORCHARD, legal_project, make_project

ANNIF_FILES = {
    "annif-tsv": "c.tsv",
    "annif-csv": "c.csv",
    "annif-jsonl": "c.jsonl",
    "annif-folder": "corpus",
}
ODD = [
    {"id": "A b/é%", "label": "-odd", "parents": [], "translations": {"fr": "bizarre"}},
    {"id": "http://x.test/1", "label": "linked", "parents": []},
    {"id": "001.0", "label": "numbered", "parents": []},
]


@pytest.fixture
def project(tmp_path):
    return make_project(tmp_path / "p", FOOD + ODD, ORCHARD)


def records(project, *args, **options):
    project.export(stream := io.BytesIO(), *args, **options)
    return [json.loads(line) for line in stream.getvalue().splitlines()]


@pytest.mark.parametrize("format", EXPORT_FORMATS)
def test_export_then_import_is_lossless(project, tmp_path, format):
    project.add(
        Document("=1+1", "@open", "-title", known=("pear",), metadata={"ward": "+3"}),
        Document("empty", "Nothing applies.", labels=()),
        Document("backlog", "Unread.", machine=("pear", "001.0"), metadata={"machine": "CT"}),
    )
    project.review.decide("d1", "reject", "ana", concept="cider")
    project.review.decide("d1", "order", "ana", concepts=["ladder", "apple"])
    project.review.decide("d1", "principal", "ana", concept="apple")
    project.review.decide("=1+1", "hold", "ana", comment="=Ask; the grower")
    assert project.export(tmp_path / f"out.{format}", which=Filter()) == 6
    copy = make_project(tmp_path / "copy", FOOD + ODD, [tmp_path / f"out.{format}"])
    assert list(copy.documents()) == list(project.documents())
    coded, backlog = copy.document("d1"), copy.document("backlog")
    assert (coded.labels, coded.principal) == (("ladder", "apple"), "apple")
    assert (backlog.done, backlog.known, backlog.machine) == (False, (), ("pear", "001.0"))
    assert [hold.comment for hold in copy.team.holds()] == ["=Ask; the grower"]
    (again,) = project.add(tmp_path / f"out.{format}")
    assert (again.unchanged, again.warnings) == (6, [])


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_a_table_names_the_labels_and_carries_holds(project, tmp_path, format):
    project.add(Document("open", "Unclear.", known=("cider",), machine=("001.0",)))
    project.review.decide("open", "reject", "ana", concept="ladder")
    project.review.decide("open", "hold", "ana", comment="Ask the grower")

    def table(export, **options):
        export(path := tmp_path / f"{export.__name__}.{format}", **options)
        if format == "csv":
            return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))
        header, *rows = openpyxl.load_workbook(path).active.values
        return [dict(zip(header, row, strict=True)) for row in rows]

    first, *_, held = table(project.export, which=Filter())
    assert first["labels"] == "apple; ladder"
    assert first["labels (names)"] == "apple; T1.5 orchard ladder"
    assert held["known (names)"] == "cider press"
    assert held["rejected (names)"] == "T1.5 orchard ladder"
    assert held["machine_assigned (names)"] == "numbered"
    assert (held["status"], held["hold_comment"]) == ("open", "Ask the grower")
    assert records(project, which=Filter(held=True))[0]["hold_comment"] == "Ask the grower"
    assert table(project.exports.log)[-2]["concept (names)"] == "T1.5 orchard ladder"


def test_machine_assigned_labels_are_written_apart(project):
    project.add(Document("backlog", "Unread.", machine=("pear",)))
    assert records(project, which=Filter(machine=True), ancestors=True) == [
        {"id": "backlog", "text": "Unread.", "machine_assigned": ["pear"], "ancestors": []}
    ]


@pytest.mark.parametrize(
    ("which", "format", "reason"),
    [
        (Filter(batch=9), "jsonl", "Batch 9 holds no documents"),
        (Filter(since="2999-01-01"), "csv", "changed since 2999-01-01"),
        (Filter(search="quince"), "xlsx", "matches the filters"),
        (Filter(done=True, batch=2), "jsonl", "None of the documents is finished"),
        (Filter(batch=2), "annif-tsv", "finished documents with a label"),
    ],
)
def test_an_empty_export_says_why(project, which, format, reason):
    project.add(Document("open", "Not yet.", known=("pear",)))
    with pytest.warns(UserWarning, match=reason):
        assert project.export(io.BytesIO(), format, which) == 0
    assert project.exports.why_empty(Filter(), format) is None


def test_a_failed_export_leaves_the_previous_file(project, tmp_path, monkeypatch):
    (path := tmp_path / "out.xlsx").write_text("before")
    monkeypatch.setattr(limits, "EXCEL_ROWS", 3)
    for export in (project.export, project.exports.log):
        with pytest.raises(UserError, match="holds 2 rows"):
            export(path, overwrite=True)
    assert path.read_text() == "before"


def test_the_log_in_every_format_keeps_formulas_as_text(project, tmp_path):
    project.review.decide("d1", "reopen", "=ana")
    project.review.decide("d1", "hold", "=ana", comment="+ask")
    project.review.decide("d1", "override", "@bo", warning="w", reason="-unrelated")
    for format in EXPORT_FORMATS:
        assert project.exports.log(tmp_path / f"log.{format}") == project.revision()
        (report,) = project.add(tmp_path / f"log.{format}")
        assert report.error, "a log is no corpus"

    events = [json.loads(line) for line in (tmp_path / "log.jsonl").read_text().splitlines()]
    with (tmp_path / "log.csv").open(encoding="utf-8-sig", newline="") as stream:
        as_csv = list(csv.reader(stream))
    cells = list(openpyxl.load_workbook(tmp_path / "log.xlsx").active.rows)
    assert {cell.data_type for row in cells for cell in row if cell.value} == {"s"}
    assert not any(cell.startswith(tuple("=+-@")) for row in as_csv for cell in row)
    header, *rows = [[cell.value or "" for cell in row] for row in cells]
    assert [header, *rows] == [list(map(unescape_csv, row)) for row in as_csv]
    for event, row in zip(events, rows, strict=True):
        told = {key: cell for key, cell in zip(header[5:8], row[5:8], strict=True) if cell}
        payload = told | json.loads(row[8] or "{}")
        assert event == dict(zip(header[:5], row[:5], strict=True)) | {"payload": payload}
    assert {"=ana", "+ask", "@bo", "-unrelated"} <= {cell for row in rows for cell in row}


@pytest.mark.parametrize(("format", "name"), [*ANNIF_FILES.items(), ("annif-folder", "c.zip")])
def test_annifs_forms_read_back(tmp_path, format, name):
    labels = ("001.0", "A b/é%", "http://x.test/1")
    originals = [
        Document("../=a%41", "=One\tline\nand another", labels=labels),
        Document("+b", '"=Quoted" words', "A title", labels=labels[::-1]),
        Document("c", '"=1"', labels=labels[:1]),
    ]
    left_out = [Document("open", "x", known=labels), Document("bare", "y", labels=())]
    project = make_project(tmp_path / "p", FOOD + ODD, originals + left_out)
    assert project.export(tmp_path / name, format, Filter()) == 3
    project.exports.vocabulary(tmp_path / "vocabulary.csv")
    copy = Project.create(tmp_path / "copy", [tmp_path / "vocabulary.csv"])
    copy.add(tmp_path / name)

    if format in ("annif-tsv", "annif-folder"):
        originals[1] = replace(originals[1], title="", text='A title\n\n"=Quoted" words')
    if format == "annif-tsv":
        expected = [(" ".join(d.text.split()), d.labels) for d in originals]
        assert [(d.text, d.labels) for d in copy.documents()] == expected
    else:
        assert {d.id: d for d in copy.documents()} == {d.id: d for d in originals}


def test_a_folder_corpus_may_be_given_file_by_file(project, tmp_path):
    project.export(tmp_path / "corpus", "annif-folder")
    copy = make_project(tmp_path / "copy", FOOD, sorted((tmp_path / "corpus").iterdir()))
    assert list(copy.documents()) == ORCHARD


def test_the_vocabulary_holds_what_can_be_assigned(project, tmp_path):
    project.exports.vocabulary(tmp_path / "v.csv")
    assert list(read_taxonomy([tmp_path / "v.csv"])[0]) == [
        replace(c, parents=(), alt_labels=()) for c in project.taxonomy if c.offered
    ]


def test_annif_gets_assignable_ancestors_as_subjects(project):
    (pear,) = records(project, "annif-jsonl", Filter(concept="pear"), ancestors=True)
    assert [subject["uri"] for subject in pear["subjects"]] == ["urn:lmtc:pear", "urn:lmtc:fruit"]


def test_ids_that_one_folder_cannot_hold_are_refused(project, tmp_path):
    project.add(Document("D1", "Other.", labels=("pear",)))
    with pytest.raises(UserError, match="'D1' cannot name a file"):
        project.export(tmp_path / "corpus", "annif-folder")
    assert not (tmp_path / "corpus").exists()


@pytest.mark.skipif(not os.environ.get("LMTC_ANNIF"), reason="LMTC_ANNIF does not name an annif")
def test_a_real_annif_trains_on_every_form(tmp_path):
    def annif(*words, text=""):
        command = [os.environ["LMTC_ANNIF"], *words]
        ran = subprocess.run(command, cwd=tmp_path, input=text, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stderr
        assert "warning" not in (ran.stdout + ran.stderr).lower()  # As for a record that it skips.
        return ran.stdout

    project = legal_project(tmp_path / "p")
    known = next(project.documents(Filter(done=True)))
    settings = "language=en\nbackend=tfidf\nanalyzer=snowball(english)\nvocab=legal\n"
    (tmp_path / "projects.cfg").write_text("".join(f"[{f}]\n{settings}" for f in ANNIF_FILES))
    project.exports.vocabulary(tmp_path / "vocabulary.csv")
    annif("load-vocab", "legal", "vocabulary.csv")
    for format, name in ANNIF_FILES.items():
        project.export(tmp_path / name, format)
        annif("train", format, name)
        uri, label, *_ = annif("suggest", format, "--limit", "1", text=known.text).split("\t")
        assert (concept := from_uri(uri.strip("<>"))) in known.labels
        assert label == project.taxonomy[concept].label
