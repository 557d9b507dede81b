import threading

import pytest
import streamlit as st

from lmtc_assist.project import Document, Mark, Project, UserError, upkeep
from lmtc_assist.ui import session
from lmtc_assist.ui.taxonomy.phrases import PHRASES, listing
from tests.jobs.trained import until
from tests.project.review.test_team import finish
from tests.samples import make_project, write_jsonl
from tests.suggest.test_phrases import CODES, NEXT, mark, score, suggest
from tests.suggest.test_vocabulary import visits


@pytest.fixture
def clinic(tmp_path):
    project = make_project(tmp_path / "clinic", CODES, [Document("next", NEXT.format("ZQX"))])
    project.phrases.load()
    return project


def listed(project, concept="I10"):
    return [phrase.words for phrase in project.phrases.of(concept)]


def found(project, typed):
    return [(hit.concept, hit.term, hit.learned) for hit in project.search_concepts(typed)]


def picked(project, typed, document="next", curator="bo"):
    query = {"mode": "search", "typed": typed, "token": "1", "document": document}
    cards = project.review_page.choices(query | {"curator": curator})["cards"]
    return [card["id"] for card in cards]


def in_details(project, document="next", curator="bo"):
    query = {"concept": "I10", "document": document, "curator": curator}
    return project.review_page.marked(query)["phrases"]


def evidence(project, text, concept="I10"):
    mentions = project.suggesting.current().mentions(Document("q", text), concept)
    return [mention.term for mention in mentions]


@pytest.mark.parametrize("marked", [True, False])
def test_a_block_counts_at_once_in_another_process_until_it_is_lifted(clinic, marked):
    mark(clinic, "Takes ZQX daily.", "I10", "ZQX") if marked else visits(clinic)
    text, without = "Cough. ZQX as before.", "Cough. Sleep as before."
    before = score(clinic, text, "I10")
    assert (evidence(clinic, text), listed(clinic)) == (["ZQX"], ["ZQX"])
    with Project(clinic.folder) as other:
        told = other.phrases.block("i10", " zqx ")
    assert told == "Blocked “zqx”. It is no longer evidence for Essential hypertension."
    assert score(clinic, text, "I10") < min(before / 2, score(clinic, without, "I10") + 0.1)
    assert (evidence(clinic, text), found(clinic, "ZQX"), found(clinic, "zq")) == ([], [], [])
    assert "ZQX" not in listed(clinic)
    assert "already" in clinic.phrases.block("I10", "ZQX")
    assert clinic.phrases.blocked("I10") == ["zqx"]
    assert clinic.phrases.unblock("I10", "ZQX").startswith("Unblocked “zqx”")
    assert (score(clinic, text, "I10"), clinic.phrases.blocked("I10")) == (before, [])


def test_a_blocked_phrase_is_no_part_of_a_longer_one_and_keeps_its_other_meanings(clinic):
    mark(clinic, "Takes ZQX daily.", "I10", "ZQX")
    mark(clinic, "Has ZQX WHZ now.", "I10", "ZQX WHZ", "longer")
    mark(clinic, "Wheezes with ZQX.", "J45", "ZQX", "other")
    clinic.add(*(Document(f"n{n}", f"WHZ {n}") for n in range(30)))
    clinic.phrases.block("I10", "ZQX")
    assert (evidence(clinic, "On ZQX."), score(clinic, "On ZQX.", "I10")) == ([], 0)
    assert evidence(clinic, "On ZQX WHZ.") == ["ZQX WHZ"]
    assert evidence(clinic, "On ZQX.", "J45") == ["ZQX"]


def test_a_view_that_is_open_follows_a_block(clinic):
    def suggested():
        return [c["id"] for c in clinic.review_page.view("bo", "next", cache=cache)["suggestions"]]

    mark(clinic, "Takes ZQX daily.", "I10", "ZQX")
    cache = {}
    assert "I10" in suggested()
    clinic.phrases.block("I10", "ZQX")
    assert "I10" not in suggested()


def test_blocks_and_synonyms_outlast_a_release_and_a_backup(clinic, tmp_path):
    mark(clinic, "Takes ZQX daily.", "I10", "ZQX")
    mark(clinic, "A tight chest.", "J45", "tight chest", "other")
    clinic.phrases.block("I10", "ZQX")
    assert "even if its documents are deleted" in clinic.phrases.make_synonym(
        "J45", "tight … chest"
    )
    assert "already" in clinic.phrases.make_synonym("J45", "Tight chest")
    release = write_jsonl(tmp_path / "2.jsonl", [{"id": "A00", "label": "Cholera"}, *CODES])
    clinic.editor.apply(clinic.editor.preview_release([release]))
    upkeep.backup(clinic, tmp_path / "copy.zip")
    for project in (clinic, upkeep.restore(tmp_path / "copy.zip", tmp_path / "restored")):
        assert (project.phrases.blocked("I10"), score(project, "On ZQX.", "I10")) == (["ZQX"], 0)
        assert (project.taxonomy["J45"].alt_labels, listed(project, "J45")) == (
            ("tight chest",),
            [],
        )
        assert found(project, "tight chest") == [("J45", "tight chest", False)]


