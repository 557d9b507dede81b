import pytest

from benchmarks import devices
from tests.benchmarks.orchard import NAMES, documents
from tests.models.small_transformer import build_transformer
from tests.samples import FOOD, write_jsonl


@pytest.fixture
def arguments(tmp_path):
    write_jsonl(tmp_path / "taxonomy.jsonl", FOOD)
    write_jsonl(tmp_path / "train.jsonl", documents("train", 24))
    write_jsonl(tmp_path / "dev.jsonl", documents("dev", 4))
    transformer = build_transformer(tmp_path / "encoder", " ".join(NAMES.values()).split())
    (recipe := tmp_path / "short.toml").write_text(
        f"extends = 'gpu'\n[meta-lmtc]\ntransformer = '{transformer}'\n"
        "meta_steps = 3\nepochs = 1\nmin_steps = 4\n[tamlec]\nepochs = 1\nmin_steps = 4"
    )
    return [f"--data={tmp_path}", f"--recipe={recipe}", "--baseline=tiny"]


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.cuda)])
def test_each_model_is_scored_on_the_device_and_on_the_cpu(arguments, device, capsys):
    devices.main([*arguments, f"--device={device}"])
    lines = capsys.readouterr().out.splitlines()[2:]
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]
    recipes = ("short.toml", "short.toml", "tiny")
    assert [row[:2] for row in rows] == [[m, r] for m in ("Meta-LMTC", "TAMLEC") for r in recipes]
    assert [bool(row[3]) for row in rows] == [True, False, True] * 2, "the CPU only times steps"
    assert all(row[4] for row in rows)
    assert rows[0][-2:] == rows[1][-2:], "the same weights"
    assert rows[2][-2:] == ["100.0", "100.0"]


def test_a_device_that_the_machine_lacks_is_refused(arguments, capsys):
    with pytest.raises(SystemExit):
        devices.main([*arguments, "--device=cuda:99"])
    assert "no device 'cuda:99'" in capsys.readouterr().err
