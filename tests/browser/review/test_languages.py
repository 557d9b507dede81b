import pytest
from playwright.sync_api import expect

from lmtc_assist.project import Document
from tests.browser.review_page import listed, ranked, review
from tests.languages import stand_in_encoder, thesaurus
from tests.samples import make_project

pytestmark = pytest.mark.browser

HARBOUR = Document("d", "Hafen", metadata={"language": "de"})


def test_the_language_is_shown_and_corrected(server, page):
    german = Document("d", "Neue Fangquoten", metadata={"language": "eng"})
    project = make_project(server.home / "corrected", thesaurus(), [german])
    review(page, server, "corrected", "d")
    menu = page.get_by_label("Language of the document")
    expect(menu).to_have_value("en")
    menu.select_option(label="German")
    expect(page.locator(".suggestion").first).to_have_attribute("data-id", "fishing")
    expect(menu).to_have_value("de")
    assert project.document("d").metadata == {"language": "de"}


def test_a_declined_download_is_not_offered_again(server, page, tmp_path):
    project = make_project(server.home / "declined", thesaurus(translated=False), [HARBOUR])
    project.settings.change(multilingual_encoder=str(tmp_path / "absent"))
    review(page, server, "declined", "d")
    page.locator(".lack").get_by_role("button", name="No").click()
    expect(page.locator(".lack button")).to_have_count(0)
    review(page, server, "declined", "d")
    expect(page.locator(".lack")).to_contain_text("no labels in German")
    expect(page.locator(".lack button")).to_have_count(0)


def test_suggestions_follow_once_the_encoder_is_there(server, page, tmp_path):
    project = make_project(server.home / "fetched", thesaurus(translated=False), [HARBOUR])
    project.settings.change(multilingual_encoder=str(tmp_path / "encoder"))
    review(page, server, "fetched", "d")
    ranked(page)
    assert listed(page, ".suggestion") == []
    download = page.locator(".lack").get_by_role("button", name="Download")
    download.click()
    expect(page.locator(".lack")).to_contain_text("could not be downloaded")

    stand_in_encoder(tmp_path / "encoder")
    download.click()
    expect(page.locator(".suggestion").first).to_have_attribute("data-id", "harbour")
    expect(page.locator(".lack")).to_be_hidden()
