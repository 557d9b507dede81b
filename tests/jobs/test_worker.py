import json
import os
import shutil
import sys
from contextlib import suppress

import numpy as np
import psutil
import pytest
from safetensors.numpy import load_file

from lmtc_assist.documents import is_held_out
from lmtc_assist.jobs import snapshot
from lmtc_assist.jobs.folder import Outcome, write_json
from lmtc_assist.project import Document, Filter, Project
from lmtc_assist.text.analysis import AnalyzedDocument
from tests.jobs.trained import IDLE, folder_of, until, worker_pid
from tests.torchrun import TORCHRUN

LIMITED = (
    "import os, resource, sys; limit = int(sys.argv[2]);"
    "resource.setrlimit(getattr(resource, sys.argv[1]), (limit, limit));"
    "os.execv(sys.executable, [sys.executable, '-m', 'lmtc_assist.jobs', sys.argv[3]])"
)


def limited(resource, limit):
    return ["{python}", "-c", LIMITED, resource, str(limit), "{job}"]


def recipe(tmp_path, text):
    (path := tmp_path / "mine.toml").write_text(f'extends = "tiny"\n{text}')
    return path


def weights(project, version, part):
    return load_file(project.folder / "models" / version / part / "weights.safetensors")


def assert_stopped_cleanly(project, job, state, words):
    assert (job.state, job.version) == (state, None)
    assert words in job.message
    assert project.status()["model"] == "v1"
    assert [path.name for path in (project.folder / "models").iterdir()] == ["v1"]
    assert not folder_of(project, job).texts.exists()


def test_a_version_records_its_making_and_holds_no_pickle(project):
    version = project.training.active()
    finished = list(project.documents(Filter(done=True)))
    held_out = sum(is_held_out(document.text) for document in finished)
    made = version.manifest
    assert (made["recipe"], made["seed"], version.task_level) == ("tiny", 0, 1)
    assert made["snapshot"]["finished"] == len(finished) - held_out
    assert version.metrics["documents"] == version.metrics["gate"]["documents"] == held_out > 0
    assert set(version.metrics["engines"]) == {"combined", "meta-lmtc", "tamlec"}
    labels = sum(len(d.labels) for d in finished if is_held_out(d.text))
    for metrics in version.metrics["engines"].values():
        assert metrics["overall"]["nDCG"] > 0.5
        assert sum(group["labels"] for group in metrics["groups"].values()) == labels
        assert set(metrics["tasks"]) == {task.root for task in project.tasks}
    assert made["peak_memory"] > 1e8
    assert {task["state"] for task in version.tasks.values()} == {"trained"}
    suffixes = {p.suffix for p in (project.folder / "models").rglob("*") if p.is_file()}
    assert suffixes <= {".json", ".npy", ".npz", ".safetensors", ".txt"}
    assert not list((project.folder / "jobs").rglob("*.jsonl"))


def test_a_snapshot_holds_decisions_and_keeps_the_held_out_fold_apart(project):
    waiting = [d for d in project.documents(Filter(done=False)) if not d.known]
    opened = next(d for d in waiting if not is_held_out(d.text))
    concept = project.taxonomy.offered[0]
    project.review.decide(opened.id, "reject", "ana", concept=concept)
    job = project.training.start("tiny", launch=IDLE)
    project.training.advance()
    data = snapshot.read(folder_of(project, job))
    assert not any(is_held_out(document.text) for document in data.training)
    assert all(is_held_out(d.text) and d.done for d in data.held_out.values())
    taught = [d for d in data.training if d.id in {other.id for other in waiting}]
    only = {"rejected": (concept,), "metadata": {"language": "en"}}
    assert taught == [AnalyzedDocument(opened.id, opened.text, opened.title, **only)]


def test_cancel_stops_a_low_priority_worker_and_the_next_job_waits(project):
    training = project.training
    first, second = training.start("tiny"), training.start("tiny")
    training.advance()
    worker = psutil.Process(worker_pid(folder_of(project, first)))
    training.advance()
    assert [job.state for job in training.unfinished()] == ["running", "queued"]
    assert worker.nice() >= 10
    training.stop_all()
    assert not worker.is_running()
    for job in (first, second):
        assert_stopped_cleanly(project, training.job(job.id), "cancelled", "Cancelled")


def test_a_killed_job_resumes_to_the_weights_of_an_unbroken_one(project, tmp_path):
    training = project.training
    job = training.start(recipe(tmp_path, "checkpoint_seconds = 0"), "cpu")
    training.advance()
    folder = folder_of(project, job)
    until(lambda: list(folder.checkpoints.glob("tamlec/*.safetensors")))
    psutil.Process(worker_pid(folder)).kill()
    assert_stopped_cleanly(project, training.wait(job.id), "failed", "was killed")

    project.review.decide(project.review.queue()[0], "done", "ana")
    folder.progress.unlink()
    training.resume(job.id, activate=True)
    training.advance()
    until(folder.outcome)
    with Project(project.folder) as later:  # As if the app had been closed meanwhile.
        assert until(lambda: later.training.jobs()[0].version) == "v2"
    assert project.status()["model"] == "v2"
    (((first_step, _), *_),) = training.status(job.id).curves.values()
    assert first_step > 1
    for part in ("meta-lmtc", "tamlec"):
        np.testing.assert_equal(weights(project, "v2", part), weights(project, "v1", part))


