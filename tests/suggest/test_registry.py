"""A new signal is one module and one line of the registry."""

import random

import pytest

from lmtc_assist.project import Document
from lmtc_assist.resources import BASE
from lmtc_assist.suggest.signals import SIGNALS
from tests.samples import make_project
from tests.suggest.toy_signal import Mirror, TrainedMirror

NOTE = Document("note", "Entry raepxq, and nothing else.")
WORKER = (
    f"import runpy, sys; sys.path.append({str(BASE)!r});"
    "from lmtc_assist.suggest.signals import SIGNALS;"
    "from tests.suggest.toy_signal import TrainedMirror; SIGNALS.append(TrainedMirror);"
    "runpy.run_module('lmtc_assist.jobs', run_name='__main__')"
)


@pytest.fixture
def register():
    before = list(SIGNALS)
    yield SIGNALS.append
    SIGNALS[:] = before


def first_in_review(project):
    first = project.review_page.view("ana", NOTE.id, {"document": NOTE.id})["suggestions"][0]
    (passage,) = first["passages"]
    return first["id"], first["score"], [NOTE.text[a:b] for a, b in passage["words"]]


def test_a_signal_with_a_fixed_weight_shows_in_review_at_once(tmp_path, register):
    register(Mirror)
    with make_project(tmp_path / "p", documents=[NOTE]) as project:
        assert first_in_review(project) == ("pear", pytest.approx(0.5, abs=0.01), ["raep"])


def test_the_worker_trains_it_and_the_ranker_learns_to_trust_it(tmp_path, register):
    """No two documents share the word that betrays their label, so no other signal can."""
    register(TrainedMirror)
    chance = random.Random(0)
    labels = chance.choices(["apple", "pear", "cider", "ladder"], k=150)
    finished = [
        Document(str(n), f"Entry {c[::-1]}x{n}.", labels=(c,)) for n, c in enumerate(labels)
    ]
    with make_project(tmp_path / "p", documents=[*finished, NOTE]) as project:
        launch = ["{python}", "-c", WORKER, "{job}"]
        job = project.training.wait(
            project.training.start("quick", activate=True, launch=launch).id
        )
        assert job.state == "done", job.message
        assert first_in_review(project) == ("pear", pytest.approx(0.9, abs=0.1), ["raep"])
        assert project.suggesting.current().calibrated
