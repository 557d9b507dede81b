import numpy as np
import pytest

from lmtc_assist.documents import Document
from lmtc_assist.models.meta_lmtc.train import prepare
from lmtc_assist.models.runtime import Run
from tests.models.meta_lmtc.harbour import CUES, TAXONOMY, documents, small

IDS = [concept.id for concept in TAXONOMY]


def sampler(texts, **changes):
    return prepare(TAXONOMY, texts, "en", small(**changes), Run())[2]


def generators(count):
    return map(np.random.default_rng, range(count))


@pytest.mark.parametrize("share", [0, 1])
@pytest.mark.parametrize(("count", "sizes"), [(30, (5, 3)), (4, (3, 1)), (2, (1, 1))])
def test_support_and_query_are_disjoint(share, count, sizes):
    episodes = sampler(documents(count), instance_share=share)
    for support, query in map(episodes.episode_documents, generators(20)):
        assert (len(support), len(query)) == sizes
        assert len({*support, *query}) == sum(sizes)


@pytest.mark.parametrize(("share", "expected"), [(1, 0.02), (0, 0.75), (0.25, 0.57)])
def test_label_sampling_finds_the_rare_concept(share, expected):
    """By label, each of two draws takes the one eel with a chance of about a half."""
    texts = [Document(str(n), "report", labels=("cod" if n else "eel",)) for n in range(100)]
    episodes = sampler(texts, instance_share=share, support=1, query=1)
    found = [0 in np.concatenate(episodes.episode_documents(r)) for r in generators(1_000)]
    assert np.mean(found) == pytest.approx(expected, abs=0.04)


def test_simple_ext_asks_only_about_the_labels_of_its_support_set():
    def zero_shot(meta):
        episodes = map(sampler(documents(30), meta=meta, support=2).episode, generators(5))
        return [
            set(e.query.concepts) - set(e.support.concepts[e.support.targets.any(axis=0)])
            for e in episodes
        ]

    assert all(zero_shot("meta-lmtc"))
    assert not any(zero_shot("simple-ext"))


def test_an_open_document_teaches_only_what_was_decided():
    texts = [
        Document("done", "a", labels=("cod", "eel"), rejected=("tuna",)),
        Document("open", "b", known=("ferry", "sea"), rejected=("cod", "barge")),
    ]
    batch = sampler(texts, rejection_weight=3.0).batch(np.arange(2), np.random.default_rng(0))
    taught = [
        {IDS[c]: (target, 2 * weight) for c, target, weight in zip(*row, strict=True) if weight}
        for row in zip([batch.concepts] * 2, batch.targets, batch.weights, strict=True)
    ]
    assert taught[0] == {"cod": (1, 1), "eel": (1, 1), "tuna": (0, 3), "ferry": (0, 1)}
    assert taught[1] == {"ferry": (1, 1), "cod": (0, 3), "barge": (0, 3)}


def test_sampled_negatives_stand_for_all_the_others():
    batch = sampler(documents(30), negatives=2).batch(np.arange(1), np.random.default_rng(0))
    assert len(batch.concepts) == 3
    assert batch.weights.sum() == len(CUES)
