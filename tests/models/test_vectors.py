import shutil

import numpy as np
import pytest

from lmtc_assist.errors import InputError, UnavailableError
from lmtc_assist.models.runtime import Run
from lmtc_assist.models.vectors import embed_texts, word_vectors
from tests.models.small_transformer import build_transformer


@pytest.fixture
def transformer(tmp_path):
    return build_transformer(tmp_path / "model", ["cod", "oil", "##s"])


def test_texts_are_embedded_whatever_their_neighbours_and_then_cached(transformer, tmp_path):
    run, texts = Run(cache=tmp_path / "cache"), ["cod oil cods oils", "oil"]
    vectors = embed_texts(texts, transformer, run)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, rtol=1e-5)
    np.testing.assert_allclose(embed_texts(["oil"], transformer, run)[0], vectors[1], atol=1e-5)
    shutil.rmtree(transformer)
    np.testing.assert_array_equal(embed_texts(texts, transformer, run), vectors)
    with pytest.raises(UnavailableError, match="not on this machine"):
        embed_texts(["cod"], transformer, run)


@pytest.mark.parametrize("header", ["", "3 2\n"], ids=["GloVe", "word2vec"])
def test_a_file_comes_before_a_transformer(tmp_path, header):
    file = tmp_path / "vectors.txt"
    file.write_text(f"{header}Cod 3 4\ncod liver 1 1\noil 0 5\n")
    vectors = word_vectors(["oil", "cod", "hake"], 3, str(file), "never/loaded", Run())
    np.testing.assert_allclose(vectors[:2], [[0, 1, 0], [0.6, 0.8, 0]], rtol=1e-6)
    np.testing.assert_array_equal(vectors[2], word_vectors(["hake"], 3, None, None, Run())[0])


@pytest.mark.parametrize(
    ("content", "message"),
    [("oil 1 2\ncod 1 x\n", "line 2"), ("tea 1 2\n", "no word"), (None, "cannot read")],
)
def test_a_bad_file_is_explained(tmp_path, content, message):
    file = tmp_path / "vectors.txt"
    if content:
        file.write_text(content)
    with pytest.raises(InputError, match=message):
        word_vectors(["cod", "oil"], 2, str(file), None, Run())


def test_a_word_is_the_mean_of_its_pieces(transformer):
    cod, cods, oil, oils = word_vectors(["cod", "cods", "oil", "oils"], 8, "", transformer, Run())
    np.testing.assert_allclose(cods - oils, (cod - oil) / 2, atol=1e-5)


def test_words_start_random_without_their_transformer(tmp_path):
    notes = []
    vectors = word_vectors(["cod"], 8, None, str(tmp_path), Run(note=notes.append))
    np.testing.assert_array_equal(vectors, word_vectors(["cod"], 8, None, None, Run()))
    assert "start random" in notes[0]


@pytest.mark.pretrained
def test_the_recipes_real_encoder_places_synonyms_together():
    texts = ["heart attack", "myocardial infarction", "fishing quota"]
    try:
        vectors = embed_texts(texts, "sentence-transformers/all-MiniLM-L6-v2", Run())
    except UnavailableError as error:
        pytest.skip(str(error))
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.3
