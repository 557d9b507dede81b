import pytest
from playwright.sync_api import expect

from lmtc_assist.project import Document
from tests.browser.review_page import choosing, listed, ranked, review, saved
from tests.browser.taxonomy_page import drawn, press, search, switch
from tests.samples import make_project

pytestmark = pytest.mark.browser


def test_a_marked_branch_leaves_review_until_it_is_lifted(server, page, other_page):
    text = Document("one", "An apple and a pear fell off the orchard ladder at the cider press.")
    project = make_project(server.home / "never", documents=[text])
    section = page.get_by_role("region", name="Never suggest")

    def suggested():
        review(other_page, server, "never", "one")
        ranked(other_page)
        return set(listed(other_page, ".suggestion"))

    assert suggested() == {"apple", "pear", "ladder", "cider"}
    page.goto(server.url("taxonomy", project="never", concept="fruit"))
    press(page, "Mark the branch")
    expect(section).to_contain_text("Marked: the branch, with 2 concepts below.")
    search(page, "pear")
    drawn(page, "pear")
    expect(section).to_contain_text("marked branch")
    expect(section.get_by_role("button")).to_have_count(0)
    search(page, "cider")
    drawn(page, "cider press")
    press(page, "Mark this concept")
    expect(page.locator(".card .tag", has_text="Never suggested")).to_be_visible()
    assert suggested() == {"ladder"}

    other_page.keyboard.type("/apple")
    choosing(other_page, "apple")
    other_page.keyboard.press("Enter")
    expect(other_page.locator(".chosen")).to_have_attribute("data-id", "apple")
    saved(other_page)
    assert project.document("one").known == ("apple",)

    switch(page, "Never suggested")
    rows = page.get_by_role("list", name="Never suggested").get_by_role("listitem")
    expect(rows.get_by_role("link")).to_have_text(["cider press", "fruit"])
    rows.last.get_by_role("button", name="Suggest again").click()
    expect(rows).to_have_count(1)
    assert suggested() == {"pear", "ladder"}

    project.never_suggested.lift("cider")
    press(page, "Suggest again")
    expect(page.get_by_text("is not marked, so there is nothing to lift")).to_be_visible()
    expect(page.get_by_text("Nothing is marked.")).to_be_visible()
