import io
import json
import shutil

import openpyxl
import pytest

from lmtc_assist.documents import fingerprint
from lmtc_assist.project import Columns, Document, Filter, Project, UserError
from tests.samples import ORCHARD, make_project, write_jsonl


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


@pytest.fixture
def numbered(tmp_path):
    codes = ["001", "001.0", "038.9", "0406", "250", "250.00", "77"]
    return make_project(
        tmp_path / "n", [{"id": c, "label": f"é {c}", "parents": []} for c in codes]
    )


def test_codes_that_became_numbers_are_restored_or_named(numbered, tmp_path):
    (tmp_path / "t.csv").write_text("id,text,labels\na,x,38.9;406;77.0;250\nb,y,1\n")
    (report,) = numbered.add(tmp_path / "t.csv")
    assert numbered.document("a").labels == ("038.9", "0406", "77", "250")
    assert numbered.document("b").metadata == {"unknown_labels": ["1"]}
    assert report.findings["renumbered"].count == 3
    assert "into numbers, beyond recall (1): 1 (001 or 001.0)" in report.warnings[1]
    assert not numbered.document("b").done


@pytest.mark.parametrize(("number", "labels"), [(77, ("77",)), (250, None)])
def test_a_whole_number_in_excel_must_have_one_meaning(numbered, tmp_path, number, labels):
    book = openpyxl.Workbook()
    for row in (["id", "text", "labels"], [1, "x", number]):
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    (report,) = numbered.add(tmp_path / "t.xlsx")
    assert numbered.document("1").labels == labels
    assert ("250 (250 or 250.00)" in "".join(report.warnings)) == (labels is None)


def test_accents_match_however_they_were_stored(numbered, tmp_path):
    (tmp_path / "e\u0301.txt").write_text("A note.")
    numbered.add(tmp_path / "e\u0301.txt", Document("\u00e9", "", labels=("e\u0301 77",)))
    assert numbered.document("\u00e9").labels == ("77",)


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


def test_a_copied_folder_is_the_project_and_exports_done_documents(project, tmp_path):
    project.add(Document("open", "not yet"))
    Project(shutil.copytree(project.folder, tmp_path / "moved")).export(stream := io.BytesIO())
    assert [json.loads(line)["id"] for line in stream.getvalue().splitlines()] == ["d1", "d2", "d3"]


@pytest.mark.parametrize("packed", [False, True])
def test_labels_find_texts_that_sort_after_them(project, tmp_path, packed):
    (folder := tmp_path / "in").mkdir()
    (folder / "labels.csv").write_text("id,labels\nnote,pear\n")
    (folder / "note.txt").write_text("A note.")
    project.add(shutil.make_archive(folder, "zip", folder) if packed else folder)
    assert project.document("note").labels == ("pear",)


def test_each_file_may_have_its_own_columns(project, tmp_path):
    (labels := tmp_path / "a.csv").write_text("ref,what\nr,pear\n")
    (texts := tmp_path / "b.csv").write_text("no,story\nr,A story.\n")
    mapped = {labels: Columns("ref", labels="what"), texts: Columns("no", "story")}
    project.add(labels, texts, columns_by_file=mapped)
    assert project.document("r") == Document("r", "A story.", labels=("pear",))


def test_a_principal_diagnosis_listed_apart_leads_the_labels(project, tmp_path):
    (tmp_path / "t.csv").write_text("id,text,Principal,codes\nr,A story.,PEAR,apple\n")
    project.add(tmp_path / "t.csv")
    assert (project.document("r").labels, project.document("r").principal) == (
        ("pear", "apple"),
        "pear",
    )


def test_correcting_one_column_keeps_the_other_guesses(project, tmp_path):
    (tmp_path / "t.csv").write_text("id,story,labels\nr,A story.,pear\n")
    project.add(tmp_path / "t.csv", columns={"text": "story"})
    assert project.document("r") == Document("r", "A story.", labels=("pear",))


def test_one_id_for_two_texts_refuses_the_file(project, tmp_path):
    records = [{"id": "a", "text": text} for text in ("one", "two")]
    (report,) = project.add(write_jsonl(tmp_path / "d.jsonl", records))
    assert report.error == "d.jsonl, line 2: the id 'a' was used before, for another text"


def test_a_table_of_unknown_names_empties_no_document(project):
    project.add(Document("d1", "", labels=("nope",)))
    assert project.document("d1").labels == ("apple", "ladder")


def test_a_replaced_text_is_finished_by_a_file_but_not_by_a_stale_page(project):
    project.add(new := Document("d1", "New.", labels=("pear",)))
    project.imports.settle(["d1"], replace_text=True)
    with pytest.raises(UserError, match="replaced meanwhile"):
        project.review.decide("d1", "done", "ana", fingerprint=fingerprint(ORCHARD[0].text))
    assert not project.document("d1").done
    project.add(new)
    project.imports.settle(["d1"], replace_text=True)
    assert project.document("d1") == new
