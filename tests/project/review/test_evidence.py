import pytest

from lmtc_assist.errors import UserError
from lmtc_assist.project import Document
from lmtc_assist.project.review.cards import Cards
from lmtc_assist.project.review.evidence.passages import passages
from lmtc_assist.suggest.evidence import Mention
from lmtc_assist.text import Span
from tests.samples import make_project

TEXT = "🍐 No pippin. Pippins ripen by the orchard ladder. A press. Pe. Pi" + " An apple." * 5


@pytest.fixture
def project(tmp_path):
    with make_project(tmp_path / "food", documents=[Document("one", TEXT)]) as made:
        yield made


def mentions(project, concept):
    query = {"document": "one", "curator": "ana", "concept": concept}
    return project.review_page.mentions(query)["passages"]


def meanings(project, words=None, **query):
    if words:
        query["spans"] = f"{TEXT.index(words)}-{TEXT.index(words) + len(words)}"
    about = {"mode": "words", "token": "1", "document": "one", "curator": "ana", "field": "text"}
    return [card["id"] for card in project.review_page.choices(about | query)["cards"]]


def quoted(passage):
    return [TEXT[start:end] for start, end in passage["words"]]


def test_a_view_has_a_few_passages_and_the_rest_are_looked_up_with_denials_last(project):
    cards = {card["id"]: card for card in project.review_page.view("ana", "one")["suggestions"]}
    assert (len(cards["apple"]["passages"]), cards["apple"]["morePassages"]) == (3, True)
    assert not cards["ladder"]["morePassages"]
    found = mentions(project, "apple")
    assert [passage["absent"] for passage in found] == [False] * 6 + [True]
    assert quoted(found[-1]) == ["pippin"]


def test_adjacent_words_are_one_span_and_one_word_of_a_name_is_stray(project):
    (ladder,), (press,) = mentions(project, "ladder"), mentions(project, "cider")
    assert (quoted(ladder), ladder["stray"]) == (["orchard ladder"], False)
    assert (quoted(press), press["stray"]) == (["press"], True)


def test_a_word_of_the_name_that_recurs_in_the_sentence_is_left_out(project):
    document = Document("two", "In the orchard stood an orchard ladder.")
    found = project.suggesting.current().mentions(document, "ladder")
    (passage,) = passages(Cards(project.data), document, found)
    assert passage["words"] == [(24, 38)]


def test_a_learned_phrase_is_no_term_and_words_found_twice_come_once(project):
    span = Span("text", 5, 11)
    found = [Mention((span,), "apple", by, (), span, "pippin") for by in ("phrases", "names")]
    (passage,) = passages(Cards(project.data), project.document("one"), found)
    assert (passage["learned"], passage["nonPreferred"]) == (True, False)


def test_selected_words_get_the_engines_meanings_and_those_of_search(project):
    assert meanings(project, "Pippins ripen")[0] == "apple"
    assert meanings(project, "press") == ["cider"]
    assert meanings(project, "Pe") == []  # Search alone would take it for the start of "pear".


def test_a_blind_review_gets_search_and_no_mention(project):
    project.settings.change(blind_share=1)
    assert (meanings(project, "Pippins ripen"), meanings(project, "pippin")) == ([], ["apple"])
    assert mentions(project, "apple") == []


def test_a_look_up_claims_no_document(project):
    mentions(project, "apple")
    meanings(project, "press")
    assert project.team.at_work() == {}


@pytest.mark.parametrize("spans", ["", "3", "9-4", "-1-4", "4-9999", "1-2,x"])
def test_offsets_that_name_no_words_are_refused(project, spans):
    with pytest.raises(UserError, match="no such words"):
        meanings(project, spans=spans)
