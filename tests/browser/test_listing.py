import json
import re

import pytest
from playwright.sync_api import expect

from lmtc_assist.project import Document
from tests.samples import make_project

pytestmark = pytest.mark.browser


def first_row(page, document):
    expect(page.get_by_test_id("glide-cell-2-0")).to_have_text(document)


def fill(page, name, typed):
    page.get_by_role("textbox", name=name).fill(typed)
    page.keyboard.press("Enter")


def downloaded(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download", exact=True).click()
    return [json.loads(line)["id"] for line in download.value.path().read_text().splitlines()]


def test_the_list_outlasts_back_and_reload_and_is_what_an_export_holds(server, page):
    notes = [Document(f"note-{n}", f"Mrs Smith, visit {n}", known=("apple",)) for n in range(60)]
    others = [
        Document("auto-1", "Mrs Smith again", machine=("pear",)),
        Document("jones", "Mr Jones", known=("apple",)),
        Document("tool", "Mrs Smith's ladder", known=("ladder",)),
        Document("finished", "Mrs Smith is done", labels=("apple",)),
    ]
    project = make_project(server.home / "listed", documents=[*notes, *others])
    page.goto(server.url("documents", project="listed"))
    fill(page, "Search documents", "ote-5")
    expect(page.get_by_text("11 documents", exact=True)).to_be_visible()
    fill(page, "Search documents", "smith")
    fill(page, "Label", "fruit")
    page.get_by_role("radio", name="Open").click()
    expect(page.get_by_text("61 documents", exact=True)).to_be_visible()
    for top in ("auto-1", "note-59"):  # The second click on a heading turns the order round.
        page.locator(".dvn-scroller").click(position={"x": 150, "y": 16}, delay=100)
        first_row(page, top)
    page.get_by_role("button", name="Next page").click()

    def is_as_it_was():
        first_row(page, "note-9")
        expect(page.get_by_role("textbox", name="Search documents")).to_have_value("smith")
        expect(page.get_by_text("61 documents", exact=True)).to_be_visible()
        assert "smith" not in page.url

    is_as_it_was()
    page.locator(".dvn-scroller").click(position={"x": 70, "y": 52}, delay=100)
    expect(page).to_have_url(re.compile("/review.*document=note-9"))
    expect(page.get_by_role("textbox", name="Search documents")).to_have_count(0)
    page.go_back()
    is_as_it_was()
    page.reload()
    is_as_it_was()

    page.get_by_role("button", name="Export").click()
    assert downloaded(page) == [*(note.id for note in notes[::-1]), "auto-1"]
    expect(page.get_by_text("Exported 61 documents as listed.jsonl.")).to_be_visible()
    dialog = page.get_by_role("dialog")
    dialog.get_by_text("All documents").click()
    project.add(Document("late", "One more"))
    dialog.get_by_role("radio", name="Decision log").click()
    expect(dialog.get_by_text("65 events")).to_be_visible()
    dialog.get_by_role("radio", name="Documents", exact=True).click()
    expect(dialog.get_by_text("65 documents")).to_be_visible()
    assert len(downloaded(page)) == 65

    page.goto(server.url("documents", project="listed", concept="tools"))
    first_row(page, "tool")
