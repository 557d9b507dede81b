import shutil
from dataclasses import replace

import numpy as np
import pytest

from lmtc_assist.documents import Document
from lmtc_assist.errors import InputError
from lmtc_assist.models.meta_lmtc.model import load
from lmtc_assist.models.meta_lmtc.semantic import Keywords
from lmtc_assist.models.meta_lmtc.train import train
from lmtc_assist.models.runtime import Run
from lmtc_assist.taxonomy import Concept, Taxonomy
from lmtc_assist.text import Tfidf, analyze
from tests.models.meta_lmtc.harbour import TAXONOMY, WORDS, documents, recipe
from tests.models.meta_lmtc.test_model import scores
from tests.models.small_transformer import build_transformer

SYNONYMS = {"sprat": "herring", "lighter": "barge"}
"""Only the encoder knows what these mean."""
SPRAT, LIGHTER = (Document("new", word) for word in SYNONYMS)


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return build_transformer(tmp_path_factory.mktemp("encoder"), WORDS, SYNONYMS)


def with_synonyms(finished, times):
    more = [replace(d, text=f"{d.text} {' '.join(SYNONYMS)}") for d in finished[:times]]
    return [*more, *finished[times:]]


def trained(encoder, finished=None, language="en", run=None, **changes):
    settings = recipe("tiny", meta="none", min_steps=20, encoder=str(encoder), **changes)
    return train(
        TAXONOMY, finished or with_synonyms(documents(24), 2), language, settings, run or Run()
    )


@pytest.fixture(scope="module")
def model(encoder):
    return trained(encoder)


def path_scores(model, document):
    path, concepts = model.semantic, list(model.space.numbers)
    (vector,) = path.embed([analyze(document, "en").terms])
    found = path.score(vector, path.columns(model.space.taxonomy, concepts))
    return dict(zip(concepts, found.tolist(), strict=True))


def test_a_texts_vector_is_that_of_its_weightiest_words():
    def read(text):
        return analyze(Document("d", text), "en").terms

    texts = ["report on cod", "report on eel", "report on cod and eel", "report"]
    weights = Tfidf.fit(list(map(read, texts)))
    columns = weights.columns(["eel", "cod", "report"])
    text = read("The report of 1987: Eels, cod and an eel, signed Olsen.")
    one, two, every = (Keywords(weights, np.eye(3), n).embed([text])[0, columns] for n in (1, 2, 9))
    assert one.tolist() == [1, 0, 0]
    assert two[0] / two[1] == pytest.approx(1 + np.log(2))
    assert two[2] == 0 < every[2] < every[1]
    assert not Keywords(weights, np.eye(3), 9).embed([read(""), read("Olsen")]).any()


def test_a_text_with_no_known_word_favours_no_meaning(model):
    assert not model.semantic.embed([analyze(Document("d", "Olsen"), "en").terms]).any()


def test_an_unseen_concept_is_found_by_a_word_that_none_of_its_names_has(model):
    assert list(scores(model, SPRAT, among=SYNONYMS.values())) == ["herring", "barge"]
    assert list(scores(model, LIGHTER, among=SYNONYMS.values())) == ["barge", "herring"]


def test_seen_concepts_score_as_they_do_without_the_path(model):
    seen = ["cod", "ferry"]
    assert scores(model, among=seen) == pytest.approx(scores(trained(""), among=seen), rel=1e-4)


def test_a_saved_model_needs_no_pretrained_one_and_follows_ids(encoder, tmp_path):
    copy = shutil.copytree(encoder, tmp_path / "pretrained")
    model = trained(copy)
    shutil.rmtree(copy)
    model.save(tmp_path)
    assert scores(load(tmp_path, TAXONOMY), SPRAT) == pytest.approx(scores(model, SPRAT))
    added = [Concept("young", "whitebait", ("herring",)), Concept("apart", "lighthouse")]
    later = path_scores(load(tmp_path, Taxonomy([*added, *reversed(list(TAXONOMY))])), SPRAT)
    before = path_scores(model, SPRAT)
    assert later == pytest.approx(before | {"young": before["herring"], "apart": 0}, abs=1e-6)


def test_a_damaged_file_is_reported(model, tmp_path):
    model.save(tmp_path)
    (tmp_path / "semantic.npz").write_bytes((tmp_path / "semantic.npz").read_bytes()[:200])
    with pytest.raises(InputError, match="missing or damaged"):
        load(tmp_path, TAXONOMY)


@pytest.mark.parametrize("words", [SYNONYMS, SYNONYMS.values()], ids=["unnamed", "named"])
def test_a_word_that_one_document_has_leaves_no_trace(encoder, tmp_path, words):
    first, *others = documents(24)
    saved = []
    for word in words:
        model = trained(encoder, [replace(first, text=f"{first.text} {word}"), *others])
        (tmp_path / word).mkdir()
        model.save(tmp_path / word)
        with np.load(tmp_path / word / "semantic.npz") as arrays:
            saved.append(dict(arrays))
    np.testing.assert_equal(*saved)


def test_without_its_encoder_the_bag_trains_with_a_note(tmp_path):
    notes = []
    model = trained(tmp_path, run=Run(note=notes.append))
    assert scores(model) == scores(trained(""))
    assert ["without its semantic path" in note for note in notes] == [True]
    model.save(tmp_path)
    assert scores(load(tmp_path, TAXONOMY)) == scores(model)


def test_another_language_takes_only_the_multilingual_encoder(encoder):
    assert trained(encoder, language="es").semantic is None
    assert trained("", language="es", multilingual_encoder=encoder).semantic is not None
