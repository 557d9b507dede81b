import pytest
from playwright.sync_api import expect

from lmtc_assist.project import Document, Project
from tests.browser.review_page import at_once, choosing, drag_over, listed, press, review, saved
from tests.icd_samples import TABULAR, write_icd
from tests.samples import make_project

pytestmark = pytest.mark.browser


@pytest.fixture
def coding(server, page, tmp_path):
    """Opens Review with the picker on view, and gives the project."""

    def start(**files):
        project = Project.create(server.home / tmp_path.name, write_icd(tmp_path, **files))
        project.add(Document("note", "She has a chill today."))
        review(page, server, tmp_path.name, "note")
        press(page, "/")
        expect(page.locator(".toggle button")).to_be_visible()
        return project

    return start


def on_row(page, text):
    expect(page.locator(".picker")).to_have_attribute("aria-busy", "false")
    expect(page.locator(".entry[aria-selected=true]")).to_contain_text(text)


def look_up(page, typed, text):
    press(page, "Tab")
    page.keyboard.type(typed)
    on_row(page, text)


def test_walking_down_and_up_and_taking_a_code(coding, page):
    project = coding()
    page.keyboard.type("fever")
    press(page, "Tab")
    on_row(page, "Fever, feverish (mild) NEC")
    expect(page.locator(".why")).to_contain_text("frost fever (A02)")
    press(page, "ArrowRight")
    on_row(page, "A01")
    press(page, "ArrowDown", "ArrowDown", "ArrowRight")
    expect(page.locator(".trail")).to_contain_text("Fever, feverish NEC›frost")
    press(page, "ArrowLeft")
    on_row(page, "frost (acute)")
    press(page, "ArrowLeft")
    expect(page.locator(".picker input")).to_have_value("fever")
    page.locator(".toggle button").click()
    expect(page.locator(".picker h2")).to_have_text("Add a concept")
    expect(page.locator(".picker input")).to_have_value("fever")
    at_once(page, "Escape", "/", "Tab")
    page.keyboard.type("fever, frost\n")
    expect(page.locator(".chosen")).to_have_attribute("data-id", "A02")
    saved(page)
    assert project.document("note").accepted == ("A02",)


def test_a_reference_leads_to_a_tables_column(coding, page):
    coding()
    look_up(page, "lumpoma", "see also Neoplasm, benign, by site")
    press(page, "Enter")
    expect(page.locator(".trail")).to_contain_text("Lumpoma")
    press(page, "Enter")
    expect(page.locator(".trail")).to_contain_text("Table of Neoplasms")
    page.keyboard.type("horn\n")
    on_row(page, "Benign")
    press(page, "Enter", "/")
    look_up(page, "knee", "see condition")
    press(page, "Enter")
    expect(page.locator(".picker .hint")).to_contain_text("names no term")
    assert listed(page, ".chosen") == ["A06"]


def test_incomplete_missing_and_manifestation_codes(coding, page):
    coding()
    look_up(page, "wobble", "A03.-")
    press(page, "Enter")
    choosing(page, "A03.1")
    press(page, "Tab")
    on_row(page, "A03.-")
    press(page, "Escape", "/")
    look_up(page, "fever late", "not in this release")
    press(page, "Enter")
    choosing(page, "A02")
    assert listed(page, ".chosen") == []
    press(page, "Escape", "/")
    look_up(page, "fever glow", "[A04]")
    press(page, "Enter")
    expect(page.locator(".picker .hint")).to_contain_text("goes with it")
    press(page, "Enter")
    expect(page.locator(".picker")).to_be_hidden()
    assert listed(page, ".chosen") == ["A01", "A04"]


def test_selected_words_are_looked_up_and_marked(coding, page):
    project = coding()
    press(page, "Escape")
    drag_over(page, "chill", "chill")
    expect(page.locator(".picker h2")).to_contain_text("“chill”")
    look_up(page, "", "Chill — see Fever, frost")
    press(page, "Enter")
    on_row(page, "A02")
    press(page, "Enter")
    saved(page)
    (mark,) = project.document("note").marks
    assert (mark.to_record()["concept"], list(map(list, mark.to_record()["spans"]))) == (
        "A02",
        [[10, 15]],
    )


def test_only_a_code_system_with_an_index_offers_one(coding, page, server):
    coding(tabular=TABULAR)
    press(page, "Tab")
    expect(page.locator(".advice")).to_contain_text("no alphabetic index")
    make_project(server.home / "no-index", documents=[Document("d", "A pear.")])
    with page.expect_response("**/lookup/concepts?*index-status"):
        review(page, server, "no-index", "d")
    press(page, "/", "p", "e")
    choosing(page, "pear")
    expect(page.locator(".toggle button")).to_have_count(0)
