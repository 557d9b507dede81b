from dataclasses import replace

import numpy as np

from lmtc_assist.documents import Document
from lmtc_assist.suggest.bitsets import Bitsets
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.taxonomy import Concept, Taxonomy
from lmtc_assist.text import as_example

ODD, LABELLED = 0, 1


def keys_of(documents):
    pairs = [(ODD, n) for n, d in enumerate(documents) if int(d.id) % 2]
    pairs += [(LABELLED, n) for n, d in enumerate(documents) if "a" in d.accepted]
    return np.array(pairs, int).reshape(-1, 2).T


def test_counts_follow_finished_corrected_and_reopened_documents():
    index = CorpusIndex(Taxonomy([Concept("a", "apple"), Concept("p", "pear")]), "en")
    sets = index.signal(lambda _: Bitsets(2, keys_of))
    documents = [Document(str(n), "text", labels=("a",) if n % 3 else ()) for n in range(300)]
    index.learn(as_example(document, "en") for document in documents)
    changed = [replace(documents[1], labels=("p",)), replace(documents[5], labels=None)]
    index.learn(as_example(document, "en") for document in changed)

    visible = index.visible(lambda d: d.id == "7")
    others = sets.others("11", visible)
    assert sets.count(np.array([[ODD, ODD], [ODD, LABELLED]]), others).tolist() == [147, 96]
    assert sets.count(np.array([[ODD]]), sets.having(np.array([LABELLED]), others)) == 96
    assert index.usage(np.array([0, 1]), "11", visible)["frequency"].tolist() == [200 - 4, 1]
