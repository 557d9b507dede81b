import pytest
from streamlit.testing.v1 import AppTest

from lmtc_assist.project import Document
from lmtc_assist.resources import ASSETS
from lmtc_assist.ui import session
from lmtc_assist.ui.auth import page_check
from lmtc_assist.ui.auth.access import Person
from tests.samples import make_project


@pytest.fixture
def project(tmp_path, monkeypatch):
    project = make_project(tmp_path / "p", documents=[Document("a", "A pear")])
    project.review.decide("a", "hold", "ana", comment="Which pear?")
    monkeypatch.setattr(page_check, "refusal", lambda: None)
    return project


def opened(tab):
    page = AppTest.from_file(ASSETS.parent / "pages" / "team.py", default_timeout=120)
    page.query_params["document"] = "a"
    page.session_state["team_tab"] = tab
    return page.run()


def test_a_curator_has_no_lead_action_and_no_history(project, monkeypatch):
    monkeypatch.setattr(page_check, "person", lambda: Person("bo", False))
    page = opened("On hold")
    assert [tab.label for tab in page.tabs] == ["Agreement", "On hold", "Settings"]
    assert [button.label for button in page.tabs[1].button] == ["Open in Review"]
    assert [button.disabled for button in opened("Settings").tabs[2].button] == [True]


def test_a_button_drawn_for_a_lead_is_refused_once_they_are_a_curator(project, monkeypatch):
    monkeypatch.setattr(page_check, "person", lambda: Person("bo", True))
    page = opened("On hold")
    monkeypatch.setattr(page_check, "person", lambda: Person("bo", False))
    page.button(key="release-a").click().run()
    assert any(session.LEADS_ONLY in shown.proto.body for shown in page.get("html"))
    assert project.review.state("a").hold == "Which pear?"


def test_settings_say_what_the_automatic_choice_comes_to_once_that_is_known(project):
    def told():
        return [
            own.proto.body
            for own in opened("Settings").get("html")
            if "At present" in own.proto.body
        ]

    assert told() == []
    session.home().open("p").suggesting.load()
    assert "they are suggested too" in told()[0]
    project.settings.change(demote_absent=False)
    assert told() == []
    page = opened("Settings")
    page.radio[0].set_value("auto")
    page.tabs[-1].button[0].click().run()
    assert project.settings.get().demote_absent == "auto"


def test_differences_show_marked_words_only_to_one_who_may_read_the_review(project, monkeypatch):
    def drawn(stage):
        page = opened("Differences")
        page.button_group[0].set_value(stage)
        page.session_state["team_tab"] = "Differences"
        return "".join(shown.proto.body for shown in page.run().get("html"))

    def review(curator, concept, words):
        project.review.decide("b", "add", curator, concept=concept)
        project.review.mark_words("b", curator, concept, words)
        project.review.decide("b", "done", curator)

    monkeypatch.setattr(page_check, "person", lambda: Person("li", True))
    project.add(Document("b", "🍎 <red> pippin juice"))
    project.team.mark("b", "li")
    review("ana", "apple", "<red> pippin")
    hidden = drawn("Second review to come")
    assert "🍎 &lt;red&gt; pippin juice" in hidden
    assert "<mark" not in hidden
    review("bo", "cider", "pippin juice")
    shown = drawn("Reviews differ")
    assert "ana: given, “&lt;red&gt; pippin”\nbo: not given" in shown
    assert (
        '🍎 <mark class="lm-by-0" title="ana: apple">&lt;red&gt; </mark>'
        '<mark class="" title="ana: apple\nbo: cider press">pippin</mark>'
        '<mark class="lm-by-1" title="bo: cider press"> juice</mark>'
    ) in shown
