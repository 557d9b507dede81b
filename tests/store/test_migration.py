import sqlite3
from contextlib import closing

from sqlite_utils import Database

from lmtc_assist.project import Document, Project
from lmtc_assist.store.schema import migrations
from tests.samples import ORCHARD, make_project

TABLES = ("settings", "releases", "concepts", "batches", "documents", "texts", "labels", "events")


def copy_into_older_schema(project, folder):
    folder.mkdir()
    with closing(sqlite3.connect(folder / "project.db", isolation_level=None)) as conn:
        migrations.apply(db := Database(conn), stop_before="m003_teams")
        conn.execute("ATTACH ? AS new", [str(project.folder / "project.db")])
        for table in TABLES:
            columns = ", ".join(f'"{name}"' for name in db[table].columns_dict)
            conn.execute(f"INSERT INTO main.{table} SELECT {columns} FROM new.{table}")
        assert "hold" not in db["documents"].columns_dict
    return folder


def test_a_project_from_before_teams_is_backed_up_and_carries_on(tmp_path):
    before = make_project(tmp_path / "new", documents=[*ORCHARD, Document("a", "An open one")])
    before.review.decide("d1", "reopen", "ana")
    before.review.decide("d1", "add", "ana", concept="pear", instead_of="apple")
    before.review.decide("d1", "skip", "ana")
    with Project(copy_into_older_schema(before, tmp_path / "old")) as project:
        assert (project.folder / "project-after-m002_training.db").exists()
        assert list(project.documents()) == list(before.documents())
        assert [project.review.next(curator) for curator in ("bo", "ana")] == ["a", "d1"]
        project.review.decide("d1", "done", "ana")
        assert project.document("d1").labels == ("pear", "ladder")
        assert project.team.delete(["d2"], "lead") == 1
        assert project.data.store.backups() == []
