import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from lmtc_assist.text import Tfidf
from lmtc_assist.text.features import name_terms
from lmtc_assist.text.inverted_index import InvertedIndex

WORDS = st.lists(st.sampled_from(["fish", "net", "quota", "cod", "sea", "port"])).map(" ".join)
TERMS = st.builds(name_terms, WORDS, WORDS, st.just("en"))
CHANGES = st.dictionaries(st.sampled_from("abcdefgh"), TERMS | st.none())


@settings(deadline=None, derandomize=True, database=None)
@given(st.lists(CHANGES, max_size=6), TERMS)
def test_after_any_changes_the_cosines_are_those_of_a_fresh_fit(changes, query):
    index, texts = InvertedIndex(), {}
    for changed in changes:
        index.update(changed)
        texts = {name: terms for name, terms in (texts | changed).items() if terms is not None}
    tfidf = Tfidf.fit(list(texts.values()))
    asked = tfidf.transform([query])
    expected = (tfidf.transform(list(texts.values())) @ asked.T).toarray().ravel()
    expected *= np.sqrt(asked.nnz / max(len(query), 1))
    found = dict.fromkeys("abcdefgh", 0)
    for name, similarity in zip(index.ids, index.similarities(query), strict=True):
        found[name] += similarity
    assert np.allclose([found.pop(name) for name in texts], expected, atol=1e-5)
    assert not any(found.values())
