import pytest

from benchmarks.learning_curves import main
from tests.benchmarks.orchard import arguments, needs_annif, results
from training.samples import sample


def test_samples_are_nested_and_follow_the_seed():
    everything = list(range(100))
    assert sample(everything, 30, seed=1)[:10] == sample(everything, 10, seed=1)
    assert sample(everything, 10, seed=1) != sample(everything, 10, seed=2)


def test_runs_accumulate_unless_their_samples_differ(tmp_path, capsys):
    files = arguments(tmp_path)
    assert main([*files, "--systems", "quick", "--sizes", "0"]) == 0
    assert main([*files, "--systems", "untrained", "--sizes", "8"]) == 0
    assert "| untrained |  | 100.0 / 100.0 |" in capsys.readouterr().out

    with pytest.raises(SystemExit):
        main([*files, "--systems", "untrained", "--sizes", "8", "--seed=1"])
    assert "another --seed" in capsys.readouterr().err
    sizes = {key: row["documents"] for key, row in results(tmp_path).items()}
    assert sizes == {"quick-0": 0, "untrained-8": 8}


@needs_annif
def test_annif_has_only_yake_with_no_documents(tmp_path):
    chosen = ["--systems", "annif-yake", "annif-parabel", "--sizes", "0", "12", "--cores=1"]
    assert main([*arguments(tmp_path), *chosen]) == 0

    rows = results(tmp_path)
    assert list(rows) == ["annif-yake-0", "annif-parabel-12"]
    assert rows["annif-yake-0"]["RP"] > 0
    assert rows["annif-parabel-12"]["documents"] == 12
