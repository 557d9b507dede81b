"""An import keeps every label, or says which it did not."""

import csv
import io

import openpyxl
import pytest
from click.testing import CliRunner

from lmtc_assist.cli import main
from lmtc_assist.project import Columns, Document
from tests.samples import FOOD, ORCHARD, make_project, write_jsonl

CONCEPTS = [
    *FOOD,
    {"id": "group", "label": "Pear", "assignable": False},
    {"id": "quince", "label": "old quince", "retired": True, "replaced_by": ["pear"]},
    {"id": "ladder0", "label": "orchard ladder", "retired": True},
    {"id": "shelf", "label": "cider press", "assignable": False},
    {"id": "river", "label": "bank"},
    {"id": "money", "label": "bank"},
]
FOUR = ("apple", "pear", "cider", "ladder")


@pytest.fixture
def project(tmp_path):
    four = Document("four", "All of them.", labels=FOUR, rejected=("fruit",))
    with make_project(tmp_path / "p", CONCEPTS, [*ORCHARD, four]) as made:
        yield made


@pytest.fixture
def table(tmp_path):
    def write(text):
        (path := tmp_path / "t.csv").write_text(text)
        return path

    return write


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def test_a_current_assignable_concept_wins_within_a_kind_of_name(project, table):
    (report,) = project.add(table("id,text,labels\na,x,Cider press; Orchard Ladder\n"))
    assert (report.error, report.warnings) == (None, [])
    assert project.document("a").labels == ("cider", "ladder")


def test_unresolved_labels_are_kept_and_finish_no_document(project, table):
    rows = "id,text,labels\na,one,nope\nb,two,bank\nc,three,quince\nd,four,bank;pear\nd,,=odd\n"
    (report,) = project.add(table(rows))
    found = [project.document(name) for name in "abcd"]
    assert [d.labels for d in found] == [None, None, None, ("pear",)]
    kept = [d.metadata["unknown_labels"] for d in found]
    assert kept == [["nope"], ["bank"], ["quince"], ["bank", "=odd"]]
    assert {kind: found.examples for kind, found in report.findings.items()} == {
        "unknown": ["nope (line 2)", "=odd (line 6)"],
        "ambiguous": ["bank (line 3)"],
        "retired": ["quince (line 4)"],
        "unlabelled": ["a", "b", "c"],
    }


def test_every_unresolved_label_is_listed_with_its_row(project, table, tmp_path):
    project.add(Document("earlier", "x", known=("before",)))
    rows = "".join(f"n{n},text {n},=odd{n}\n" for n in range(10))
    added = run("add", project.folder, table(f"id,text,labels\n{rows}y,y,bank\nz,z,quince\n"))
    assert f"unresolved {project.folder} labels-3.csv --from-batch 3" in added.stderr
    listed = run("unresolved", project.folder, "--from-batch", 3)
    _, *rows = csv.reader(io.StringIO(listed.stdout_bytes.decode("utf-8-sig")))
    assert [(row[1], row[4]) for row in rows[:10]] == [(f"{n + 2}", f"'=odd{n}") for n in range(10)]
    assert rows[10:] == [
        ["t.csv", "12", "y", "labels", "bank", "ambiguous", "river (bank); money (bank)"],
        ["t.csv", "13", "z", "labels", "quince", "retired", "pear (pear)"],
    ]
    assert "listed: 13." in run("unresolved", project.folder, tmp_path / "all.xlsx").stderr
    assert openpyxl.load_workbook(tmp_path / "all.xlsx").active["E3"].data_type == "s"


def test_the_list_of_unresolved_labels_has_the_guards_of_an_export(project, table, tmp_path):
    project.add(source := table("id,text,labels\na,x,odd\n"))
    for own in ("models/v3/x.csv", "imports/x.csv"):
        (path := project.folder / own).parent.mkdir(parents=True, exist_ok=True)
        assert "among the own files" in run("unresolved", project.folder, path, "--yes").stderr
        assert not path.exists()
    assert "were imported from" in run("unresolved", project.folder, source).stderr
    assert "Use .csv, .xlsx" in run("unresolved", project.folder, tmp_path / "x.jsonl").stderr
    listed = tmp_path / "x.csv"
    for _ in range(2):
        assert run("unresolved", project.folder, listed).exit_code == 0
    assert listed.stat().st_mode & 0o077 == 0
    listed.write_bytes(listed.read_bytes() + b"My correction")
    assert "add --yes" in run("unresolved", project.folder, listed).stderr


