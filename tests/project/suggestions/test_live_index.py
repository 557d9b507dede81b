"""A project that has been open through any changes ranks as it does when opened afresh."""

import random
from dataclasses import replace

import pytest

from lmtc_assist.project import Document, Project, upkeep
from tests.released.record import HERE
from tests.samples import ORCHARD, make_project


def scores(project, text):
    ((_, found),) = project.suggest(Document("query", text), top=20)
    return {suggestion.id: suggestion.score for suggestion in found}


def assert_as_if_reopened(project, text):
    with Project(project.folder) as reopened:
        assert scores(project, text) == pytest.approx(scores(reopened, text), rel=1e-3)


def test_a_remembered_text_follows_the_words_that_become_common(tmp_path):
    text = "The Apple Board met about a pear."
    with make_project(tmp_path / "p") as project:
        before = scores(project, text)["apple"]
        project.add(*(Document(f"m{n}", f"The Apple Board, meeting {n}.") for n in range(40)))
        assert scores(project, text)["apple"] < before / 2
        assert_as_if_reopened(project, text)
        project.team.delete([f"m{n}" for n in range(20)], "lead")
        assert_as_if_reopened(project, text)
        project.add(*(Document(f"m{n}", f"Another text, number {n}.") for n in range(20, 40)))
        project.imports.settle(project.imports.conflicts(), True)
        assert scores(project, text)["apple"] == pytest.approx(before, rel=1e-3)


def test_new_words_teach_a_large_project_at_once(tmp_path):
    chance = random.Random(0)
    words = [" ".join(f"w{chance.randrange(300)}" for _ in range(9)) for _ in range(600)]
    filler = [Document(f"f{n}", text, labels=("pear",)) for n, text in enumerate(words)]
    with make_project(tmp_path / "p", documents=filler) as project:
        text = "Scrumpy ferments in oak barrels."
        assert scores(project, text) == {}
        project.add(ORCHARD[2])
        assert scores(project, text)["cider"] > 0.3
        assert_as_if_reopened(project, text)
        for document in filler[:30]:
            project.review.decide(document.id, "reopen", "ana")
        project.review.decide("f3", "reject", "ana", concept="pear")
        assert_as_if_reopened(project, words[3])


def test_so_does_a_trained_one(tmp_path):
    with upkeep.restore(HERE / "0.2.0" / "trained.zip", tmp_path / "p") as project:
        text = "A derelict dredger at the crane."
        scores(project, text)
        taught = Document("t", "The derelict dredger sank.", labels=("buoy",))
        project.add(*(replace(taught, id=f"t{n}", title=f"Wreck {n}") for n in range(3)))
        project.review.decide("late1", "reopen", "ana")
        assert_as_if_reopened(project, text)
