import re

import pytest
from playwright.sync_api import expect

from lmtc_assist.project import Document
from tests.browser.taxonomy_page import click_chart, drawn, on_chart, press, search, switch
from tests.samples import FLAT, FOOD, ORCHARD, legal_project, make_project, write_jsonl

pytestmark = pytest.mark.browser

MARKUP = '<a href="/a">a</a> ![b](/b.png) $c$ <b>'


def test_mouse_keyboard_and_history_move_through_the_views(server, page):
    odd = {"id": "a&b #1", "label": MARKUP, "parents": ["tools"], "alt_labels": [MARKUP]}
    odd["translated_alt_labels"] = {"de": ["Unfug", MARKUP]}
    project = make_project(server.home / "views", [*FOOD, odd], ORCHARD)
    page.goto(server.url("taxonomy", project="views"))
    click_chart(page, MARKUP)
    drawn(page, MARKUP)
    expect(page.locator("text.slicetext", has_text="<a href=")).to_be_visible()
    assert page.locator(".icicle a, .part img").count() == 0
    page.reload()
    drawn(page, MARKUP)
    expect(page.get_by_text(f"de: Unfug; {MARKUP}")).to_be_visible()

    search(page, "pippin")
    drawn(page, "apple")
    switch(page, "Graph")
    expect(page.locator(".graph canvas")).to_be_visible()
    on_chart(page, "fruit").focus()
    page.keyboard.press("Enter")
    drawn(page, "fruit")
    expect(on_chart(page, "fruit")).to_be_focused()
    click_chart(page, "cider press")
    drawn(page, "cider press")
    expect(page).to_have_url(re.compile("view=graph&concept=cider"))
    expect(page.locator(".path")).to_have_text(["Food", "Tools"])
    page.go_back()
    drawn(page, "fruit")

    switch(page, "TATs")
    press(page, "Task level: 1")
    page.get_by_text("Level 2: ").click()
    press(page, "Change the level")
    expect(page.locator("tbody tr")).to_have_count(4)
    assert project.data.task_level == 2


def test_a_release_is_previewed_and_its_documents_return_to_review(server, page, tmp_path):
    project = make_project(server.home / "release", FOOD, ORCHARD)
    release = write_jsonl(tmp_path / "2.jsonl", [c for c in FOOD if c["id"] != "pear"])
    page.goto(server.url("taxonomy", project="release", view="changes"))
    press(page, "Preview")
    expect(page.get_by_role("alert")).to_have_text("The new concept needs a label.")
    page.get_by_text("New release").click()
    page.locator("input[type=file]").set_input_files(release)
    expect(page.get_by_text("2.jsonl")).to_be_visible()
    press(page, "Preview")
    figures = ["1retired", "1documents touched", "1return to the queue"]
    expect(page.locator(".lm-figures div")).to_have_text(figures)
    assert project.taxonomy["pear"].offered
    press(page, "Apply")
    question = "Retire 1 concept and return 1 finished document to the queue?"
    expect(page.get_by_role("dialog")).to_contain_text(question)
    assert project.taxonomy["pear"].offered
    page.get_by_role("dialog").get_by_role("button", name="Retire").click()
    expect(page.get_by_text("1 document returned to the queue")).to_be_visible()
    expect(page.get_by_text("Retired concepts in use: 1")).to_be_visible()

    search(page, "pear")
    drawn(page, "pear")
    expect(page.get_by_role("region", name="Use instead")).to_contain_text("fruit")
    page.get_by_role("region", name="Examples").get_by_role("link").click()
    expect(page.locator(".suggestion").first).to_have_attribute("data-id", "fruit")


def test_a_preview_follows_its_form_and_an_added_concept_can_be_mended(server, page, tmp_path):
    project = make_project(server.home / "typo", FOOD, ORCHARD)
    editor, label = project.editor, page.get_by_role("textbox", name="Label", exact=True)
    apply = page.get_by_role("button", name="Apply")

    def preview(source):
        press(page, "Preview")
        expect(page.get_by_text(source, exact=True).first).to_be_visible()
        expect(apply).to_be_visible()

    page.goto(server.url("taxonomy", project="typo", view="changes"))
    label.fill("qiunce")
    preview("Added qiunce")
    label.fill("quinse")
    apply.click()
    expect(page.get_by_text("The form has changed since this preview")).to_be_visible()
    assert len(editor.releases()) == 1
    preview("Added quinse")
    apply.click()
    expect(page.get_by_text("Applied: Added quinse.")).to_be_visible()

    search(page, "quinse")
    drawn(page, "quinse")
    page.get_by_role("link", name="Edit").click()
    expect(label).to_have_value("quinse")
    label.fill("quince")
    page.get_by_role("textbox", name="Under").fill("fruit")
    preview("Edited quince")
    apply.click()
    expect(page.get_by_text("Applied: Edited quince.")).to_be_visible()
    quince = project.taxonomy["local-quinse"]
    assert (quince.label, quince.parents) == ("quince", ("fruit",))

    page.get_by_text("Remove it").click()
    preview("Removed quince")
    apply.click()
    page.get_by_role("dialog").get_by_role("button", name="Retire").click()
    expect(page.get_by_text("Applied: Removed quince.")).to_be_visible()
    assert project.taxonomy["local-quinse"].retired

    editor.apply(editor.preview_release([write_jsonl(tmp_path / "small.jsonl", FLAT[:1])]))
    page.get_by_text("New release", exact=True).click()
    for name, told in (("a.jsonl", "a.jsonl"), ("b.jsonl", "a.jsonl, b.jsonl")):
        page.locator("input[type=file]").set_input_files(write_jsonl(tmp_path / name, FOOD))
        expect(page.get_by_role("button", name=f"Remove {name}")).to_be_visible()
        expect(apply).to_have_count(0)
        preview(told)
    apply.click()
    expect(page.get_by_text("3 documents finished again.")).to_be_visible()


def test_a_flat_vocabulary_with_nothing_finished(server, page):
    make_project(server.home / "flat", FLAT, [Document("d", "Nothing of the kind.")])
    page.goto(server.url("taxonomy", project="flat", document="d"))
    expect(page.get_by_text("no labels and no suggestions")).to_be_visible()
    switch(page, "Map")
    click_chart(page, "pear")
    drawn(page, "pear")
    switch(page, "TATs")
    expect(page.get_by_text("A flat vocabulary has no branches")).to_be_visible()
    expect(page.locator("tbody td")).to_have_text(["5", "5", "1", "0", "0", "–", "untrained"])


def test_a_new_task_level_is_confirmed(server, page):
    project = legal_project(server.home / "levelled")
    page.goto(server.url("taxonomy", project="levelled", view="tats"))
    page.get_by_role("button", name="Task level: 1").click()
    page.get_by_text("Level 2:").click()
    page.get_by_role("button", name="Change the level").click()
    expect(page.get_by_text("The task level is now 2, with")).to_be_visible()
    assert project.editor.task_level == 2
