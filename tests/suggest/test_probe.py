"""A large project keeps the slow ways of reading a text only where they help."""

import random
from dataclasses import replace

import pytest

from lmtc_assist.documents import Document, Mark
from lmtc_assist.models.runtime import Run
from lmtc_assist.suggest.engine import Request
from lmtc_assist.suggest.training import probe
from lmtc_assist.text import as_example
from tests.suggest.test_ranker import (
    FINISHED,
    LEAVES,
    NOTE,
    SETTINGS,
    knowing,
    scores,
    train,
    using,
)

LARGE = replace(SETTINGS, documents=200)
"""The projects here have more documents than that."""


def plain(count):
    """Every concept that is named applies, half the time."""
    chance = random.Random(0)
    named = [chance.sample(LEAVES, 3) for _ in range(count)]
    return [
        Document(
            f"p{n}", f"We saw name{a}. We saw name{b}. Case {n}.", labels=(a, b, c)[: 2 + n % 2]
        )
        for n, (a, b, c) in enumerate(named)
    ]


PLAIN = plain(300)


@pytest.fixture(scope="module")
def lean():
    return train(PLAIN, replace(LARGE, details=False))


def test_cues_are_kept_where_they_decide_the_labels():
    ranking = train(FINISHED, LARGE)
    assert "denied" in ranking.ranker.wanted
    assert scores(using(knowing(FINISHED), ranking), NOTE)["a1"] < 0.1


@pytest.mark.parametrize("is_short", [True, False])
def test_details_are_in_doubt_only_where_texts_are_long(is_short):
    tried = []

    def collect(selections, _documents):
        tried.extend(selection.detailed for selection in selections)
        return dict.fromkeys(selections)

    assert probe.choose([], 300, False, is_short, False, collect, LARGE, Run()).detailed
    assert tried == ([] if is_short else [False, True])


def test_cues_that_decide_nothing_are_not_read():
    ranker = train(PLAIN).ranker
    assert ranker.parameters.detailed
    assert ranker.wanted.isdisjoint({"denied", "hedged", "historical", "family"})


def test_a_version_without_details_runs_none_of_them(lean):
    assert not lean.ranker.parameters.detailed
    assert {"near", "proximity"}.isdisjoint(lean.ranker.signals)
    assert set(list(scores(using(knowing(PLAIN), lean), NOTE))[:3]) == {"a1", "b2", "c3"}


@pytest.mark.parametrize(("count", "marked"), [(1, True), (6, False)])
def test_it_still_learns_an_abbreviation_from_the_next_document_on(lean, count, marked):
    suggester = using(knowing(PLAIN), lean)
    note = Document("note", "We saw namea1. We saw nameb2. Also QXR today.")
    assert scores(suggester, note).get("new0", 0) < 0.05
    for n, (label, other) in enumerate(zip(LEAVES[6:], LEAVES[:count], strict=False)):
        taught = Document(f"t{n}", f"QXR. We saw name{label} and name{other} in ward w{n}.")
        marks = (Mark("new0", ((0, 3),)),) * marked
        taught = replace(taught, labels=("new0", label, other), marks=marks)
        suggester.index.learn([as_example(taught, "en", revision=2 + n)])
    (found,) = suggester.suggest([note], Request(3))
    (new,) = (own for own in found if own.id == "new0")
    assert new.score > 0.3
    assert new.evidence.mentions[0].mark.words(note) == "QXR"
