import gzip
import os
import shutil
import subprocess
import sys

import openpyxl
import pytest
from click.testing import CliRunner

from lmtc_assist.cli import main
from lmtc_assist.project import Document, UserError, upkeep
from tests.samples import ORCHARD, make_project, write_jsonl

COMMANDS = ("export", "export-log", "export-vocabulary", "backup")
FORMS = {
    "a.jsonl": "jsonl",
    "a.jsonl.gz": "jsonl",
    "a.csv.xz": "csv",
    "a.xlsx": "xlsx",
    "b.jsonl": "annif-jsonl",
    "b.csv": "annif-csv",
    "b.tsv": "annif-tsv",
    "b.zip": "annif-folder",
}


def run(*words):
    return CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)


@pytest.fixture
def project(tmp_path):
    with make_project(tmp_path / "p", documents=ORCHARD) as made:
        yield made


def test_nothing_is_written_among_any_projects_own_files(project, tmp_path):
    own, other = project.folder, make_project(tmp_path / "other").folder
    (tmp_path / "link.csv").symlink_to(own / "project.db")
    (tmp_path / "shortcut").symlink_to(other / "models")
    (tmp_path / "elsewhere").mkdir()
    (other / "jobs").symlink_to(tmp_path / "elsewhere")
    places = [own / "project.db", own / "project.db-wal", own / "project-after-m004_totals.db"]
    places += [own / "imports" / "x", other / "project.db", other / "jobs" / "x"]
    places += [tmp_path / "link.csv", tmp_path / "shortcut" / "x", own / "models/../audit.lock"]
    for command in COMMANDS:
        for place in places:
            result = run(command, own, place, *["--yes"] * (command != "backup"))
            assert (result.exit_code, "own files of the project" in result.output) == (1, True)
    upkeep.backup(project, own / "b.zip")  # Beside them is allowed.
    with pytest.raises(UserError, match="own files"):
        upkeep.restore(own / "b.zip", own / "cache" / "restored")
    assert upkeep.check(project) == []
    assert project.export(own / "labels.csv") == 3


@pytest.mark.parametrize(
    ("words", "choices"),
    [
        ("export out.tsv", ".xlsx, .mrc, .xml, .rdf, .ttl, or state the format: jsonl, csv, xlsx"),
        ("export out.txt.gz", ".txt names no format"),
        ("export out.zip", ".zip names no format"),
        ("export out.tsv --format csv", "End the name in .csv, or choose annif-tsv."),
        ("export out.xlsx --format jsonl", "End the name in .jsonl, or choose xlsx."),
        ("export out.csv --format annif-folder", "End the name in .zip"),
        ("export-log out.xls", "Use .jsonl, .csv, .xlsx"),
        ("export-vocabulary out.xlsx", "Use .csv."),
        ("backup out.csv", "End the name in .zip."),
        ("backup out.tar.gz", "compressed already"),
    ],
)
def test_an_extension_that_does_not_fit_is_refused_with_the_choices(
    project, tmp_path, words, choices
):
    command, name, *options = words.split()
    assert choices in run(command, project.folder, tmp_path / name, *options).output
    assert not (tmp_path / name).exists()


def test_a_name_that_promises_nothing_takes_the_stated_format(project, tmp_path):
    project.export(tmp_path / "plain")
    project.export(tmp_path / "out.txt", "csv")
    project.export(tmp_path / "OUT.JSONL.GZ")
    assert gzip.decompress((tmp_path / "OUT.JSONL.GZ").read_bytes()).startswith(b'{"id": "d1"')
    assert (tmp_path / "plain").read_text().startswith('{"id": "d1"')
    assert (tmp_path / "out.txt").read_text("utf-8-sig").startswith('"id"')


def test_only_an_earlier_export_of_the_kind_is_replaced_without_a_yes(project, tmp_path):
    def refusal(name, *options):
        before = (tmp_path / name).read_bytes()
        result = run("export", project.folder, tmp_path / name, *options)
        assert (result.exit_code, (tmp_path / name).read_bytes()) == (1, before)
        assert "add --yes" in result.output
        return result.output

    upkeep.backup(project, tmp_path / "backup.zip")
    refusal("backup.zip", "--format", "annif-folder")
    write_jsonl(tmp_path / "waiting.jsonl", [{"id": "n1", "text": "Not imported yet."}])
    refusal("waiting.jsonl")
    (tmp_path / "corpus.tsv").write_text("Someone else's text.\t<urn:lmtc:pear>\n")
    refusal("corpus.tsv", "--format", "annif-tsv")
    project.exports.log(tmp_path / "log.csv")
    refusal("log.csv")
    project.export(tmp_path / "noted.xlsx")
    book = openpyxl.load_workbook(tmp_path / "noted.xlsx")
    book.active["Z2"], book.properties.lastModifiedBy = "Ask Bo", "Ana"
    book.save(tmp_path / "noted.xlsx")
    refusal("noted.xlsx")
    project.add(source := write_jsonl(tmp_path / "source.jsonl", [{"id": "n2", "text": "Open."}]))
    assert "were imported from" in refusal("source.jsonl")
    with pytest.raises(UserError, match="overwrite=True"):
        project.exports.vocabulary(tmp_path / "log.csv")

    assert run("export", project.folder, source, "--yes").exit_code == 0
    assert project.export(source) == 3  # From now on it is an export.
    make_project(tmp_path / "second", documents=[source])
    assert "were imported from" in run("export", tmp_path / "second", source).output


def test_a_nightly_script_keeps_rewriting_its_own_exports(project, tmp_path):
    def nightly(folder):
        for name, format in FORMS.items():
            assert project.export(folder / name, format) == project.count()
        for name in ("log.jsonl", "log.csv", "log.xlsx"):
            project.exports.log(folder / name)
        project.exports.vocabulary(folder / "vocabulary.csv")

    (folder := tmp_path / "out").mkdir()
    (folder / "a.jsonl").touch()  # As mktemp does.
    nightly(folder)
    # With new times, they are what 0.2.0 would have left.
    older = shutil.copytree(folder, tmp_path / "older", copy_function=shutil.copyfile)
    project.add(Document("d4", "More pears.", labels=("pear",)))
    nightly(folder)
    nightly(older)
    other = make_project(tmp_path / "other", documents=[Document("x", "Pear.", labels=("pear",))])
    assert other.export(folder / "a.jsonl") == 1


@pytest.mark.skipif(os.name != "posix", reason="needs a terminal")
def test_at_a_terminal_the_command_asks(project, tmp_path):
    (notes := tmp_path / "notes.csv").write_text("mine")
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"y\n")
    command = [sys.executable, "-m", "lmtc_assist", "export", project.folder, notes]
    said = subprocess.run(command, stdin=terminal, capture_output=True, text=True, check=True)
    os.close(keyboard)
    os.close(terminal)
    assert "Replace it?" in said.stderr
    assert "Documents exported: 3." in said.stderr
    assert "Scrumpy" in notes.read_text()
