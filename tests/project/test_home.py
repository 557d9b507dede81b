import gc
import shutil
import weakref
from contextlib import contextmanager

import psutil
import pytest

from lmtc_assist.errors import StorageError
from lmtc_assist.project import Document, Home, Project, UserError, upkeep
from lmtc_assist.project.background.supervisor import Supervisor
from lmtc_assist.project.training import plans
from tests.jobs.trained import until
from tests.samples import ORCHARD, legal_project, make_project


@pytest.fixture
def home(tmp_path):
    (folder := tmp_path / "home").mkdir()
    make_project(folder / "p", documents=ORCHARD).close()
    return Home(folder)


def open_names(home):
    files = (file.path for file in psutil.Process().open_files())
    return {f.split("/")[-2] for f in files if f.startswith(str(home.folder)) and f.endswith(".db")}


def curators(project):
    return [event.curator for event in project.review.history("d1")[1:]]


@pytest.mark.parametrize("way", ["swapped", "restored", "the file alone", "relinked"])
def test_no_write_is_confirmed_to_a_project_that_was_replaced(home, tmp_path, way):
    folder = home.folder / "p"
    if way == "relinked":
        folder.symlink_to(folder.rename(tmp_path / "first"))
    old = home.open("p")
    upkeep.backup(old, tmp_path / "b.zip")
    upkeep.restore(tmp_path / "b.zip", new := tmp_path / "new").close()
    old.review.decide("d1", "reopen", "before")
    if way == "swapped":
        folder.rename(tmp_path / "old")
        new.rename(folder)
    elif way == "restored":
        shutil.rmtree(folder)
        upkeep.restore(tmp_path / "b.zip", folder).close()
    elif way == "the file alone":
        (new / "project.db").replace(folder / "project.db")
    else:
        folder.unlink()
        folder.symlink_to(new)

    def refused():
        for use in (
            lambda: old.review.decide("d1", "skip", "lost"),
            lambda: old.add(Document("lost", "Lost.")),
            old.count,
        ):
            with pytest.raises(StorageError, match="moved, deleted or replaced"):
                use()

    if way != "relinked":  # There, the folder that it has open is still in its place.
        refused()
    home.open("p").review.decide("d1", "reopen", "after")
    refused()
    old.close()
    with Project(folder) as found:
        assert (curators(found), upkeep.check(found)) == (["after"], [])
    if way == "swapped":
        assert curators(Project(tmp_path / "old")) == ["before"]


def test_a_write_is_not_confirmed_if_the_folder_or_its_journal_goes_meanwhile(home):
    project = home.open("p")
    with pytest.raises(StorageError, match="moved"), project.data.store.write():
        project.folder.rename(home.folder / "renamed")
    with pytest.raises(UserError, match="no project 'p'"):
        home.open("p")
    assert home.names() == ["renamed"]
    project = home.open("renamed")
    (project.folder / "project.db-wal").unlink()
    with pytest.raises(StorageError, match="moved"):
        project.review.decide("d1", "reopen", "lost")


def test_a_home_closes_what_is_least_used_or_idle_and_never_what_is_in_use(home):
    names = [f"n{number:02}" for number in range(12)]
    for name in names:
        shutil.copytree(home.folder / "p", home.folder / name)
    in_use = home.open("p")
    indexes = weakref.ref(home.open("n00").suggesting.current())
    gc.freeze()  # As the app does.
    try:
        for name in names:
            home.open(name)
        assert open_names(home) == {"p", *names[4:]}
        assert [home.overview(name).documents for name in names] == [3] * 12
        assert open_names(home) == {"p", *names[4:]}
        home.close_idle()
        assert indexes() is None
        home.close_idle(seconds=0)
    finally:
        gc.unfreeze()
    assert open_names(home) == {"p"}
    in_use.add(Document("d4", "Still open."))
    assert home.open("p") is in_use
    assert home.overview("p").documents == 4


@contextmanager
def supervised(home):
    (supervisor := Supervisor(home)).start()
    try:
        yield
    finally:
        supervisor.stop()
        supervisor.join()


def test_jobs_and_schedules_of_closed_projects_run_and_leave_them_closed(
    home, tmp_path, monkeypatch
):
    def ended(name):
        with Project(home.folder / name) as project:
            return [job.state for job in project.training.jobs()] == ["failed"]

    (tmp_path / "launch.toml").write_text('command = ["false", "{job}"]')
    monkeypatch.setenv("LMTC_LAUNCH", str(tmp_path / "launch.toml"))
    with legal_project(home.folder / "queued") as project:
        project.training.start("tiny")
    with legal_project(home.folder / "scheduled") as project:
        project.training.plans.set_schedule(plans.Schedule(1, recipe="tiny"))
    with supervised(home):
        until(lambda: ended("queued") and ended("scheduled"))
    assert open_names(home) == set()
