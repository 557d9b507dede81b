import numpy as np
import pytest

from lmtc_assist.text import Tfidf, stemmer
from lmtc_assist.text.features import name_terms


def test_stems_follow_the_language_and_ignore_accents():
    assert stemmer("en-GB").stems("The Fractures of ribs") == ["fractur", "rib"]
    assert stemmer("es").stems("las infecciones") == stemmer("es").stems("Infección")
    assert stemmer("fr").stems("pe\u0302che") == stemmer("fr").stems("pêche")
    assert stemmer("zh").stems("农业 2020") == ["农", "业", "2020"]


def test_rows_have_unit_length_and_the_title_its_share():
    texts = [name_terms("Pear tax", "apple apple pear", "en"), name_terms("", "apple", "en")]
    tfidf = Tfidf.fit(texts)
    rows = tfidf.transform([*texts, name_terms("", "", "en")], title_share=0.3).toarray()
    assert np.linalg.norm(rows, axis=1) == pytest.approx([1, 1, 0])
    title = tfidf.columns(["pear", "tax", "pear tax"], in_title=True)
    assert (rows[0, title] ** 2).sum() == pytest.approx(0.3)
    assert tfidf.columns(["plum"]).tolist() == [-1]
