import shutil
from dataclasses import replace

import numpy as np
import pytest

from lmtc_assist.documents import Document
from lmtc_assist.errors import InputError
from lmtc_assist.models.meta_lmtc.keywords import keywords
from lmtc_assist.models.meta_lmtc.model import load
from lmtc_assist.models.meta_lmtc.train import train
from lmtc_assist.models.runtime import Run
from lmtc_assist.taxonomy import Concept, Taxonomy
from lmtc_assist.text import Tfidf, analyze
from tests.models.meta_lmtc.harbour import TAXONOMY, WORDS, documents, recipe
from tests.models.meta_lmtc.test_model import scores
from tests.models.small_transformer import build_transformer

SYNONYMS = {"sprat": "herring", "lighter": "barge"}
"""Only the encoder knows these."""
SPRAT, LIGHTER = (Document("new", word) for word in SYNONYMS)


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return build_transformer(tmp_path_factory.mktemp("encoder"), WORDS, SYNONYMS)


def trained(encoder, finished=None, language="en", run=None, **changes):
    settings = recipe("tiny", meta="none", min_steps=20, encoder=str(encoder), **changes)
    return train(TAXONOMY, finished or documents(24), language, settings, run or Run())


@pytest.fixture(scope="module")
def model(encoder):
    return trained(encoder)


def path_scores(model, document):
    (found,) = model.semantic.score([analyze(document, "en")])
    return dict(zip(model.space.numbers, found.tolist(), strict=True))


def test_keywords_are_the_weightiest_words_in_the_order_of_the_text():
    def read(text):
        return analyze(Document("d", text), "en")

    texts = ["report on cod", "report on eel", "report on cod and eel", "report"]
    frequencies = Tfidf.fit([read(text).terms for text in texts])
    named = np.sort(read("cod eel report").tokens.ids)
    text = read("The report of 1987: Eels, cod and an eel, signed Olsen.")
    assert keywords(text, frequencies, named, 1) == ["eels"]
    assert keywords(text, frequencies, named, 2) == ["eels", "cod"]
    assert keywords(text, frequencies, named, 9) == ["report", "eels", "cod", "signed", "olsen"]
    assert keywords(text, frequencies, named, 9, known_only=True) == ["report", "eels", "cod"]
    assert keywords(read(""), frequencies, named, 9) == []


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


@pytest.mark.parametrize("name", ["semantic.npz", "encoder/model.safetensors"])
def test_a_damaged_file_is_reported(model, tmp_path, name):
    model.save(tmp_path)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:200])
    with pytest.raises(InputError, match="missing or damaged"):
        load(tmp_path, TAXONOMY)


def test_a_word_that_one_document_has_leaves_no_trace(encoder, tmp_path):
    first, *others = documents(24)
    saved = []
    for word in SYNONYMS:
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
