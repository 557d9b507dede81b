from dataclasses import replace

import numpy as np

from lmtc_assist.documents import Document
from lmtc_assist.suggest.precedents import Precedents
from lmtc_assist.suggest.terms import TermIndex
from lmtc_assist.taxonomy import Concept, Taxonomy
from lmtc_assist.text import Indexed


def test_counts_follow_finished_corrected_and_reopened_documents():
    index = TermIndex(Taxonomy([Concept("a", "apple"), Concept("p", "pear")]), "en")
    precedents = Precedents(index)
    documents = [
        Document(str(n), "apple" if n % 2 else "pear", labels=("a",) if n % 3 else ())
        for n in range(300)
    ]
    precedents.update(Indexed.of(document, "en") for document in documents)
    changed = [replace(documents[1], labels=("p",)), replace(documents[5], labels=None)]
    precedents.update(Indexed.of(document, "en") for document in changed)

    visible = precedents.without(precedents.visible(lambda d: d.id == "7"), "11")
    keys = np.array([index.vocabulary["appl"], precedents.first_concept_key + index.row["a"]])
    assert precedents.count(keys[[[0, 0], [0, 1]]], visible).tolist() == [150 - 3, 100 - 4]
    assert precedents.count(keys[None, :1], precedents.having(keys[1:], visible)) == 100 - 4
    assert precedents.frequency(np.array([0, 1]), visible).tolist() == [200 - 4, 1]
