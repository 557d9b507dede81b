import re
import shlex

import pytest
from click.testing import CliRunner

from lmtc_assist.cli import main
from lmtc_assist.jobs import recipes
from lmtc_assist.project import doctor

CRASHING = """
import json, pathlib, sys
job = pathlib.Path(sys.argv[1])
progress = dict(host="", pid=0, status=dict(device="A card"))
(job / "progress.json").write_text(json.dumps(progress))
(job / "outcome.json").write_text(json.dumps(dict(state="failed", message="It broke.")))
sys.exit("a kernel's last words")
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")

    def run(*words):
        command = ["doctor", "--folder", str(tmp_path), *words]
        result = CliRunner().invoke(main, command, catch_exceptions=False)
        assert list(tmp_path.iterdir()) == []
        return result

    return run


def test_every_part_is_trained_and_timed(run):
    result = run("--device", "cpu")
    assert result.exit_code == 0, result.output
    assert [re.sub(r"\d+\.\d s", "T", line) for line in result.stdout.splitlines()[1:4]] == [
        "ok     Meta-LMTC: 23 steps in T; the whole job took T",
        "ok     TAMLEC: 20 steps in T; the whole job took T",
        "ok     Adapting a task: 10 steps in T; the whole job took T",
    ]
    assert result.stdout.startswith("ok     Starting a worker: CPU, ")
    assert result.stdout.splitlines()[4].startswith("ok     Ranker: ")


def test_a_device_that_is_absent_fails_once(run):
    result = run("--device", "cuda:99")
    assert result.exit_code == 1
    (line,) = result.stdout.splitlines()
    assert line.startswith("FAILED Starting a worker: This machine has no device 'cuda:99'.")


def test_a_part_that_fails_does_not_hide_the_next(run):
    result = run("--launch", shlex.join(["{python}", "-c", CRASHING, "{job}"]))
    assert result.exit_code == 1
    assert "What failed: Meta-LMTC, TAMLEC, Ranker." in result.stderr
    assert result.stderr.count("a kernel's last words") == 3


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--device", "tpu"], "Unknown device 'tpu'"),
        (["--launch", "torchrun"], "must name the job's folder"),
        (["--launch", "{python} -c 'exit(3)' {job}"], "ended with status 3"),
        (["--folder", "absent"], "There is no folder absent."),
    ],
)
def test_a_mistake_is_named(run, words, message):
    result = run(*words)
    assert (result.exit_code, message in result.output) == (1, True)


@pytest.mark.parametrize("name", recipes.names())
def test_every_recipe_can_be_shortened(name, tmp_path):
    for part, table in recipes.load(name).settings.items():
        if table:
            short = recipes.load(doctor._shortened(name, part, tmp_path)).settings
            assert [other for other in short if short[other]] == [part]
            assert short[part].get("epochs", 1) <= 1
