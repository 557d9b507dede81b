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
