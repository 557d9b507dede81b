"""One really trained project for all tests to copy, and ways to steer a job."""

import json
import shlex
import shutil
import sys
import time
from functools import cache

from lmtc_assist.jobs.folder import JobFolder, Outcome, read_json, write_json
from lmtc_assist.project import Project, upkeep
from lmtc_assist.resources import BASE
from tests.samples import legal_project

RELEASED = BASE / "tests" / "released" / "0.2.0" / "trained.zip"
IDLE = [sys.executable, "-c", "pass", "{job}"]
"""A launch command that does nothing."""


@cache
def _original(base):
    with legal_project(base / "trained") as project:
        job = project.training.wait(project.training.start("tiny", "cpu", activate=True).id)
        assert job.state == "done", job.message
        return project.folder


def trained_project(tmp_path_factory, folder):
    """The legal sample, with v1 trained by the tiny recipe and active."""
    return Project(shutil.copytree(_original(tmp_path_factory.getbasetemp()), folder))


def released_project(folder):
    """As 0.2.0 saved it, with no checksums: v1, v2, and v3, which is adapted and active."""
    return upkeep.restore(RELEASED, folder)


def flip_a_byte(file):
    """The last, which in a file of weights leaves a model that loads."""
    content = bytearray(file.read_bytes())
    content[-1] ^= 1
    file.write_bytes(content)


def folder_of(project, job):
    return JobFolder(project.folder / "jobs" / str(job.id))


def until(condition):
    deadline = time.monotonic() + 300  # Patience for a busy machine, not a test of speed.
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def worker_pid(folder):
    return until(lambda: read_json(folder.progress).get("pid"))


def hand_in_copy(project, gate=None, **options):
    """A running job whose folder holds a copy of v1, as if made from the active version."""
    return hand_in(project, project.training.start("tiny", launch=IDLE, **options), gate)


def hand_in(project, job, gate=None):
    project.training.advance()
    folder = folder_of(project, job)
    shutil.copytree(project.folder / "models" / "v1", folder.model)
    manifest = read_json(folder.model / "manifest.json")
    manifest["snapshot"] |= read_json(folder.snapshot / "origin.json")
    manifest["metrics"] |= {"against": manifest["snapshot"]["base"], "cross_validated": 0}
    manifest["metrics"]["gate"] |= gate or {}
    write_json(folder.model / "manifest.json", manifest)
    folder.end(Outcome("done"))
    return job


_COPYING = """
import json, pathlib, shutil, sys
job = pathlib.Path(sys.argv[2])
shutil.copytree(job.parent.parent / "models" / "v3", job / "model")
manifest = json.loads((job / "model" / "manifest.json").read_text())
manifest["snapshot"] |= json.loads((job / "snapshot" / "origin.json").read_text())
manifest["metrics"]["gate"] |= json.loads(sys.argv[1])
(job / "model" / "manifest.json").write_text(json.dumps(manifest))
(job / "outcome.json").write_text(json.dumps(dict(state="done")))
"""


def copying(gate):
    """A `--launch` command that hands in the released project's v3, with these held-out scores."""
    return shlex.join([sys.executable, "-c", _COPYING, json.dumps(gate), "{job}"])


def add_copy(project, gate=None, **options):
    return project.training.wait(hand_in_copy(project, gate, **options).id)
