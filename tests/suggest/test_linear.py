import pytest

from lmtc_assist.documents import Document
from lmtc_assist.suggest.signals import omikuji_tree
from lmtc_assist.suggest.signals.linear import LinearTree
from lmtc_assist.text import Tfidf, as_example
from lmtc_assist.text.features import name_terms


def indexed(*pairs):
    return [as_example(Document(text, text, labels=labels), "en") for text, labels in pairs]


def test_it_learns_words_and_is_saved_in_silence(tmp_path, capfd):
    documents = indexed(
        ("oak barrel", ("001.0",)),
        ("barrel hoop", ("001.0",)),
        ("ripe cellar", ("a b,c",)),
        ("cellar door", ("a b,c",)),
        ("unique", ("lonely",)),
    )
    LinearTree.train(documents, 1).save(tmp_path)
    texts = [name_terms("", text, "en") for text in ("a barrel", "a cellar", "strange")]
    tree = LinearTree.load(tmp_path)
    best = [[tree.concepts[row] for row in found.rows[:1]] for found in tree.predict(texts)]
    assert best == [["001.0"], ["a b,c"], []]
    assert capfd.readouterr() == ("", "")


def test_documents_that_share_no_word_train_nothing():
    assert LinearTree.train(indexed(("oak", ("a",)), ("elm", ("b",))), 1) is None


@pytest.mark.parametrize(("count", "concepts", "flat"), [(3_100, 1_000, False), (900, 300, True)])
def test_the_arrays_score_as_omikuji_does(count, concepts, flat):
    texts = [name_terms("", f"w{n % concepts} x{n % 7} y{n % 11}", "en") for n in range(count)]
    tfidf = Tfidf.fit(texts)
    vectors = tfidf.transform(texts)
    tree = omikuji_tree.fit(vectors, [[n % concepts] for n in range(count)], concepts, 1)
    ours = LinearTree(tfidf, list(range(concepts)), *omikuji_tree.classifiers(tree, concepts))
    assert (ours.routes.shape[1] == 1) == flat
    for n, found in enumerate(ours.predict(texts[:5])):
        scores = dict(zip(found.rows.tolist(), found.scores.tolist(), strict=True))
        pairs = list(zip(vectors[[n]].indices.tolist(), vectors[[n]].data.tolist(), strict=True))
        theirs = dict(tree.predict(pairs, beam_size=concepts, top_k=5))
        assert {concept: scores[concept] for concept in theirs} == pytest.approx(theirs, rel=1e-4)
