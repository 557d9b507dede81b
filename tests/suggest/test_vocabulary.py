"""What a project has learned can be listed, searched and blocked."""

import pytest

from lmtc_assist.project import Document, Mark
from lmtc_assist.suggest import vocabulary
from lmtc_assist.suggest.vocabulary import LearnedPhrase, Meaning
from tests.samples import make_project
from tests.suggest.test_phrases import CODES, VISITS, mark


@pytest.fixture
def clinic(tmp_path):
    return make_project(tmp_path / "clinic", CODES)


def index(project):
    return project.suggesting.current().index


def visits(project, word="ZQX"):
    for n, (text, other) in enumerate(VISITS):
        project.add(Document(f"v{n}", text.format(word), labels=("I10", other)))


def test_a_marked_phrase_has_its_usual_spelling_and_its_counts(clinic):
    for n, word in enumerate(["zqx", "ZQX", "ZQX"]):
        mark(clinic, f"Takes {word} daily, visit {n}.", "I10", word, f"m{n}")
    wrong = (Mark("I10", ((0, 3),)),)
    clinic.add(
        Document("hit", "ZQX again.", labels=("I10",)),
        Document("miss", "ZQX in the family.", labels=("R05",), wrong_marks=wrong),
    )
    assert vocabulary.phrases_of(index(clinic), "I10") == [LearnedPhrase("I10", "ZQX", 3, 4, 5, 1)]
    assert vocabulary.phrases_of(index(clinic), "J45") == []
    assert vocabulary.marked_for(index(clinic), "I10", lambda d: d.id != "m0") == [
        Meaning("I10", "zqx", 1)
    ]


def test_a_phrase_is_guessed_from_labels_alone(clinic):
    visits(clinic)
    assert vocabulary.phrases_of(index(clinic), "I10") == [LearnedPhrase("I10", "ZQX", 0, 5, 5, 0)]
    assert vocabulary.meanings_of(index(clinic), "zqx") == [Meaning("I10", "zqx", 0)]
    for words in ("ZQX tablets", "zq", "patient", "the", ""):
        assert vocabulary.meanings_of(index(clinic), words) == []


def test_words_that_a_line_end_broke_are_listed_whole(clinic):
    marks = (Mark("I10", ((6, 18),)),)
    clinic.add(Document("d", "Known hypopie-\nsis, on tablets.", known=("I10",), marks=marks))
    (found,) = vocabulary.phrases_of(index(clinic), "I10")
    assert found.words == "hypopiesis"
    assert vocabulary.completions_of(index(clinic), "hypopies")[0].concept == "I10"


def test_the_meaning_that_was_marked_most_comes_first(clinic):
    for n, concept in enumerate(["G35", "R05", "R05"]):
        mark(
            clinic,
            f"Her letter says Tension élevée at visit {n}.",
            concept,
            "Tension élevée",
            f"m{n}",
        )
    expected = [Meaning("R05", "Tension élevée", 2), Meaning("G35", "Tension élevée", 1)]
    assert vocabulary.meanings_of(index(clinic), "elevee tensions") == expected
    assert vocabulary.completions_of(index(clinic), "TENSION  ele") == expected
    for typed in ("t", "ele", "tension x"):
        assert vocabulary.completions_of(index(clinic), typed) == []
