import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest

from lmtc_assist.project import UserError, upkeep
from lmtc_assist.project.background.audit_process import audit_in_subprocess
from tests.jobs.trained import until
from tests.samples import make_project

TRAINED = Path(__file__).parents[2] / "released" / "0.2.0" / "trained.zip"

# The parent keeps the write lock, so that the audit cannot end by itself.
PARENT = """
import sys, threading
from lmtc_assist.project import Project
from lmtc_assist.project.background.audit_process import audit_in_subprocess

project = Project(sys.argv[1])
with project.data.store.write():
    audit_in_subprocess(project, lambda stage, *_: print(stage, flush=True), threading.Event())
"""


@pytest.fixture
def project(tmp_path):
    with upkeep.restore(TRAINED, tmp_path / "p") as restored:
        yield restored


def test_an_audit_in_its_own_process_tells_its_progress_and_can_be_stopped(project):
    stop, reports = threading.Event(), []

    def progress(*report):
        reports.append(report)
        stop.set()

    with project.data.store.write():
        assert audit_in_subprocess(project, progress, stop) is None
    assert reports == [("Loading the model", 0, None)]


def test_an_audit_in_its_own_process_says_why_it_failed(tmp_path):
    with pytest.raises(UserError, match="nothing to audit"):
        audit_in_subprocess(make_project(tmp_path / "empty"), print, threading.Event())


def test_an_audit_ends_with_the_process_that_started_it(project):
    command = [sys.executable, "-c", PARENT, project.folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == b"Loading the model\n"
        (audit,) = psutil.Process(parent.pid).children()
        parent.kill()
    until(lambda: not audit.is_running() or audit.status() == psutil.STATUS_ZOMBIE)
    assert not ((last := project.audit.latest()) and last.ended)