def test_a_changed_text_makes_a_resumed_job_start_afresh(project):
    training = project.training
    job = training.wait(training.start("tiny", launch=IDLE).id)
    assert_stopped_cleanly(project, job, "failed", "ended with status 0")
    folder = folder_of(project, job)
    folder.checkpoints.mkdir()
    changed = next(project.documents(Filter(done=True))).id
    project.add(Document(changed, "Quite another text."))
    project.imports.settle([changed], replace_text=True)
    training.resume(job.id, launch=IDLE)
    training.advance()
    assert not folder.checkpoints.exists()
    assert snapshot.read(folder).origin.revision == project.revision()


def test_running_out_of_memory(project, tmp_path):
    huge = recipe(tmp_path, "[tamlec]\ntext_width = 1_000_000_000")
    job = project.training.start(huge, "cpu", only="tamlec", launch=limited("RLIMIT_DATA", 2**33))
    assert_stopped_cleanly(project, project.training.wait(job.id), "failed", "ran out of memory")


def test_a_full_disk(project, tmp_path):
    eager = recipe(tmp_path, "checkpoint_seconds = 0")
    job = project.training.start(eager, "cpu", launch=limited("RLIMIT_FSIZE", 50_000))
    assert_stopped_cleanly(project, project.training.wait(job.id), "failed", "The disk is full")
    assert not list(folder_of(project, job).path.rglob("*.partial"))


def test_two_torchrun_processes_make_the_version_of_one(project):
    launch = ["{python}", *TORCHRUN, "-m", "lmtc_assist.jobs", "{job}"]
    job = project.training.start("tiny", "cpu", only="meta-lmtc", launch=launch)
    listening = set()

    def look(_job):
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                found = process.net_connections("tcp")
                listening.update(c.laddr.ip for c in found if c.status == psutil.CONN_LISTEN)

    project.training.wait(job.id, look)
    assert listening == {"127.0.0.1"}
    job = project.training.wait(job.id)
    assert job.state == "done", job.message
    made = project.training.versions.get("v2").manifest
    assert made["processes"] == 2
    assert (made["parts"]["meta-lmtc"]["kept"], made["parts"]["tamlec"]["kept"]) == (False, True)
    assert project.training.versions.compare("v1", "v2", "meta-lmtc").difference == pytest.approx(
        0, abs=0.05
    )
    np.testing.assert_equal(weights(project, "v2", "tamlec"), weights(project, "v1", "tamlec"))


def test_a_worker_on_another_machine_lives_by_its_heartbeat(project):
    job = project.training.start("tiny", launch=IDLE)
    project.training.advance()
    folder = folder_of(project, job)
    write_json(folder.progress, {"host": "another machine", "pid": 1})
    launcher = psutil.Process(json.loads(folder.launched.read_text())["pid"])
    until(lambda: launcher.status() == psutil.STATUS_ZOMBIE)
    assert project.training.jobs()[0].state == "running"
    os.utime(folder.progress, (0, 0))
    assert project.training.jobs()[0].state == "failed"


def test_a_copy_of_a_project_leaves_the_originals_worker_alone(project, tmp_path):
    job = project.training.start(
        "tiny", launch=[sys.executable, "-c", "import time; time.sleep(300)", "{job}"]
    )
    project.training.advance()
    with Project(shutil.copytree(project.folder, tmp_path / "copy")) as copy:
        assert copy.training.job(job.id).state == "failed"
    assert project.training.jobs()[0].state == "running"
    project.training.cancel(job.id)
    os.utime(folder_of(project, job).cancel, (0, 0))  # Long ignored, so the worker is killed.
    assert_stopped_cleanly(project, project.training.wait(job.id), "cancelled", "Cancelled")


def test_the_launch_file_is_a_list_of_words_that_no_shell_reads(project, tmp_path, monkeypatch):
    monkeypatch.setenv("LMTC_LAUNCH", str(file := tmp_path / "launch.toml"))
    words = ["{python}", "-c", "import sys; print(sys.argv[1])", "$HOME; echo", "{job}"]
    for command, message in (
        (words, "ended with status 0"),
        ("torchrun {job}", "must be a list of strings"),
        (["torchrun"], "must name the job's folder"),
        ([str(tmp_path / "absent"), "{job}"], "could not be started"),
    ):
        file.write_text(f"command = {json.dumps(command)}")
        job = project.training.wait(project.training.start("tiny").id)
        assert_stopped_cleanly(project, job, "failed", message)
    assert project.training.log_file(2).read_text() == "$HOME; echo\n"


def test_a_stray_error_is_not_quoted():
    assert "Smith" not in Outcome.of(KeyError("Mr Smith has diabetes")).message
