import json

from click.testing import CliRunner

from lmtc_assist.cli.taxonomy import main
from tests.samples import FOOD, ORCHARD, legal_project, make_project, write_jsonl


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def test_update_taxonomy_previews_then_applies(tmp_path):
    project = make_project(tmp_path / "p", FOOD, ORCHARD)
    release = write_jsonl(tmp_path / "new.jsonl", [c for c in FOOD if c["id"] != "pear"])
    command = ["update-taxonomy", project.folder, "--taxonomy", release]
    (change,) = map(json.loads, run(*command, "--dry-run", "--json").stdout.splitlines())
    assert (change["kind"], change["concept"], change["documents"]) == ("retired", "pear", ["d2"])
    assert "Nothing was changed" in run(*command, "--add").stderr
    assert project.review.queue() == []

    result = run(*command)
    assert (
        result.stdout == "Retired: 1 (1 in use)\n  pear  pear [documents: 1]. Use instead: fruit\n"
    )
    assert project.review.queue() == ["d2"]
    assert "Nothing was changed" in run(*command).stderr


def test_a_bad_release_changes_nothing(tmp_path):
    project = make_project(tmp_path / "p")
    release = write_jsonl(tmp_path / "new.jsonl", [FOOD[0], {"id": "x"}])
    result = run("update-taxonomy", project.folder, "--taxonomy", release)
    assert (result.exit_code, project.data.release.number) == (1, 1)
    assert "new.jsonl, line 2" in result.stderr


def test_task_level_lists_and_sets(tmp_path):
    project = legal_project(tmp_path / "p")
    assert run("task-level", project.folder).stdout.startswith("* level 1: 6 TATs\n  level 2:")
    assert "lmtc-assist train" in run("task-level", project.folder, 2).stderr
    assert run("task-level", project.folder, 9).exit_code == 1
    assert project.data.task_level == 2