@pytest.mark.parametrize(
    ("action", "concept", "words", "message"),
    [
        ("block", "I10", "never written", "No document has"),
        ("block", "I10", "ZQX cough", "No document has"),
        ("block", "I10", "and", "No document has"),
        ("block", "R05", "coughs", "is a name of Cough"),
        ("block", "X99", "ZQX", "X99"),
        ("unblock", "I10", "ZQX", "not blocked"),
        ("make_synonym", "I10", " ", "at least one"),
    ],
)
def test_a_mistake_is_refused(clinic, action, concept, words, message):
    with pytest.raises(UserError, match=message):
        getattr(clinic.phrases, action)(concept, words)


def test_search_puts_an_exact_phrase_before_all_but_a_label_or_a_code(clinic):
    for n, words in enumerate(["HEM", "cough", "MS", "R50", "hemiplegic gait"]):
        mark(clinic, f"Has {words}.", "I10" if n < 4 else "G35", words, f"m{n}")
    exact, *named, begun = found(clinic, "hem")
    assert (exact, begun) == (("I10", "HEM", True), ("G35", "hemiplegic gait", True))
    assert named[0][0] == "R04"
    assert not any(learned for *_, learned in named)
    assert picked(clinic, "cough")[:2] == ["R05", "I10"]
    assert picked(clinic, "r50") == ["R50", "I10"]
    assert picked(clinic, "ms") == ["I10", "G35"]


def test_half_a_word_is_completed_before_it_is_taken_for_another_with_its_stem(clinic):
    mark(clinic, "Was fainting.", "R51", "fainting")
    assert picked(clinic, "faints") == ["R51"]
    mark(clinic, "Has faintspells.", "I10", "faintspells", "other")
    assert picked(clinic, "faints") == ["I10", "R51"]


def test_search_and_the_card_do_not_wait_for_the_indexes(clinic, monkeypatch):
    mark(clinic, "Takes ZQX daily.", "I10", "ZQX")
    with Project(clinic.folder) as cold:
        load, allowed = cold.phrases.load, threading.Event()
        monkeypatch.setattr(cold.phrases, "load", lambda: allowed.wait() and load())
        assert not listing(cold, "I10", lead=True)["ready"]
        assert (found(cold, "zqx"), picked(cold, "asthma")) == ([], ["J45"])
        allowed.set()
        assert until(lambda: found(cold, "zqx")) == [("I10", "ZQX", True)]


def test_search_catches_up_on_a_large_import_by_itself(clinic):
    marks = (Mark("I10", ((0, 3),)),)
    clinic.add(*(Document(f"n{n}", f"ZQX {n}", labels=("I10",), marks=marks) for n in range(60)))
    assert found(clinic, "zqx") == []
    assert until(lambda: found(clinic, "zqx")) == [("I10", "ZQX", True)]


def test_only_a_lead_is_given_counts_and_blocks(clinic):
    mark(clinic, "Takes ZQX daily.", "I10", "ZQX")
    clinic.phrases.block("I10", "daily")
    lead, curator = (listing(clinic, "I10", lead) for lead in (True, False))
    assert lead["phrases"][0]["counts"] == "Marked in 1 · right in 1 of 1 document"
    assert lead["blocked"] == ["daily"]
    assert curator["phrases"] == [{"words": "ZQX", "marked": True, "counts": ""}]
    assert curator["blocked"] == []


@pytest.mark.parametrize("action", ["block", "unblock", "synonym"])
def test_a_curators_button_is_refused(clinic, monkeypatch, action):
    monkeypatch.setattr(st, "session_state", {"project": "clinic"})
    monkeypatch.setattr(session, "is_lead", lambda: False)
    PHRASES.act({"action": action, "concept": "I10", "words": "ZQX"})
    assert st.session_state["phrases_outcome"]["text"] == session.LEADS_ONLY
    assert (clinic.phrases.blocked("I10"), clinic.taxonomy["I10"].alt_labels) == ([], ())


def test_reviews_notes_have_the_marks_of_other_documents(clinic):
    mark(clinic, "Takes ZQX daily.", "I10", "ZQX")
    assert (in_details(clinic), in_details(clinic, "marked")) == (["ZQX"], [])


def test_a_blind_review_gets_no_learned_phrase_and_gives_none_until_it_ends(clinic):
    clinic.settings.change(blind_share=1)
    mark(clinic, "Takes ZQX daily.", "I10", "ZQX")
    assert (listed(clinic), found(clinic, "zqx"), found(clinic, "zq")) == ([], [], [])
    clinic.review.decide("marked", "done", "ana")
    assert (listed(clinic), found(clinic, "zqx")) == (["ZQX"], [("I10", "ZQX", True)])
    assert (picked(clinic, "zqx"), in_details(clinic)) == ([], [])


def test_a_first_review_gives_no_phrase_while_the_second_is_to_come(clinic):
    def shown():
        return (
            listed(clinic),
            picked(clinic, "zqx", "marked"),
            picked(clinic, "zq"),
            in_details(clinic),
        )

    mark(clinic, "Takes ZQX daily.", "I10", "ZQX")
    clinic.review.decide("marked", "done", "ana")
    assert shown() == (["ZQX"], ["I10"], ["I10"], ["ZQX"])
    clinic.team.mark("marked", "lead")
    assert shown() == ([], [], [], [])
    assert "I10" not in suggest(clinic, "On ZQX.")
    finish(clinic.review, "marked", "bo", "I10")
    assert shown() == (["ZQX"], ["I10"], ["I10"], ["ZQX"])
