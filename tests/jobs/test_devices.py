import pytest
import torch

from lmtc_assist.errors import UserError
from lmtc_assist.jobs.worker import devices

pytestmark = pytest.mark.skipif(torch.cuda.is_available(), reason="the card here works")

COUNTED = (
    "import runpy, torch; torch.cuda.device_count = lambda: 1;"
    "runpy.run_module('lmtc_assist.jobs', run_name='__main__')"
)


@pytest.fixture
def _useless_card(monkeypatch):
    """Counted, as one with an old driver is. Torch's failure to use it is real."""
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)


@pytest.mark.usefixtures("_useless_card")
@pytest.mark.parametrize("name", ["cuda", "cuda:0"])
def test_a_named_device_that_cannot_work_fails_with_torchs_reason(name):
    with pytest.raises(UserError, match=r"cuda:0 cannot be used \(\w+: .*(CUDA|NVIDIA).*cpu\.$"):
        devices.choose(name, pytest.fail)


@pytest.mark.usefixtures("_useless_card")
def test_every_process_of_torchrun_falls_back(monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")
    monkeypatch.setenv("LOCAL_RANK", "1")
    assert devices.choose("auto", print).type == "cpu"


@pytest.mark.usefixtures("_useless_card")
def test_the_cpu_is_taken_without_a_note():
    assert devices.choose("cpu", pytest.fail).type == "cpu"


def test_a_job_on_auto_trains_on_the_cpu_and_says_why(project):
    launch = ["{python}", "-c", COUNTED, "{job}"]
    job = project.training.wait(project.training.adapt(project.tasks[0].root, launch=launch).id)
    assert job.state == "done", job.message
    made = project.training.versions.get(job.version).manifest
    assert made["device"].startswith("CPU")
    assert made["notes"][0].startswith("The device cuda:0 cannot be used (")
    assert made["notes"][0].endswith("so the CPU takes its place.")
