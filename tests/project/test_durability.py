"""Kills, crowds and a full disk.

A limit on the size of files stands for the full disk. To fill a real one, set LMTC_SMALL_DISK to
a folder on a file system of about 16 MB that holds nothing else.
"""

import gc
import itertools
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import uuid
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from click.testing import CliRunner

from benchmarks import kills, writers
from lmtc_assist.cli import main
from lmtc_assist.errors import StorageError, UserError
from lmtc_assist.jobs import launching
from lmtc_assist.jobs.folder import Outcome
from lmtc_assist.project import Document, Project, upkeep
from tests.jobs.trained import IDLE, add_copy, folder_of, hand_in_copy, trained_project, until
from tests.samples import legal_project, write_jsonl
from tests.store.test_migration import copy_into_older_schema

resource = pytest.importorskip("resource", reason="needs SIGKILL and limits on files")

SMALL_DISK = os.environ.get("LMTC_SMALL_DISK")
FULL = "disk is full"


@pytest.fixture
def disk(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "unraisablehook", sys.unraisablehook)  # A failed command changes it.
    with TemporaryDirectory(dir=SMALL_DISK or tmp_path) as folder:
        yield Path(folder)


@contextmanager
def full(room=0):
    """Leave so many bytes: on the real disk in all, and otherwise to each file."""
    if SMALL_DISK:
        ballast = Path(SMALL_DISK, "ballast")
        with ballast.open("wb", buffering=0) as file:
            with suppress(OSError):
                while True:
                    file.write(bytes(2**16))
            file.truncate(max(0, file.tell() - room))
        try:
            yield
        finally:
            ballast.unlink()
    else:
        before = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)


def run(*words):
    return CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)


def refusals(*words):
    """Run a command with more and more room, and pause after each failure, until it succeeds."""
    for step in itertools.count():
        room = step and int(4096 * (1.2 if SMALL_DISK else 3) ** step)
        assert room < 2**25
        with full(room):
            result = run(*words)
        if result.exit_code == 0:
            assert step
            return
        assert re.search(FULL, result.output), room
        yield result.output


def assert_sound(folder, events):
    with Project(folder) as project:
        assert upkeep.check(project) == []
        assert list(project.review.events())[: len(events)] == events


@pytest.fixture
def closed(disk):
    """A project that nothing has open, and its log."""
    with legal_project(disk / "legal") as project:
        project.review.decide(project.review.queue()[0], "done", "ana")
        return project.folder, list(project.review.events())


def test_a_project_opens_on_a_full_disk_and_takes_decisions_once_there_is_room(closed):
    folder, events = closed
    note = Document("new", "Rules on the labelling of food.")
    with Project(folder) as project:
        expected = next(project.suggest(note))  # Numba's cache would meet the limit too.
    with full():
        assert "No fault" in run("check", folder).output
        assert run("export", folder).stdout.count("\n") == 46
        project = Project(folder)
        document = project.review.next("bo")
        assert project.review.open(document, "bo").document.text
        assert next(project.suggest(note)) == expected
        with pytest.raises(StorageError, match=FULL):
            project.review.decide(document, "done", "bo")
    with project:
        events.append(project.review.decide(document, "done", "bo"))
        assert [event.id for event in project.review.events()] == [event.id for event in events]


def test_the_review_page_is_told_which_decisions_the_disk_refused(closed):
    folder, _ = closed
    with Project(folder) as project:
        (document,) = project.review.queue()
        sent = [
            {"id": f"e{n}", "kind": "reject", "document": document, "payload": {"concept": concept}}
            for n, concept in enumerate(project.taxonomy.offered[:30])
        ]
        ids = [event["id"] for event in sent]
        with full(200_000):
            receipt = project.review_page.hand_in("bo", sent)
        saved = len(receipt["settled"])
        assert FULL in receipt["blocked"]
        assert 0 < saved < len(sent)
        assert [event.id for event in project.review.history(document)[1:]] == ids[:saved]
        again = project.review_page.hand_in("bo", sent)
        assert (again["settled"], again["refused"], "blocked" in again) == (ids, [], False)
        assert [event.id for event in project.review.history(document)[1:]] == ids


def test_an_import_on_a_full_disk_goes_in_whole_or_not_at_all(closed, tmp_path):
    folder, events = closed
    acts = [{"id": f"act-{n}", "text": f"Act {n} on fisheries."} for n in range(450)]
    for _ in refusals("add", folder, write_jsonl(tmp_path / "acts.jsonl", acts)):
        with full():
            assert run("status", folder).exit_code == 0
        with Project(folder) as project:
            assert project.count() in (60, 510)
    with Project(folder) as project:
        assert project.count() == 510
    assert_sound(folder, events)


@pytest.mark.parametrize("name", ["out.jsonl", "out.jsonl.gz", "out.csv", "out.xlsx"])
def test_an_export_on_a_full_disk_leaves_the_previous_one(closed, disk, name):
    (disk / name).write_text("previous")
    for _ in refusals("export", closed[0], disk / name, "--yes"):
        assert (disk / name).read_text() == "previous"
        assert {path.name for path in disk.iterdir()} == {"legal", name}
    assert (disk / name).stat().st_size > 1000
    gc.collect()  # What openpyxl left half written complains now, and not in a later test.


