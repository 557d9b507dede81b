import io
import json
import shutil

import pytest

from lmtc_assist.project import Document, Filter, Project
from tests.samples import FOOD, ORCHARD, make_project, write_jsonl


@pytest.fixture
def project(tmp_path):
    return make_project(tmp_path / "p", documents=ORCHARD)


def test_a_bad_file_is_named_with_its_line_and_the_others_go_in(project, tmp_path):
    (folder := tmp_path / "in").mkdir()
    (folder / "bad.jsonl").write_text('{"id": "fine", "text": "a pear"}\n{"id": oops}\n')
    (folder / "good.txt").write_text("An apple.")
    absent, bad, good = project.add(tmp_path / "absent.txt", folder)
    assert "absent.txt" in absent.error
    assert bad.error.startswith("bad.jsonl, line 2: ")
    assert good.added == 1
    assert [d.id for d in project.documents()] == ["d1", "d2", "d3", "good"]
    assert list(project.imports.reports(3).values()) == [good, bad, absent]


def test_unknown_labels_are_reported_and_kept(project):
    (report,) = project.add(Document("n", "text", labels=("APPLE", "quince"), metadata={"a": 1}))
    assert report.warnings == ["Labels that the taxonomy lacks, kept as metadata (1): quince"]
    assert project.document("n").labels == ("apple",)
    assert project.document("n").metadata == {"a": 1, "unknown_labels": ["quince"]}


def test_an_ambiguous_label_refuses_the_file(tmp_path):
    twins = [{"id": i, "label": "bank", "parents": []} for i in ("river", "money")]
    project = make_project(tmp_path / "p", twins)
    records = [{"id": "1", "text": "a"}, {"id": "2", "text": "b", "labels": ["bank"]}]
    (report,) = project.add(write_jsonl(tmp_path / "d.jsonl", records))
    assert "line 2: 'bank' could mean river (bank); money (bank)" in report.error
    assert project.count() == 0


def test_importing_twice_adds_nothing(project):
    before = project.revision()
    (report,) = project.add(*ORCHARD)
    assert (report.added, report.unchanged, report.warnings) == (0, 3, [])
    assert project.revision() == before


def test_the_same_text_under_another_id_is_reported(project):
    (report,) = project.add(Document("copy", ORCHARD[0].text))
    assert (report.added, report.findings["twin"].examples) == (1, ["copy"])


@pytest.mark.parametrize("partial", [False, True])
def test_a_table_of_labels_attaches_to_documents(project, tmp_path, partial):
    project.add(Document("open", "some text"))
    (tmp_path / "labels.csv").write_text("id,labels\nopen,apple\nopen,pear\nnowhere,pear\n")
    (report,) = project.add(tmp_path / "labels.csv", partial=partial)
    assert project.document("open").accepted == ("apple", "pear")
    assert project.document("open").done != partial
    assert report.findings["missing"].examples == ["nowhere"]


def test_labels_for_a_document_that_a_curator_finished_are_reported_not_applied(project):
    project.review.decide("d2", "done", "ana")
    (report,) = project.add(Document("d2", "", labels=("apple",)))
    assert project.document("d2").labels == ("pear",)
    assert report.findings["curated"].count == 1


@pytest.mark.parametrize("replace", [False, True])
def test_a_new_text_waits_for_an_answer(project, replace):
    project.review.decide("d2", "reject", "ana", concept="apple")
    project.add(Document("d2", "Perry is made from it."))
    assert project.document("d2").text == ORCHARD[1].text
    project.imports.settle(project.imports.conflicts(), replace)
    after = project.document("d2")
    assert (after.accepted, after.rejected, after.done) == (("pear",), ("apple",), not replace)
    assert project.count(Filter(search="perry")) == replace
    assert project.count(Filter(search="cellar")) == (not replace)
    assert project.imports.conflicts() == []


@pytest.mark.parametrize(("stage", "expected"), [("Reading", 0), ("Storing", 450)])
def test_an_import_cut_short_ends_as_nothing_or_everything(project, stage, expected):
    def die(now, done, _total):
        if now.startswith(stage) and done == 200:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        project.add(*(Document(f"n{n}", f"text {n}") for n in range(450)), progress=die)
    assert Project(project.folder).count() == 3 + expected
    assert [path.name for path in (project.folder / "imports").iterdir()] in ([], ["lock"])


@pytest.mark.parametrize("format", ["jsonl", "csv", "xlsx"])
def test_export_then_import_is_lossless(project, tmp_path, format):
    project.add(Document("=1+1", "@open", "-title", known=("pear",), metadata={"ward": "+3"}))
    project.add(Document("empty", "Nothing applies.", labels=()))
    project.review.decide("d1", "reject", "ana", concept="cider")
    with (tmp_path / f"out.{format}").open("wb") as stream:
        assert project.export(stream, format, Filter()) == 5
    copy = make_project(tmp_path / "copy", FOOD, [tmp_path / f"out.{format}"])
    assert list(copy.documents()) == list(project.documents())


def test_a_copied_folder_is_the_project_and_exports_done_documents(project, tmp_path):
    project.add(Document("open", "not yet"))
    Project(shutil.copytree(project.folder, tmp_path / "moved")).export(stream := io.BytesIO())
    assert [json.loads(line)["id"] for line in stream.getvalue().splitlines()] == ["d1", "d2", "d3"]
