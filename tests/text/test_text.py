import numpy as np
import pytest

from lmtc_assist.text import Tfidf, analyzer, count_terms, sentences


def test_stems_follow_the_language_and_ignore_accents():
    assert analyzer("en-GB").stems("The Fractures of ribs") == ["fractur", "rib"]
    assert analyzer("es").stems("las infecciones") == analyzer("es").stems("Infección")
    assert analyzer("fr").stems("pe\u0302che") == analyzer("fr").stems("pêche")
    assert analyzer("zh").stems("农业 2020") == ["农", "业", "2020"]


def test_sentences_cover_a_text_without_punctuation():
    text = "One. Two!\n\n" + "word " * 300
    spans = list(sentences(text))
    assert [text[a:b] for a, b in spans[:2]] == ["One.", "Two!"]
    assert max(b - a for a, b in spans) <= 600
    assert sum(text[a:b].count("word") for a, b in spans) == 300


def test_rows_have_unit_length_and_the_title_its_share():
    texts = [count_terms("Pear tax", "apple apple pear", "en"), count_terms("", "apple", "en")]
    tfidf = Tfidf.fit(texts)
    rows = tfidf.transform([*texts, count_terms("", "", "en")], title_share=0.3).toarray()
    assert np.linalg.norm(rows, axis=1) == pytest.approx([1, 1, 0])
    title = tfidf.columns(["pear", "tax", "pear tax"], in_title=True)
    assert (rows[0, title] ** 2).sum() == pytest.approx(0.3)
    assert tfidf.columns(["plum"]).tolist() == [-1]
