import pytest
from streamlit.testing.v1 import AppTest

from lmtc_assist.resources import ASSETS
from lmtc_assist.ui import session
from lmtc_assist.ui.auth import page_check
from lmtc_assist.ui.auth.access import Person
from tests.clinic import clinic_project


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setattr(page_check, "refusal", lambda: None)
    return clinic_project(tmp_path / "p")


def opened():
    page = AppTest.from_file(ASSETS.parent / "pages" / "taxonomy.py", default_timeout=120)
    page.query_params["view"] = "lexicon"
    return page.run()


def test_a_button_drawn_for_a_lead_changes_nothing_for_a_curator(project, monkeypatch):
    project.lexicon.expand("ZQX", "dehydration")
    monkeypatch.setattr(page_check, "person", lambda: Person("bo", True))
    page = opened()
    monkeypatch.setattr(page_check, "person", lambda: Person("bo", False))
    next(button for button in page.button if button.label == "Revert").click().run()
    assert any(session.LEADS_ONLY in shown.proto.body for shown in page.get("html"))
    assert project.lexicon.senses("ZQX") == ["dehydration"]
    page.text_input(key="lexicon-p").set_value("ZQX").run()
    disabled = {button.label for button in page.button if button.disabled}
    assert disabled == {"Define", "Remove", "Revert"}


def test_an_old_change_is_found_by_the_filter(project):
    for number in range(27):
        project.lexicon.expand(f"ZQ{number}", "dehydration")
    page = opened()
    assert [button.label for button in page.button].count("Revert") == 25
    page.text_input(key="lexicon-p-filter").set_value("zq0").run()
    assert "“ZQ0” is read as “dehydration”" in [text.value for text in page.text]
