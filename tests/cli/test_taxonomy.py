import json
import os
import sys
from contextlib import suppress

import click
import pytest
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

    refused = run(*command)
    assert (refused.exit_code, project.data.release.number) == (1, 1)
    assert "Retire 1 concept and return 1 finished document to the queue?" in refused.stderr
    assert "--yes" in refused.stderr

    result = run(*command, "--yes")
    assert "Applied. 1 document returned to the queue." in result.stderr
    assert (
        result.stdout == "Retired: 1 (1 in use)\n  pear  pear [documents: 1]. Use instead: fruit\n"
    )
    assert project.review.queue() == ["d2"]
    assert "Nothing was changed" in run(*command).stderr

    write_jsonl(release, FOOD)
    assert "Applied. 1 document finished again." in run(*command).stderr
    assert list(project.documents()) == ORCHARD


@pytest.mark.parametrize(("answer", "done"), [("", 3), ("y", 0)])
def test_update_taxonomy_asks_on_a_terminal(tmp_path, monkeypatch, capsys, answer, done):
    project = make_project(tmp_path / "p", FOOD, ORCHARD)
    small = write_jsonl(tmp_path / "small.jsonl", [{"id": "saw", "label": "saw"}])
    keyboard, terminal = os.openpty()
    with (
        os.fdopen(keyboard, "w") as keys,
        os.fdopen(terminal) as stdin,
        suppress(click.ClickException),
    ):
        print(answer, file=keys, flush=True)
        monkeypatch.setattr(sys, "stdin", stdin)
        command = ["update-taxonomy", str(project.folder), "--taxonomy", str(small)]
        main(command, standalone_mode=False)
    assert "Retire 7 concepts and return 3 finished documents" in capsys.readouterr().err
    assert project.status()["done"] == done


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
