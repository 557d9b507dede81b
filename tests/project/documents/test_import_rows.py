"""An import keeps every row and file, or says which it did not."""

import shutil

import openpyxl
import pytest

from lmtc_assist.documents import fingerprint
from lmtc_assist.project import Columns, Document, Filter, upkeep
from tests.samples import make_project, write_jsonl

NO_ABSTRACT = "No abstract available."


@pytest.fixture
def project(tmp_path):
    with make_project(tmp_path / "p") as made:
        yield made


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_text(text)
        return path

    return write


def texts(project):
    return {document.id: document.text for document in project.documents()}


def test_a_sheet_with_other_headings_is_named_and_can_be_mapped(project, tmp_path):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, *rows in (
        ("May", ["Notes for May"], ["id", "text", "labels"], ["a", "one", "pear"]),
        ("June", ["Nr", "Befund"], ["b", "two"]),
        ("Legend", ["code", "title"], ["pear", "A fruit"]),
    ):
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path := tmp_path / "t.xlsx")
    (report,) = project.add(path)
    assert texts(project) == {"a": "one"}
    assert report.findings["sheet"].examples == ["t.xlsx, sheet June", "t.xlsx, sheet Legend"]
    assert report.findings["above"].examples == ["t.xlsx, sheet May, line 1"]
    (report,) = project.add(path, columns={"id": "Nr", "text": "Befund"})
    assert (texts(project), report.unchanged) == ({"a": "one", "b": "two"}, 1)


@pytest.mark.parametrize(
    ("rows", "header"),
    [
        ("r1,pears\nr2,apples,apple\nr3,more,apple\n", None),
        ("a,A ripe pear.,pear\nb,A sour apple.,apple\nc,More.,apple\n", None),
        ("a,pears,pear\nb,apples,apple\nc,more,apple\n", False),
    ],
)
def test_the_first_row_of_a_table_with_no_header_is_a_document(project, write, rows, header):
    path = write("t.csv", rows)
    assert "--text-column" in project.add(path)[0].error
    columns = Columns("column 1", "column 2", labels="column 3", header=header)
    (report,) = project.add(path, columns=columns)
    assert (report.added, report.warnings) == (3, [])


def test_status_principal_and_numbered_columns_can_be_unmapped(project, write):
    path = write("t.csv", "id,text,code 1,code 2,Status,Principal\na,x,pear,apple,open,Ms Li\n")
    project.add(path, columns={"labels": ("code 1",), "status": "", "principal": ""})
    metadata = {"code 2": "apple", "Status": "open", "Principal": "Ms Li"}
    assert project.document("a") == Document("a", "x", labels=("pear",), metadata=metadata)


def test_chosen_columns_reach_into_an_archive(project, write, tmp_path):
    write("in/t.csv", "id,story\na,one\n")
    project.add(
        shutil.make_archive(tmp_path / "z", "zip", tmp_path / "in"), columns={"text": "story"}
    )
    assert texts(project) == {"a": "one"}


def test_rows_of_one_document_keep_their_other_cells(project, write):
    rows = "id,title,text,code,poa\na,,x,pear,Y\na,,x,apple,N\nb,One,y,pear,\nb,Two,y,apple,\n"
    (report,) = project.add(write("t.csv", rows))
    assert project.document("a").metadata == {"poa": ["Y", "N"]}
    assert project.document("b").metadata == {"other_titles": ["Two"]}
    assert report.findings["retitled"].examples == ["b"]


@pytest.mark.parametrize("text", ["", "The text."])
def test_a_corrected_title_waits_and_reopens_nothing(project, text):
    project.add(Document("a", "The text.", labels=("pear",)))
    project.add(Document("a", text, "Paers", ("pear",)))
    (report,) = project.add(Document("a", text, "Pears", ("pear", "apple")))
    assert project.document("a") == Document("a", "The text.", "Paers", ("pear", "apple"))
    assert report.findings["title"].examples == ["a"]
    assert project.imports.settle(project.imports.conflicts(), True) == "Titles replaced: 1."
    assert project.document("a") == Document("a", "The text.", "Pears", ("pear", "apple"))
    assert [project.count(Filter(search=word)) for word in ("paers", "pears")] == [0, 1]


