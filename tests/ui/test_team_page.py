import pytest
from streamlit.testing.v1 import AppTest

from lmtc_assist.project import Document, Home
from lmtc_assist.resources import ASSETS
from lmtc_assist.ui import background, session
from lmtc_assist.ui.auth import page_check
from lmtc_assist.ui.auth.access import Person
from tests.samples import make_project


@pytest.fixture
def project(tmp_path, monkeypatch):
    project = make_project(tmp_path / "p", documents=[Document("a", "A pear")])
    project.review.decide("a", "hold", "ana", comment="Which pear?")
    monkeypatch.setattr(session, "_home", Home(tmp_path))
    monkeypatch.setattr(background, "warm", lambda _: None)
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