def test_suggesting_warns_of_an_ambiguous_label_and_goes_on(project):
    warned = []
    ((document, _),) = project.suggest(Document("q", "x", known=("bank",)), warn=warned.append)
    assert document.known == ()
    assert warned == ["q: 'bank' could mean river (bank); money (bank), so it was ignored."]


def test_labels_are_removed_only_after_a_preview_and_a_yes(project, table):
    path = table("id,labels\nfour,pear;river\nd2,pear;apple\n")
    asked = run("add", project.folder, path).stderr
    assert "1 updated, 1 waiting for an answer" in asked
    assert (
        "four: would lose apple (apple); cider (cider press); ladder (orchard ladder), "
        "and gain river (bank)"
    ) in asked
    assert project.document("four").labels == FOUR
    assert project.document("d2").labels == ("pear", "apple")
    assert "old labels were kept: 1." in run("add", project.folder, path, "--keep").stderr
    assert (project.document("four").labels, project.imports.conflicts()) == (FOUR, [])
    assert "labels were replaced: 1." in run("add", project.folder, path, "--replace").stderr
    after = project.document("four")
    assert (after.labels, after.rejected) == (("pear", "river"), ("fruit",))


@pytest.mark.parametrize("record", [{"labels": ()}, {"rejected": ("pear",)}])
def test_any_way_of_removing_a_label_waits_until_a_later_file_restates_it(project, record):
    project.add(Document("four", "", **record))
    assert (project.document("four").labels, project.imports.conflicts()) == (FOUR, ["four"])
    (report,) = project.add(Document("four", "", labels=FOUR))
    assert (project.imports.conflicts(), report.findings["superseded"].examples) == ([], ["four"])


def test_an_answer_covers_only_what_was_shown(project):
    project.add(Document("four", "A new text."), Document("d1", "", labels=("apple",)))
    shown = project.imports.last_batch()
    project.add(Document("four", "", labels=("pear",)), Document("d1", "", labels=()))
    told = project.imports.settle(["four", "d1"], True, last_batch=shown)
    assert told == "Texts replaced and reopened: 1. Documents whose labels were replaced: 1."
    assert project.document("d1").labels == ("apple",)
    assert project.document("four").known == FOUR
    assert project.imports.conflicts(part="labels") == ["four", "d1"]


def test_known_labels_beside_a_complete_set_are_kept(project, table):
    path = table("id,text,a,b,status\nx,one,pear,apple,\ny,two,nope,apple,\nz,three,,apple,done\n")
    project.add(path, columns=Columns("id", "text", labels="a", known="b"))
    assert project.document("x").labels == ("pear", "apple")
    assert (project.document("y").labels, project.document("y").known) == (None, ("apple",))
    assert project.document("z").labels == ("apple",)


@pytest.mark.parametrize("column", ["labels", "known"])
def test_a_corrected_label_leaves_the_metadata(project, table, column):
    project.add(table(f"id,text,{column},principal\na,x,pear;aple;ladr,sider\n"))
    project.add(table(f"id,text,{column},principal\na,x,pear;apple;ladr,cider\n"))
    assert project.document("a").metadata == {"unknown_labels": ["ladr"]}
    project.add(table(f"id,{column}\na,cider;pear;apple;ladder\n"))
    assert (project.document("a").metadata, len(project.document("a").accepted)) == ({}, 4)


def test_json_keys_mean_what_headings_mean(project, tmp_path):
    records = [
        {"id": "a", "text": "one", "codes": ["pear"], "headline": "Pears"},
        {"id": "b", "text": "two", "dx1": "apple", "dx2": "pear"},
        {"id": "c", "text": "three", "tags": [{"colour": "red"}]},
    ]
    project.add(write_jsonl(tmp_path / "d.jsonl", records))
    assert project.document("a") == Document("a", "one", "Pears", ("pear",))
    assert project.document("b").labels == ("apple", "pear")
    assert project.document("c") == Document("c", "three", metadata={"tags": [{"colour": "red"}]})


def test_a_grouping_node_is_reported_in_a_complete_set_and_may_be_known(project, table):
    (report,) = project.add(table("id,text,labels,known\na,x,Tools,\nb,y,food;pear,\nc,z,,food\n"))
    a, b, c = map(project.document, "abc")
    assert (a.done, a.metadata) == (False, {"unknown_labels": ["Tools"]})
    assert (b.labels, c.known) == (("pear",), ("food",))
    assert report.findings["grouping"].examples == ["Tools (line 2)", "food (line 3)"]
    listed = run("unresolved", project.folder).stdout
    assert '"Tools","grouping","cider (cider press); ladder (orchard ladder)"' in listed
    project.add(Document("d", "w", labels=("food",)), partial=True)
    assert project.document("d").known == ("food",)
