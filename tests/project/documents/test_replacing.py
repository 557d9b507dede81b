"""What an import would overwrite waits for a yes, and nothing that waits is lost."""

import pytest
from click.testing import CliRunner

from lmtc_assist.cli import main
from lmtc_assist.project import Document
from tests.samples import ORCHARD, make_project


@pytest.fixture
def project(tmp_path):
    with make_project(tmp_path / "p", documents=ORCHARD) as made:
        yield made


@pytest.fixture
def add(project, tmp_path):
    """Import tables by the command, and return what it said."""

    def run(*options, **tables):
        for name, rows in tables.items():
            (tmp_path / f"{name}.csv").write_text(rows)
        files = [str(tmp_path / f"{name}.csv") for name in tables]
        result = CliRunner().invoke(main, ["add", str(project.folder), *files, *options])
        assert result.exit_code == 0, result.output
        return result.stderr

    return run


def waiting_texts(project):
    return [c.new.text for c in project.imports.changes(project.imports.conflicts(), "text")]


def test_every_text_for_one_id_waits(project, add):
    months = {m: f"id,text\n1,{m} one\n2,{m} two\n" for m in ("jan", "feb", "mar")}
    told = add(**months)
    assert "New texts that wait: 4." in told
    assert "1: 7 characters in place of 7 (from feb.csv)" in told
    assert waiting_texts(project) == ["feb one", "mar one", "feb two", "mar two"]
    told = add("--replace", **months)
    assert "reopened: 2. New texts dropped for a later one with the same id: 2." in told
    assert (project.document("1").text, waiting_texts(project)) == ("mar one", [])


def test_an_answer_for_one_import_leaves_the_others_waiting(project, add):
    for text in ("First.", "Second.", "Second."):
        report = project.imports.add_text(text, name="d1")
    assert report.findings["several"].examples == ["d1"]
    add("--replace", third="id,text\nd1,Third.\n")
    assert (project.document("d1").text, waiting_texts(project)) == (
        "Third.",
        ["First.", "Second."],
    )


@pytest.mark.parametrize("column", ["known", "labels"])
def test_an_imported_hold_is_no_curators_work(project, add, column):
    add(first=f"id,text,{column},hold_comment\nh,Unclear.,apple;pear,Ask Li\n")
    assert "curator" not in add("--replace", corrected="id,labels\nh,cider\n")
    assert project.document("h").labels == ("cider",)
    assert project.document("h").metadata == {"hold_comment": "Ask Li"}


def test_the_comment_of_a_finished_record_is_kept_and_exported(project, add, tmp_path):
    rows = "id,text,labels,hold_comment\nh,Unclear.,pear,Ask Li\nd2,,pear,Ask Bo\n"
    assert "Hold comments kept as metadata" in add(t=rows)
    assert "2 already there." in add(t=rows)
    project.export(out := tmp_path / "out.csv")
    with make_project(tmp_path / "copy", documents=[out]) as copy:
        kept = [copy.document(name).metadata for name in ("h", "d2")]
    assert kept == [{"hold_comment": "Ask Li"}, {"hold_comment": "Ask Bo"}]


def test_a_comment_holds_a_stored_document_and_replaces_another_after_a_yes(project, add):
    project.add(Document("h", "Unclear."))
    first, second = (f"id,text,hold_comment\nh,Unclear.,Ask {name}\n" for name in ("Li", "Bo"))
    assert "1 updated" in add(t=first)
    assert 'change hold_comment from "Ask Li" to "Ask Bo"' in add(t=second)
    assert project.document("h").hold == "Ask Li"
    add("--replace", t=second)
    assert project.document("h").hold == "Ask Bo"
    project.review.decide("h", "resume", "ana")
    assert "1 already there" in add(t=second)
    project.review.decide("h", "hold", "ana", comment="Mine")
    (report,) = project.add(Document("h", "", hold="Ask Jo"))
    after = project.document("h")
    assert (after.hold, after.metadata) == ("Mine", {"hold_comment": "Ask Jo"})
    assert report.findings["comment"].examples == ["h"]


def test_a_new_text_brings_its_labels_and_says_so(project, add):
    add(old="id,text,labels,ward\nn,Old.,pear;odd,3\n")
    new = "id,title,text,labels,ward\nn,Title,Newer.,apple,7\n"
    assert (
        "n: 6 characters in place of 4; a title of 5 characters in place of 0; would lose pear "
        '(pear), and gain apple (apple), and change ward from "3" to "7", '
        'and change unknown_labels from ["odd"] to nothing'
    ) in add("--replace", new=new)
    expected = Document("n", "Newer.", "Title", known=("apple",), metadata={"ward": "7"})
    assert project.document("n") == expected


@pytest.mark.parametrize("column", ["known", "labels"])
def test_labels_that_stay_under_a_new_text_are_named(project, add, column):
    if column == "labels":
        project.review.decide("d2", "done", "ana")
    told = add("--replace", new=f"id,text,{column}\nd2,Newer.,apple\n")
    assert "would gain apple (apple), and keep pear (pear)" in told
    assert project.document("d2").known == ("pear", "apple")


@pytest.mark.parametrize(("answer", "ward"), [("--keep", "3"), ("--replace", "7")])
def test_a_changed_value_waits_and_a_new_key_does_not(project, add, answer, ward):
    add(old="id,text,labels,ward,bed\nn,Text.,pear;apple,3,1\n")
    new = "id,labels,ward,bed,site\nn,pear,7,,east\n"
    assert 'n: would change ward from "3" to "7" (from' in add(new=new)
    assert project.document("n").metadata == {"ward": "3", "bed": "1", "site": "east"}
    add(answer, new=new)
    assert project.document("n").metadata == {"ward": ward, "bed": "1", "site": "east"}
    assert project.imports.conflicts() == []


def test_the_command_quotes_no_long_value(project, add):
    rows = "id,labels,summary\nd2,pear,{}\n"
    add(t=rows.format("secret " * 9))
    assert "secret" not in add(t=rows.format("secret " * 10))


def test_another_principal_waits(project, add):
    add(old="id,labels,principal\nd1,apple;ladder,apple\n")
    told = add(new="id,labels,principal\nd1,apple;ladder,ladder\n")
    assert 'change principal from "apple" to "ladder"' in told
    assert project.document("d1").principal == "apple"


def test_records_of_one_file_with_one_id_keep_every_value(project):
    project.add(*(Document("n", "Text.", metadata={"ward": ward}) for ward in (3, 7, 3)))
    assert project.document("n").metadata == {"ward": [3, 7]}
