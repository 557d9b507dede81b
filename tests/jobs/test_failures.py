import pytest
import torch

from lmtc_assist.errors import UserError
from lmtc_assist.jobs import failures
from lmtc_assist.jobs.folder import Outcome

SECRET = "Mr Smith has diabetes"
MODEL = "lmtc_assist.models.example"

FAULTY = """
import runpy, sys, torch
from lmtc_assist.jobs import snapshot
def read(job, device):
    text = job.texts.read_text()
    try:
        raise RuntimeError(text)
    except RuntimeError:
        torch.nn.Linear(2, 2)(torch.ones(1, 3))
snapshot.read = read
runpy.run_module("lmtc_assist.jobs", run_name="__main__")
"""


def raised(source, module=MODEL):
    with pytest.raises(Exception) as caught:  # noqa: PT011
        exec(source, {"__name__": module, "torch": torch, "text": SECRET})
    return caught.value


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("torch.ones(2, 3) @ torch.ones(2, 3)", "shapes cannot be multiplied (2x3 and 2x3)"),
        ("torch.nn.Linear(2, 2)(torch.ones(1, 3))", "shapes cannot be multiplied (1x3 and 2x2)"),
        ("raise torch.AcceleratorError('CUDA error: no kernel image')", "no kernel image"),
        ("import absent_library", "No module named 'absent_library'"),
        ("raise ValueError(f'CUBLAS_STATUS_ALLOC_FAILED {text}')", "CUBLAS_STATUS_ALLOC_FAILED"),
    ],
)
def test_a_message_that_cannot_quote_a_document_is_kept(source, words):
    error = raised(source)
    for said in (Outcome.of(error).message, failures.report(error)):
        assert words in said
        assert "Smith" not in said


@pytest.mark.parametrize(
    ("source", "module"),
    [
        ("{}[text]", MODEL),
        ("float(text)", MODEL),
        ("assert False, text", MODEL),
        ("raise RuntimeError(f'CUDA error: {text}')", MODEL),
        ("raise OSError(text)", MODEL),
        ("raise RuntimeError(text)", "torchlike"),
        ("torch.device(text)", "lmtc_assist.text.analysis"),
    ],
)
def test_any_other_is_left_out(source, module):
    error = raised(source, module)
    assert "Smith" in str(error)
    name = type(error).__name__
    assert Outcome.of(error).message == f"Training failed with {name}; see worker.log."
    assert "Smith" not in failures.report(error)


def test_the_log_has_the_fault_behind_a_plain_message():
    error = UserError("The model could not be loaded.")
    error.__cause__ = raised("raise torch.AcceleratorError('CUDA error: one\\nand two')")
    assert "AcceleratorError: CUDA error: one\nand two\n" in failures.report(error)


def test_a_worker_tells_of_torchs_fault_and_not_of_the_text(project):
    job = project.training.start("tiny", "cpu", launch=["{python}", "-c", FAULTY, "{job}"])
    message = project.training.wait(job.id).message
    log = project.training.log_file(job.id).read_text()
    assert "(1x3 and 2x2)" in message
    assert "(1x3 and 2x2)" in log
    assert "RuntimeError: (its message is left out" in log
    assert not any(document.text[:30] in log for document in project.documents())