@pytest.mark.parametrize("options", [["--no-text", "--status", "open"], ["--format", "xlsx"]])
def test_standard_output_on_a_full_disk_gives_one_message(closed, disk, options):
    command = [sys.executable, "-EB", "-m", "lmtc_assist", "export", closed[0], *options]
    with (disk / "out").open("wb") as out, full(0 if SMALL_DISK else 100):
        result = subprocess.run(command, stdout=out, stderr=subprocess.PIPE, text=True, check=False)
    assert result.returncode == 1
    (message,) = result.stderr.splitlines()
    assert FULL in message


def test_a_backup_on_a_full_disk_leaves_no_file(closed, disk, tmp_path):
    folder, events = closed
    for _ in refusals("backup", folder, disk / "copy.zip"):
        assert [path.name for path in disk.iterdir()] == ["legal"]
    upkeep.restore(disk / "copy.zip", tmp_path / "restored").close()
    assert_sound(tmp_path / "restored", events)


def test_a_backup_that_lost_a_version_meanwhile_is_refused(tmp_path_factory, tmp_path):
    with trained_project(tmp_path_factory, tmp_path / "p") as project:
        add_copy(project, activate=False)

        def delete(stage, done, total):
            if done == total:
                project.training.versions.delete("v2")

        with pytest.raises(UserError, match="v2 was deleted during the backup"):
            upkeep.backup(project, tmp_path / "copy.zip", delete)
    assert not (tmp_path / "copy.zip").exists()


def test_a_migration_on_a_full_disk_leaves_no_torn_copy_and_is_tried_again(disk, tmp_path):
    with legal_project(tmp_path / "new") as project:
        folder, events = copy_into_older_schema(project, disk / "old"), [*project.review.events()]
    with closing(sqlite3.connect(folder / "project.db")) as db:
        db.execute("PRAGMA journal_mode = WAL")
    for message in refusals("status", folder):
        assert "could not be upgraded" in message
        for copy in folder.glob("project-after-*"):
            (restored := tmp_path / uuid.uuid4().hex).mkdir()
            shutil.copy(copy, restored / "project.db")
            assert_sound(restored, events)
    assert_sound(folder, events)


def test_an_activation_on_a_full_disk_changes_nothing(tmp_path_factory, disk):
    with trained_project(tmp_path_factory, disk / "p") as project:
        add_copy(project, activate=False)
    for _ in refusals("models", project.folder, "--activate", "v2"):
        assert "v1" in run("status", project.folder).output
    assert "v2" in run("status", project.folder).output


def test_a_finished_job_waits_for_room_to_be_published(tmp_path_factory, disk):
    with trained_project(tmp_path_factory, disk / "p") as project:
        job = hand_in_copy(project, activate=True)
        until(lambda: not launching.is_alive(folder_of(project, job)))
        with full():
            with pytest.raises(StorageError, match=FULL):
                project.training.wait(job.id)
            assert "v1" in run("status", project.folder).output
        assert project.training.wait(job.id).version == project.status()["model"] == "v2"
        assert upkeep.check(project) == []


def test_a_snapshot_on_a_full_disk_leaves_no_text(tmp_path_factory, disk):
    with trained_project(tmp_path_factory, disk / "p") as project:
        job = project.training.start("tiny")
        with full(30_000), suppress(StorageError):
            project.training.advance()
        assert folder_of(project, job).snapshot.exists()
        assert not folder_of(project, job).texts.exists()
        assert project.training.job(job.id).state != "running"


def test_a_worker_with_no_room_to_say_why_it_stopped_is_understood(tmp_path_factory, disk):
    with trained_project(tmp_path_factory, disk / "p") as project:
        job = project.training.start("tiny", launch=IDLE)
        project.training.advance()
        folder_of(project, job).texts.unlink()
        with full():
            folder_of(project, job).end(Outcome("done"))
        assert FULL in project.training.wait(job.id).message


def test_an_array_that_the_disk_cut_short_is_a_full_disk(disk):
    with full(8192), pytest.raises(OSError) as refusal:  # noqa: PT011
        np.save(disk / "vectors.npy", np.ones(10_000))
    assert FULL in Outcome.of(refusal.value).message


@pytest.mark.skipif(not SMALL_DISK, reason="needs LMTC_SMALL_DISK; see tests/jobs for the limit")
@pytest.mark.parametrize("room", [400_000, 1_000_000])
def test_training_that_fills_a_real_disk_says_so_and_resumes(closed, room):
    folder, events = closed
    with full(room):
        assert FULL in run("train", folder, "--recipe", "tiny").output
        assert run("status", folder).exit_code == 0
    assert not any(folder.rglob("texts.jsonl"))
    assert "v1 was activated" in run("train", folder, "--resume", 1).output
    assert_sound(folder, events)


def test_forced_kills_lose_no_confirmed_decision(tmp_path):
    result = kills.run(tmp_path / "killed", kills=6, recipe="quick")
    assert result["faults"] == []
    assert {place.partition(":")[0] for place in result["landed"]} == set(kills.ROUND)


def test_eight_writers_beside_training_importing_and_exporting_meet_no_lock(tmp_path):
    result = writers.run(tmp_path, documents=1000, recipe="quick")
    assert result["faults"] == []
    assert result["writers"] == 8
    assert min(result["exports"], result["backups"]) > 0
