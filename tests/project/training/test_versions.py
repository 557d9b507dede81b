import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import pytest
from click.testing import CliRunner
from starlette.applications import Starlette
from starlette.testclient import TestClient

from lmtc_assist.api.routes import rest_routes
from lmtc_assist.cli import main
from lmtc_assist.documents import is_held_out
from lmtc_assist.project import Document, Home, Project, UserError, upkeep
from tests.jobs.trained import IDLE, RELEASED, add_copy, flip_a_byte, released_project
from tests.released.trained import documents
from tests.samples import write_jsonl

NOTE = Document("note", "A ferry and a buoy.")
WEIGHTS = "tamlec/weights.safetensors"


@pytest.fixture
def project(tmp_path):
    with released_project(tmp_path / "home" / "p") as opened:
        opened.add(NOTE)
        yield opened


@pytest.fixture
def gold(tmp_path):
    return write_jsonl(
        tmp_path / "gold.jsonl", [{"id": "g", "text": "A buoy.", "labels": ["buoy"]}]
    )


def run(project, command, *words):
    return CliRunner().invoke(main, [command, str(project.folder), *map(str, words)])


def rest(project):
    routes = rest_routes(Home(project.folder.parent), lambda: None, False)
    return TestClient(Starlette(routes=routes), "http://127.0.0.1/v1/projects")


def test_every_kind_of_damage_is_found_once_a_version_has_loaded(project, tmp_path):
    versions, folder = project.training.versions, project.folder / "models" / "v3"
    assert upkeep.check(project) == []
    sound = shutil.copytree(folder, tmp_path / "sound")
    for cause, harm in {
        f"{WEIGHTS} has changed": lambda: flip_a_byte(folder / WEIGHTS),
        "the part ranker is missing": lambda: shutil.rmtree(folder / "ranker"),
        "tamlec/tasks.json is missing": (folder / "tamlec" / "tasks.json").unlink,
        "the part more does not belong to it": (folder / "more").mkdir,
        "ranker/fixed-weights does not belong to it": (folder / "ranker" / "fixed-weights").touch,
        "manifest.json is missing or has changed": lambda: flip_a_byte(folder / "manifest.json"),
        "its folder is missing": lambda: shutil.rmtree(folder),
    }.items():
        harm()
        assert versions.faults() == [f"The model v3 could not be loaded ({cause})."]
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(sound, folder)
    (folder / ".DS_Store").touch()
    assert versions.faults() == []


def test_nothing_carries_on_as_if_a_damaged_model_were_there(project, gold, tmp_path):
    shutil.move(project.folder / "models" / "v3" / "ranker", tmp_path)
    fault = "The model v3 could not be loaded (the part ranker is missing)."
    for words in (
        ["check"],
        ["suggest", gold],
        ["evaluate", gold],
        ["preindex"],
        ["preindex", "--apply", "--curator", "lead"],
        ["audit"],
        ["adapt", "--tat", "harbour", "--launch", "true {job}"],
        ["train", "--only", "tamlec", "--launch", "true {job}"],
        ["models", "--activate", "v3"],
        ["backup", tmp_path / "b.zip"],
    ):
        result = run(project, *words)
        assert (result.exit_code, fault in result.output) == (1, True), words
    assert (project.preindexing.runs(), len(project.training.jobs())) == ([], 3)
    with upkeep.restore(tmp_path / "b.zip", tmp_path / "restored") as restored:
        assert list(restored.review.events()) == list(project.review.events())
    status = json.loads(run(project, "status", "--json").stdout)
    assert (status["model"], status["fault"]) == (None, fault)
    assert ["DAMAGED" in line for line in run(project, "models").stdout.splitlines()] == [1, 0, 0]

    client = rest(project)
    refusal = client.post("p/suggest", data={"text": NOTE.text})
    assert (refusal.status_code, client.get("p").json()["is_trained"]) == (503, False)
    assert refusal.json()["detail"].startswith(fault)
    assert (project.suggesting.current().engines, project.suggesting.version) == (
        ["combined"],
        None,
    )
    assert project.suggesting.notes[0].startswith(fault)

    shutil.move(tmp_path / "ranker", project.folder / "models" / "v3")
    assert client.post("p/suggest", data={"text": NOTE.text}).status_code == 200
    assert project.suggesting.current().calibrated


