import pytest
from playwright.sync_api import expect

from lmtc_assist.project import Document
from tests.browser.review_page import choosing, listed, on_view, press, ranked, review
from tests.browser.taxonomy_page import drawn
from tests.samples import make_project
from tests.suggest.test_phrases import CODES

pytestmark = pytest.mark.browser

NOTE = "Clinic follow-up. Vitals stable, medicines reviewed, return in three months.\n\n{}"
MARKUP = "<b>raised</b> $BP$ *readings*"


def test_a_mark_teaches_the_next_note_and_a_lead_blocks_it_or_makes_it_a_synonym(server, page):
    notes = [
        Document("first", NOTE.format(f"Known ZQX, on tablets. {MARKUP}. Reflux disease.")),
        Document("second", NOTE.format("Cough and fever for a week. ZQX as before.")),
        Document("third", NOTE.format("Asthma is worse.")),
    ]
    project = make_project(server.home / "learning", CODES, notes)
    review(page, server, "learning", "first")
    ranked(page)
    page.locator(".suggestion[data-id=K21] .label").click()
    press(page, "a", "f", *"zqx", "Tab", *"i10", "Enter")
    expect(page.locator("mark.own")).to_have_text("ZQX")
    ranked(page)
    project.review.mark_words("first", "Ana", "I10", MARKUP)
    page.keyboard.press("d")
    on_view(page, "second")
    ranked(page)

    assert "I10" in listed(page, ".suggestion")[:3]
    page.locator(".suggestion[data-id=I10] .label").click()
    expect(page.locator("mark.word")).to_have_text("ZQX")
    expect(page.get_by_text("“ZQX”, learned from earlier documents")).to_be_visible()
    expect(page.locator("dt:text-is('Learned') + dd")).to_have_text(f"“{MARKUP}” · “ZQX”")
    page.keyboard.press("s")
    on_view(page, "third")
    expect(page.locator(".suggestion[data-id=K21]")).to_contain_text("not stated in the text")
    press(page, "/", *"zq")
    choosing(page, "I10")
    expect(page.locator(".choice .via")).to_have_text("for “ZQX”, learned from earlier documents")

    page.goto(server.url("taxonomy", project="learning"))
    page.get_by_role("combobox", name="Search concepts").fill("zqx")
    expect(page.locator(".results li")).to_contain_text("hypertension ← ZQX, a learned phrase")
    page.keyboard.press("Enter")
    drawn(page, "Essential hypertension")
    phrases = page.get_by_role("region", name="Learned phrases")
    expect(phrases.locator("b")).to_have_text([MARKUP, "ZQX"])
    expect(phrases).to_contain_text("Marked in 1 · right in 1 of 1 document")

    phrases.get_by_role("button", name="Block: ZQX", exact=True).click()
    expect(phrases.get_by_role("status")).to_contain_text("Blocked “ZQX”")
    expect(phrases.locator("b")).to_have_text([MARKUP])
    expect(phrases).to_be_focused()
    assert project.phrases.blocked("I10") == ["ZQX"]
    shown = project.review_page.view("Ana", "second")["suggestions"]
    assert [card["passages"] for card in shown if card["id"] == "I10"] in ([], [[]])
    phrases.get_by_role("button", name="Unblock: ZQX").click()
    expect(phrases.get_by_role("status")).to_contain_text("Unblocked “ZQX”")

    phrases.get_by_role("button", name="Make synonym: ZQX").click()
    expect(phrases).to_contain_text("stay in the taxonomy even if their documents are deleted")
    assert project.taxonomy["I10"].alt_labels == ()
    page.keyboard.press("Enter")
    expect(phrases.get_by_role("status")).to_contain_text("“ZQX” is now a synonym")
    expect(page.get_by_role("region", name="Synonyms").locator(".chip")).to_have_text("ZQX")
    expect(phrases.locator("b")).to_have_text([MARKUP])

    project.team.delete(["first"], "Ana")
    page.reload()
    drawn(page, "Essential hypertension")
    expect(page.locator(".phrases")).to_have_attribute("aria-busy", "false")
    expect(page.locator(".card")).not_to_contain_text("raised")
