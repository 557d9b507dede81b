import json

import pytest
from click.testing import CliRunner

from lmtc_assist.cli import main
from tests.jobs.trained import add_copy, copying, released_project, trained_project
from tests.samples import FLAT, ORCHARD, make_project


def run(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


@pytest.fixture
def legal(tmp_path_factory, tmp_path):
    with trained_project(tmp_path_factory, tmp_path / "legal") as project:
        yield project


def test_three_documents_train_and_a_flat_vocabulary_skips_tamlec(tmp_path):
    with make_project(tmp_path / "flat", FLAT, ORCHARD) as project:
        result = run("train", project.folder, "--recipe", "tiny")
        assert result.exit_code == 0, result.output
        assert "TAMLEC was skipped: it follows paths, and this vocabulary is flat" in result.stderr
        assert "Meta-LMTC: " in result.stdout
        assert "Peak memory: " in result.stdout
        assert json.loads(run("status", project.folder, "--json").stdout)["model"] == "v1"
        ((_, found),) = project.suggest(ORCHARD[1], engine="meta-lmtc")
        assert found[0].id == "pear"
        assert "flat vocabulary" in run("adapt", project.folder, "--tat", "pear").stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["train", "--recipe", "huge"], "Unknown recipe 'huge'"),
        (["train", "--recipe", "absent.toml"], "absent.toml: No such file"),
        (["train", "--recipe", "gpu"], "needs 200 finished documents"),
        (["train", "--device", "tpu"], "Unknown device 'tpu'"),
        (["train", "--launch", "torchrun"], "must name the job's folder"),
        (["train", "--launch", "{python} -c 'exit(3)' {job}"], "--resume 2"),
        (["train", "--resume", "1"], "Only a job that failed or was cancelled"),
        (["adapt", "--tat", "no such thing"], "no such thing"),
        (["models", "--activate", "v9"], "no model version 'v9'"),
    ],
)
def test_a_mistake_is_one_message_and_keeps_the_model(legal, words, message):
    result = run(words[0], legal.folder, *words[1:])
    assert result.exit_code == 1
    assert message in result.stderr
    assert legal.status()["model"] == "v1"


def test_adapt_names_the_task_above_a_concept_that_is_no_root(legal):
    root = legal.tasks[0].root
    result = run("adapt", legal.folder, "--tat", legal.taxonomy.children(root)[0])
    assert f"It is under {root}." in result.stderr


@pytest.mark.parametrize("command", [["train"], ["adapt", "--tat", "harbour"]])
def test_a_clearly_worse_version_is_activated_only_on_request(tmp_path, command):
    def active_after(gate, *options):
        result = run(*command, project.folder, "--launch", copying(gate), *options)
        assert result.exit_code == 0, result.output
        return project.training.versions.active_name(), result.output

    collapsed = {"documents": 3, "before": 0.9, "after": 0.25, "low": -1, "high": 0.2}
    with released_project(tmp_path / "p") as project:
        active, said = active_after(collapsed)
        assert active == "v3"
        assert "v4 is ready, but was not activated: it did clearly worse, by -65.0 points" in said
        assert "--activate v4" in said
        assert active_after(collapsed, "--activate")[0] == "v5"
        assert active_after(collapsed | {"after": 0.8})[0] == "v6"
        assert active_after(collapsed | {"after": 1}, "--no-activate")[0] == "v6"
        while project.training.versions.roll_back():
            pass
        if command == ["train"]:
            assert active_after(collapsed)[0] is None


def test_models_lists_activates_and_rolls_back(legal):
    add_copy(legal, activate=False)

    def listed(*options):
        return [line[:4] for line in run("models", legal.folder, *options).stdout.splitlines()]

    assert listed() == ["  v2", "* v1"]
    assert listed("--activate", "v2") == ["* v2", "  v1"]
    refused = run("models", legal.folder, "--roll-back", "--delete", "v2")
    assert (refused.exit_code, "Repeat with --yes" in refused.stderr) == (1, True)
    assert listed() == ["* v2", "  v1"]
    assert listed("--roll-back", "--delete", "v2", "--yes") == ["* v1"]