def test_a_version_that_does_not_load_gets_no_checksums_and_is_not_rolled_back_to(project):
    versions = project.training.versions
    (versions.folder / "v2" / WEIGHTS).write_bytes(b"torn")
    with pytest.raises(UserError, match=r"v2 could not be loaded.*Delete v2 to roll back past it"):
        versions.roll_back()
    assert (versions.active_name(), versions.get("v2").checksums) == ("v3", None)
    versions.delete("v2")
    assert versions.roll_back() == "v1"


def test_a_waiting_adaptation_keeps_no_part_that_was_damaged_meanwhile(project):
    job = project.training.adapt("harbour", launch=IDLE)
    flip_a_byte(project.folder / "models" / "v3" / "meta-lmtc" / "weights.safetensors")
    assert "meta-lmtc/weights.safetensors has changed" in project.training.wait(job.id).message


def test_a_signal_that_this_machine_lacks_is_told_of(project, gold, tmp_path):
    ranker = project.folder / "models" / "v3" / "ranker"
    about = json.loads((ranker / "model.json").read_text())
    (ranker / "model.json").write_text(json.dumps(about | {"parts": [*about["parts"], "semantic"]}))
    (ranker / "semantic").mkdir()
    (tmp_path / "encoder").mkdir()  # Empty, so that no hub is asked.
    semantic = {"encoder": str(tmp_path / "encoder"), "characters": 9, "concepts": ["buoy"]}
    write_jsonl(ranker / "semantic" / "about.json", [semantic])
    np.save(ranker / "semantic" / "vectors.npy", np.ones((1, 2)))
    lacking = "is not on this machine"
    for words in (
        ["check"],
        ["suggest", gold],
        ["evaluate", gold],
        ["preindex", "--sample", 1],
        ["preindex", "--apply", "--curator", "lead"],
        ["models", "--activate", "v3"],
    ):
        assert run(project, *words).output.count(lacking) == 1, words
    assert lacking in rest(project).post("p/suggest", data={"text": "A"}).headers["Model-Warnings"]


def test_evaluate_leaves_out_the_texts_that_the_model_trained_on(project):
    early = list(documents("early", 60, 1))
    held_out = [document for document in early if is_held_out(document.text)]
    learned = [replace(d, id="renamed") for d in early if d not in held_out][:5]
    later = [d for d in documents("later", 4, 9) if not is_held_out(d.text)]
    project.add(*later)
    said = []
    found = project.evaluate(*learned, *held_out, *later, warn=said.append)
    assert found == project.evaluate(*held_out, *later) | {"trained_on": 5}
    assert found["documents"] == len(held_out + later)
    assert said == ["v3 was trained on 5 of these texts. The figures leave them out."]
    with pytest.raises(UserError, match="v3 was trained on all 5 of these texts"):
        project.evaluate(*learned)
    found = project.evaluate(*learned, include_trained=True, warn=said.append)
    assert (found["documents"], found["trained_on"]) == (5, 5)
    assert "flatter" in said[-1]
    project.training.versions.activate("v1")
    assert project.evaluate(*documents("late", 5, 2))["trained_on"] == 0


def test_a_job_says_what_has_become_of_its_version(project):
    job, versions = add_copy(project, activate=False), project.training.versions
    versions.activate("v4")
    versions.roll_back()
    assert project.training.job(job.id).message == "v4 was activated after its job ended."
    versions.delete("v4")
    assert project.training.job(job.id).message == "v4 has been deleted."


def test_the_upgrade_corrects_the_notices_of_earlier_jobs(tmp_path):
    with ZipFile(RELEASED) as packed:
        packed.extractall(tmp_path)
    with closing(sqlite3.connect(tmp_path / "project.db")) as db, db:
        db.execute("UPDATE jobs SET message = version || ' is ready, but was not activated: so.'")
        db.execute("DELETE FROM versions WHERE name = 'v1'")
        db.execute("UPDATE versions SET previous = NULL")
    with Project(tmp_path) as project:
        assert [job.message for job in project.training.jobs()] == [
            "v3 was activated after its job ended.",
            "v2 is ready, but was not activated: so.",
            "v1 has been deleted.",
        ]
