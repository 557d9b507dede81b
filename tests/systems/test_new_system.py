"""A new code system is one module and one line of the registry."""

from itertools import product

import pytest

from lmtc_assist.project import Document
from lmtc_assist.resources import BASE
from lmtc_assist.systems import SYSTEMS
from tests.samples import make_project
from tests.systems.toy_system import ShelfMarks

NAMES = ["".join(letters) for letters in product("bcfgkp", "aou", "lmr", "aou", "x")]
SHELVES = [{"id": f"SH-{n}", "label": name, "parents": []} for n, name in enumerate(NAMES)]
NOTE = Document("note", "Entry xalab, and nothing else.")
WORKER = (
    f"import runpy, sys; sys.path.append({str(BASE)!r});"
    "from lmtc_assist.systems import SYSTEMS;"
    "from tests.systems.toy_system import ShelfMarks; SYSTEMS.insert(0, ShelfMarks);"
    "runpy.run_module('lmtc_assist.jobs', run_name='__main__')"
)


@pytest.fixture(autouse=True)
def registered():
    SYSTEMS.insert(0, ShelfMarks)
    yield
    SYSTEMS.remove(ShelfMarks)


def in_review(project):
    return project.review_page.view("ana", NOTE.id, {"document": NOTE.id})


def test_its_spelling_terms_warning_and_action_show_in_review(tmp_path):
    imported = Document(NOTE.id, NOTE.text, known=("Shelf 7", "shelf 8"))
    with make_project(tmp_path / "p", SHELVES, [imported]) as project:
        view = in_review(project)
        assert [label["id"] for label in view["labels"]] == ["SH-7", "SH-8"]
        first = view["suggestions"][0]
        words = [NOTE.text[start:end] for start, end in first["passages"][0]["words"]]
        assert (first["id"], words) == ("SH-0", ["xalab"])
        (warning,) = view["warnings"]
        assert (warning["title"], warning["remedy"]) == ("Two shelves", "reorder")
        assert view["system"]["actions"] == {"principal": "main shelf"}
        mark = {"id": "e1", "kind": "principal", "document": "note", "payload": {"concept": "SH-7"}}
        assert project.review_page.hand_in("ana", [mark])["warnings"] == []


def test_it_leaves_other_taxonomies_alone(tmp_path):
    with make_project(tmp_path / "p", documents=[NOTE]) as project:
        assert in_review(project)["system"]["actions"] == {}
        assert project.checks.warnings(["apple", "pear"]) == []


def test_the_worker_recognises_it_and_the_ranker_learns_to_trust_its_terms(tmp_path):
    """No two documents share a label, so only the system's terms can lead to one."""
    finished = [
        Document(c["id"], f"Entry {c['label'][::-1]}, and nothing else.", labels=(c["id"],))
        for c in SHELVES[1:]
    ]
    with make_project(tmp_path / "p", SHELVES, [*finished, NOTE]) as project:
        launch = ["{python}", "-c", WORKER, "{job}"]
        started = project.training.start("quick", activate=True, launch=launch)
        job = project.training.wait(started.id)
        assert job.state == "done", job.message
        view = in_review(project)
        first = view["suggestions"][0]
        assert view["calibrated"]
        assert (first["id"], first["score"]) == ("SH-0", pytest.approx(0.9, abs=0.1))
