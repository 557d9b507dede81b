from lmtc_assist.documents import Document
from lmtc_assist.suggest.linear import LinearTree
from lmtc_assist.text import Indexed, count_terms


def indexed(*pairs):
    return [Indexed.of(Document(text, text, labels=labels), "en") for text, labels in pairs]


def test_it_learns_words_and_is_saved_in_silence(tmp_path, capfd):
    documents = indexed(
        ("oak barrel", ("001.0",)),
        ("barrel hoop", ("001.0",)),
        ("ripe cellar", ("a b,c",)),
        ("cellar door", ("a b,c",)),
        ("unique", ("lonely",)),
    )
    LinearTree.train(documents, 1).save(tmp_path / "linear")
    texts = [count_terms("", text, "en") for text in ("a barrel", "a cellar", "strange")]
    found = LinearTree.load(tmp_path / "linear").predict(texts)
    assert [next(iter(scores), None) for scores in found] == ["001.0", "a b,c", None]
    assert capfd.readouterr() == ("", "")


def test_documents_that_share_no_word_train_nothing():
    assert LinearTree.train(indexed(("oak", ("a",)), ("elm", ("b",))), 1) is None