@pytest.mark.parametrize("packed", [False, True])
def test_files_that_differ_in_their_extension_keep_it(project, write, tmp_path, packed):
    for name in ("minutes.txt", "minutes.md", "agenda.txt"):
        folder = write(f"in/{name}", f"The {name}").parent
    project.add(shutil.make_archive(folder, "zip", folder) if packed else folder)
    assert set(texts(project)) == {"minutes.txt", "minutes.md", "agenda"}
    assert project.add(folder / "minutes.md")[0].unchanged == 1


def test_a_later_file_never_takes_the_id_of_another_format(project, write):
    files = write("minutes.txt", "Plain."), write("minutes.md", "Marked.")
    for file in files:
        project.add(file)
    assert texts(project) == {"minutes": "Plain.", "minutes.md": "Marked."}
    assert [report.unchanged for report in project.add(*files)] == [1, 1]
    project.add(write("minutes.md", "Corrected."))
    assert project.imports.conflicts() == ["minutes.md"]


def test_a_title_with_no_text_is_a_document(project, write, tmp_path):
    rows = "id,title,abstract,subjects\na,Growing pear trees,,\nb,Apples,,apple\nc,,,pear\n"
    (report,) = project.add(write("t.csv", rows))
    assert (report.added, report.findings["missing"].examples) == (2, ["c"])
    assert "twin" not in report.findings
    ((_, found),) = project.suggest(project.document("a"))
    assert found[0].id == "pear"
    project.review.decide("a", "done", "ana", fingerprint=fingerprint("Growing pear trees"))
    assert upkeep.check(project) == []
    for form in ("jsonl", "csv"):
        project.export(tmp_path / f"out.{form}")
        with make_project(tmp_path / form, documents=[tmp_path / f"out.{form}"]) as other:
            assert list(other.documents()) == list(project.documents())

    project.add(Document("a", "An abstract."), Document("b", "Another."))
    assert project.document("b") == Document("b", "Another.", "Apples", ("apple",))
    assert project.imports.conflicts() == ["a"]  # A curator has judged it by its title.


def test_records_that_share_a_text_and_not_a_title_stay_apart(project, tmp_path):
    records = [{"title": f"Paper {n}", "text": NO_ABSTRACT} for n in range(60)]
    path = write_jsonl(tmp_path / "d.jsonl", records)
    (report,) = project.add(path)
    assert (report.added, report.warnings) == (60, [])
    assert project.add(path)[0].unchanged == 60
    assert "twin" in project.add(Document("copy", NO_ABSTRACT, "Paper 59"))[0].findings


def test_an_id_that_was_made_from_the_text_alone_is_found_again(project, tmp_path):
    project.add(Document(fingerprint(NO_ABSTRACT)[:12], NO_ABSTRACT, "Paper 1"))
    records = [{"title": f"Paper {n}", "text": NO_ABSTRACT} for n in range(2)]
    (report,) = project.add(write_jsonl(tmp_path / "d.jsonl", records))
    assert (report.added, report.unchanged) == (1, 1)


def test_texts_of_one_name_in_two_folders_are_both_kept(project, write):
    project.add(*(write(f"{year}/minutes.txt", f"In {year}.").parent for year in (2023, 2024)))
    assert texts(project) == {"2023/minutes": "In 2023.", "2024/minutes": "In 2024."}


@pytest.mark.parametrize("packed", [False, True])
def test_a_file_that_is_passed_over_is_named(project, write, packed):
    write("in/a.txt", "Words.")
    folder = write("in/b.epub", "More.").parent
    (report,) = project.add(shutil.make_archive(folder, "zip", folder) if packed else folder)
    assert report.findings["format"].examples == ["in.zip: b.epub" if packed else "b.epub"]


def test_rows_with_one_id_keep_each_hold_comment(project, write):
    project.add(write("t.csv", "id,text,known,hold_comment\na,x,pear,Ask Li\na,x,apple,Ask Bo\n"))
    assert project.document("a").hold == "Ask Li\nAsk Bo"
