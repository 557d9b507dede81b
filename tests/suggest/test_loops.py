"""The compiled loops agree with the plain arithmetic that they stand for."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from lmtc_assist.suggest.arrays import cells, sum_rows
from lmtc_assist.text import Tfidf
from lmtc_assist.text.cosines import cosines
from lmtc_assist.text.features import name_terms
from lmtc_assist.text.lookup import Lookup

seeded = settings(deadline=None, derandomize=True, database=None)
HASHES = st.integers(0, 2**32 - 1)
TEXTS = st.lists(st.sampled_from(["fish", "net", "quota", "cod", "of", "sea"])).map(" ".join)


@seeded
@given(st.lists(HASHES, unique=True), st.lists(HASHES))
def test_a_lookup_finds_what_a_list_does(ids, others):
    found = Lookup(np.array(ids, np.uint32)).find(np.array(others + ids, np.uint32))
    assert found.tolist() == [ids.index(x) if x in ids else -1 for x in others + ids]


@seeded
@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=6))
def test_cosines_are_the_products_of_unit_rows(documents):
    texts = [name_terms(title, text, "en") for title, text in documents]
    tfidf = Tfidf.fit(texts)
    vectors = tfidf.transform(texts).toarray()
    whole = cosines(tfidf, texts).sum(axis=0)
    assert np.allclose(whole, vectors @ vectors.T, atol=1e-5)
    assert np.allclose(whole.diagonal(), [len(terms) > 0 for terms in texts], atol=1e-5)


def test_sparse_rows_are_those_of_scipy():
    matrix = sparse.random_array((30, 20), density=0.1, rng=0, dtype=np.float32).tocsr()
    rows, weights = np.array([29, 3, 3, 0, 11]), np.arange(5.0)
    assert np.allclose(sum_rows(matrix, rows, weights), weights @ matrix[rows])
    owners, columns, values = cells(matrix, rows)
    dense = np.zeros((5, 20), np.float32)
    dense[owners, columns] = values
    assert (dense == matrix[rows].toarray()).all()
