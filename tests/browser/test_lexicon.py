import pytest
from playwright.sync_api import expect

from lmtc_assist.project import Document
from tests.browser.taxonomy_page import drawn, press, switch
from tests.clinic import clinic_project
from tests.samples import make_project

pytestmark = pytest.mark.browser

MARKUP = "<b>tight</b> *pipes*"


def best(project, text):
    ((_, found),) = project.suggest(Document("new", text), top=1)
    return [suggestion.id for suggestion in found if suggestion.score > 0.1]


def test_a_lead_adds_and_removes_wordings_on_the_card(server, page):
    project = clinic_project(server.home / "wordings")
    page.goto(server.url("taxonomy", project="wordings", concept="I10"))
    section = page.get_by_role("region", name="Wordings")
    field = section.get_by_label("New wording")
    expect(section.locator(".starter")).to_contain_text("written by a model")
    field.fill("the")
    page.keyboard.press("Enter")
    expect(section.get_by_role("alert")).to_contain_text("no word that could be matched")
    expect(field).to_have_value("the")
    field.clear()
    field.press_sequentially("crimson / pressure\n")  # No letter is taken for a shortcut.
    expect(section.locator(".own span.chip > span")).to_have_text(["crimson / pressure"])
    expect(field).to_be_focused()
    field.press_sequentially(f"{MARKUP}\n")
    expect(section.locator(".own span.chip > span")).to_have_text(["crimson / pressure", MARKUP])
    assert best(project, "Impression: crimson pressure") == ["I10"]

    section.get_by_role("button", name="Remove: hypertension", exact=True).click()
    expect(section.get_by_role("status")).to_contain_text("is no longer a wording of I10")
    expect(section.get_by_text("hypertension", exact=True)).to_have_count(0)
    assert "hypertension" not in project.lexicon.wordings("I10")

    switch(page, "Lexicon")
    expect(page.get_by_text(f"“{MARKUP}” suggests I10")).to_be_visible()
    expect(page.get_by_text("“hypertension” is no wording of I10")).to_be_visible()
    page.get_by_role("button", name="Revert").first.click()
    expect(page.get_by_text("Changes in this project: 2")).to_be_visible()
    assert "hypertension" in project.lexicon.wordings("I10")


def test_a_lead_looks_up_defines_and_removes_an_abbreviation(server, page):
    project = clinic_project(server.home / "abbreviations")
    page.goto(server.url("taxonomy", project="abbreviations", view="lexicon"))

    def look_up(abbreviation, answer):
        page.get_by_label("Abbreviation", exact=True).fill(abbreviation)
        page.keyboard.press("Enter")
        expect(page.get_by_text(answer)).to_be_visible()

    look_up("ZQX", "The lexicon has no abbreviation “ZQX”")
    press(page, "Define")
    expect(page.get_by_role("alert")).to_contain_text("The expansion must have from 1 to 12 words")
    page.get_by_label("In this project it always means").fill("dehydration")
    page.keyboard.press("Enter")
    expect(page.get_by_text("“ZQX” is now read as “dehydration”")).to_be_visible()
    assert best(project, "Impression: ZQX") == ["E86.0"]

    look_up("MS", "mitral stenosis")
    expect(page.get_by_role("button", name="Remove")).to_have_count(1)
    press(page, "Remove")
    expect(page.get_by_text("“MS” is not read as an abbreviation")).to_be_visible()
    assert project.lexicon.senses("MS") == []
    page.get_by_role("button", name="Revert").first.click()
    expect(page.get_by_text("mitral stenosis")).to_be_visible()
    assert [edit.words for edit in project.lexicon.edits()] == ["ZQX"]


def test_a_thesaurus_has_no_lexicon(server, page):
    make_project(server.home / "unworded")
    page.goto(server.url("taxonomy", project="unworded", concept="apple"))
    drawn(page, "apple")
    expect(page.get_by_role("link", name="Lexicon")).to_have_count(0)
    expect(page.locator(".wordings")).to_have_count(0)
    page.goto(server.url("taxonomy", project="unworded", view="lexicon"))
    expect(page.get_by_text("have no lexicon")).to_be_visible()
