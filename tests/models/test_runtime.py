import pytest
import torch

from lmtc_assist.errors import UserError
from lmtc_assist.models.runtime import Run, pick_device


def stepped(width=2):
    module = torch.nn.Linear(width, 1)
    optimizer = torch.optim.Adam(module.parameters())
    module(torch.rand(width)).backward()
    optimizer.step()
    return module, [optimizer]


@pytest.mark.parametrize(
    ("name", "message"),
    [("gpu", "auto, cpu, cuda, mps"), ("cuda:x", "Unknown device"), ("cuda:99", "no device")],
)
def test_a_wrong_device_is_explained(name, message):
    with pytest.raises(UserError, match=message):
        pick_device(name)


@pytest.mark.parametrize(("cuda", "mps", "kind"), [(1, 1, "cuda"), (0, 1, "mps"), (0, 0, "cpu")])
def test_auto_prefers_cuda_then_mps(monkeypatch, cuda, mps, kind):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: cuda)
    monkeypatch.setattr(torch.mps, "is_available", lambda: mps)
    assert pick_device("auto").type == kind


def test_draws_depend_on_seed_phase_and_step_alone():
    keys = [(0, "a", 0), (0, "a", 0), (-1, "a", 0), (0, "b", 0), (0, "a", 1)]
    draws = [Run(seed=seed).random(phase, step).random() for seed, phase, step in keys]
    assert draws[0] == draws[1]
    assert len(set(draws)) == 4


def test_a_checkpoint_restores_weights_optimizer_and_position(tmp_path):
    run, first, second = Run(checkpoints=tmp_path), stepped(), stepped()
    run.save_checkpoint("a", *first, {"step": 1})
    assert run.restore_checkpoint("a", *second) is None, "the first one is not due yet"
    run.save_checkpoint("a", *first, {"step": 2}, force=True)
    assert run.restore_checkpoint("a", *second) == {"step": 2}
    torch.testing.assert_close(second[0].state_dict(), first[0].state_dict())
    torch.testing.assert_close(*(pair[1][0].state_dict()["state"] for pair in (first, second)))
    assert [path.name for path in tmp_path.iterdir()] == ["a.safetensors"]


def test_a_foreign_or_damaged_checkpoint_is_noted_and_skipped(tmp_path):
    notes = []
    run = Run(checkpoints=tmp_path, checkpoint_seconds=0, note=notes.append)
    run.save_checkpoint("a", *stepped(2), {})
    assert run.restore_checkpoint("a", *stepped(3)) is None
    (tmp_path / "a.safetensors").write_bytes(b"cut")
    assert run.restore_checkpoint("a", *stepped(2)) is None
    assert "another model" in notes[0]
    assert "damaged" in notes[1]
