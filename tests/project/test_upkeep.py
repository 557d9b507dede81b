import sqlite3
import threading
import zipfile
from contextlib import closing

import pytest
from click.testing import CliRunner

from lmtc_assist.cli import main
from lmtc_assist.project import Project, UserError, upkeep
from tests.jobs.trained import IDLE, trained_project
from tests.samples import LEGAL_DOCUMENTS, ORCHARD, make_project


def run(*words):
    return CliRunner().invoke(main, [str(word) for word in words])


def tamper(project, statement):
    with closing(sqlite3.connect(project.folder / "project.db")) as db, db:
        db.execute(statement)


@pytest.fixture
def project(tmp_path):
    with make_project(tmp_path / "orchard", documents=ORCHARD) as made:
        yield made


def test_a_backup_of_a_project_in_use_restores_whole(tmp_path, tmp_path_factory):
    project = trained_project(tmp_path_factory, tmp_path / "live")
    project.training.start("tiny", launch=IDLE)
    document, concept = project.review.queue()[0], project.taxonomy.offered[0]
    before = project.review.decide(document, "accept", "ana", concept=concept)
    stop = threading.Event()

    def review():
        while not stop.wait(0.001):
            project.review.decide(document, "skip", "ben")

    (curator := threading.Thread(target=review)).start()
    try:
        upkeep.backup(project, tmp_path / "copy.zip")
    finally:
        stop.set()
        curator.join()

    with upkeep.restore(tmp_path / "copy.zip", tmp_path / "new" / "restored") as restored:
        events = list(restored.review.events())
        assert before.id in {event.id for event in events}
        assert events == list(project.review.events())[: len(events)]
        assert list(restored.documents()) == list(project.documents())
        assert restored.status() == project.status()
        assert not restored.training.unfinished()
        assert upkeep.check(restored) == []
        assert next(restored.suggest(LEGAL_DOCUMENTS)) == next(project.suggest(LEGAL_DOCUMENTS))


def test_neither_a_backup_nor_a_restore_replaces_anything(project, tmp_path):
    assert run("backup", project.folder, tmp_path / "b.zip").exit_code == 0
    assert "never replaces" in run("backup", project.folder, tmp_path / "b.zip").output
    assert "is not empty" in run("restore", tmp_path / "b.zip", project.folder).output
    assert "with 3 documents" in run("restore", tmp_path / "b.zip", tmp_path / "again").output


@pytest.mark.parametrize("fault", ["cut", "foreign", "escaping", "no database", "newer"])
def test_a_bad_backup_is_refused_and_leaves_nothing(project, tmp_path, fault):
    file, cause = tmp_path / "b.zip", "not a backup"
    upkeep.backup(project, file)
    if fault == "cut":
        file.write_bytes(file.read_bytes()[:-200])
    elif fault == "newer":
        tamper(
            project,
            "INSERT INTO _sqlite_migrations (migration_set, name) VALUES ('lmtc-assist', 'm999')",
        )
        project.close()
        with zipfile.ZipFile(file, "w") as packed:
            packed.write(project.folder / "project.db", "project.db")
        cause = "b.zip was written by a newer version"
    else:
        names = {"foreign": "a.txt", "escaping": "models/../../x", "no database": "project.db"}
        with zipfile.ZipFile(file, "a" if fault == "escaping" else "w") as packed:
            packed.writestr(names[fault], "Some text. " * 200)
        cause = "cannot be opened" if fault == "no database" else cause
    with pytest.raises(UserError, match=cause):
        upkeep.restore(file, tmp_path / "out" / "restored")
    assert not any((tmp_path / "out").iterdir())


def test_check_names_the_documents_that_are_unsound(project):
    assert run("check", project.folder).output == "No fault was found.\n"
    tamper(project, "UPDATE texts SET text = 'Other words.' WHERE key = 1")
    tamper(project, "UPDATE documents SET accepted = '[]' WHERE id = 'd2'")
    result = run("check", project.folder)
    assert result.exit_code == 1
    assert "changed their text, such as d1." in result.output
    assert "differ from their decisions, such as d2." in result.output


def test_check_finds_a_damaged_page_and_a_damaged_model(tmp_path, tmp_path_factory):
    with trained_project(tmp_path_factory, tmp_path / "p") as project:
        (project.folder / "models" / "v1" / "tamlec" / "weights.safetensors").write_bytes(b"0")
        (fault,) = upkeep.check(project)
        assert "v1 could not be loaded" in fault
        with project.data.store.read() as db:
            (page,) = db.execute(
                "SELECT rootpage FROM sqlite_schema WHERE name = 'labels'"
            ).fetchone()
    with (project.folder / "project.db").open("r+b") as file:
        file.seek(4096 * (page - 1))
        file.write(b"\xff" * 4096)
    with Project(project.folder) as damaged:
        assert "The database is damaged" in upkeep.check(damaged)[0]
