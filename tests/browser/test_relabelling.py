import pytest
from playwright.sync_api import expect

from lmtc_assist.project import Document, Filter
from tests.samples import FOOD, make_project

pytestmark = pytest.mark.browser

AWKWARD = "*quince* ![x](http://127.0.0.1:1/x.png) <b>$1$</b>"


def test_a_lead_previews_replaces_and_undoes_over_the_listed_documents(server, page):
    def fill(name, typed):
        page.get_by_role("textbox", name=name).fill(typed)
        page.keyboard.press("Enter")

    documents = [
        Document("done", "A russet crop.", labels=("apple", "ladder")),
        Document("open", "A russet tree.", known=("apple",)),
        Document("raced", "A russet core.", known=("apple",)),
        Document("without", "A russet sky."),
        Document("unlisted", "A pippin.", labels=("apple",)),
    ]
    concepts = [*FOOD, {"id": "quince", "label": AWKWARD, "parents": ["fruit"]}]
    project = make_project(server.home / "relabelled", concepts, documents)
    dialog = page.get_by_role("dialog")
    page.goto(server.url("documents", project="relabelled"))
    fill("Search documents", "russet")
    expect(page.get_by_text("4 documents", exact=True)).to_be_visible()
    page.get_by_role("button", name="Relabel").click()
    dialog.get_by_role("radio", name="Replace").click()
    fill("Label to remove", "apple")
    expect(dialog.get_by_role("combobox")).to_have_count(1)
    fill("Label to add", "tools")
    expect(dialog.get_by_role("alert")).to_contain_text("only groups other concepts")
    fill("Label to add", "quince")
    expect(dialog.locator(".lm-figures b")).to_have_text(["4", "3", "1", "1"])
    expect(dialog.get_by_text("Does not have the label: 1 (without)")).to_be_visible()
    example = ["done: A russet crop.", "apple; T1.5", f"{AWKWARD}; T1.5"]
    expect(dialog.locator("tbody tr").first.locator("td")).to_have_text(example)

    project.review.decide("raced", "accept", "bo", concept="apple")
    dialog.get_by_role("button", name="Change 3 documents").click()
    expect(page.get_by_text(f"“{AWKWARD}”. Changed 2 documents. Left alone: 1")).to_be_visible()
    assert project.document("done").labels == ("quince", "ladder")
    assert project.ids(Filter(concept="apple")) == ["raced", "unlisted"]

    project.review.decide("open", "done", "bo")
    page.get_by_role("button", name="Relabel").click()
    dialog.get_by_role("tab", name="Earlier runs (1)").click()
    dialog.get_by_role("button", name="Undo run 1").click()
    expect(dialog).to_have_count(0)
    expect(page.get_by_text("Undone on 1 document. Not undone: 1")).to_be_visible()
    assert project.document("done").labels == ("apple", "ladder")
    assert project.document("open").labels == ("quince",)
