import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from lmtc_assist.errors import StorageError
from lmtc_assist.project import Document, Project, UserError
from lmtc_assist.store.schema import MIGRATIONS, migrations
from tests.samples import ORCHARD, make_project


@pytest.fixture
def project(tmp_path):
    return make_project(tmp_path / "p", documents=ORCHARD)


def test_a_new_project_is_in_wal_with_every_migration(project):
    with project.data.store.read() as db:
        assert db.journal_mode == "wal"
        assert tuple(step.name for step in migrations.applied(db)) == MIGRATIONS


@pytest.mark.parametrize("statement", ["DELETE FROM events", "UPDATE events SET kind = 'x'"])
def test_the_log_is_append_only(project, statement):
    with (
        pytest.raises(sqlite3.IntegrityError, match="append-only"),
        project.data.store.write() as db,
    ):
        db.execute(statement)


def test_a_project_from_a_newer_version_is_refused_untouched(project):
    with project.data.store.write() as db:
        db["_sqlite_migrations"].insert({"migration_set": "lmtc-assist", "name": "m999_future"})
    project.close()
    before = (project.folder / "project.db").read_bytes()
    with pytest.raises(UserError, match="newer version"):
        Project(project.folder)
    assert (project.folder / "project.db").read_bytes() == before


def test_a_file_that_is_no_database_is_named(tmp_path):
    (tmp_path / "project.db").write_text("notes " * 100)
    with pytest.raises(UserError, match="cannot be opened as a project"):
        Project(tmp_path)


def test_a_full_disk_is_a_clear_error_and_the_write_is_undone(project):
    with pytest.raises(StorageError, match="disk is full"), project.data.store.write() as db:  # noqa: PT012
        db.execute("PRAGMA max_page_count = 1")
        db.execute("INSERT INTO settings VALUES ('big', zeroblob(1000000))")
    assert project.data.setting("big") is None
    assert project.count() == 3


def test_eight_writers_and_an_import_lose_nothing(project):
    def review(curator):
        with Project(project.folder) as own:
            for _ in range(15):
                own.review.decide("d1", "accept", curator, concept="pear")

    with ThreadPoolExecutor(9) as pool:
        work = [pool.submit(project.add, *(Document(f"n{n}", f"text {n}") for n in range(600)))]
        work += [pool.submit(review, f"curator {n}") for n in range(8)]
    for each in work:
        each.result()
    assert len(project.review.history("d1")) == 1 + 8 * 15
    assert project.count() == 603
