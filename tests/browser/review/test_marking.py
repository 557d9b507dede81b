import json

import pytest
from playwright.sync_api import expect

from lmtc_assist.project import Document
from tests.browser.review_page import (
    at_once,
    choosing,
    drag_over,
    listed,
    on_view,
    press,
    ranked,
    review,
    saved,
)
from tests.samples import make_project

pytestmark = pytest.mark.browser


@pytest.fixture
def start(server, page, tmp_path):
    """Opens Review on a document with this text, and gives the project."""

    def opened(text, title="", known=(), **settings):
        texts = [Document("one", text, title, known=known), Document("two", "The XQ is ripe.")]
        project = make_project(server.home / tmp_path.name, documents=texts)
        if settings:
            project.settings.change(**settings)
        review(page, server, tmp_path.name, "one")
        ranked(page)
        return project

    return opened


def marks(project, which="marks", curator=None, document="one"):
    """Each as its concept, its words, and whether it is the curator's own."""
    found = getattr(project.review.state(document, curator), which)
    return [(m.concept, m.words(project.document(document)), not m.suggested) for m in found]


def mark_found(page, words, search=None):
    press(page, "f", *words, "Tab")
    if search:
        press(page, *search, "Enter")


def focus(page, concept):
    page.locator(f".suggestion[data-id={concept}] .label").click()


def test_mark_undo_restart_and_export_with_emoji_and_accents(start, server, page):
    text = "🍐👩‍🌾 Été à Évry.\r\nA re\u0301inette grise 🍏 and a poire\u0301 beside the échelle."
    project = start(text, "🌳 Le Pressoir")
    drag_over(page, "inette", "grise")
    expect(page.locator("mark.selected")).to_have_text("re\u0301inette grise")
    page.keyboard.type("apple\n")
    expect(page.locator("mark.own")).to_have_text("re\u0301inette grise")
    mark_found(page, "poire", "pear")
    expect(page.locator("mark.own")).to_have_text(["re\u0301inette grise", "poire\u0301"])
    mark_found(page, "ECHEL", "ladder")
    expect(page.locator("mark.own")).to_have_count(3)
    page.keyboard.press("u")
    expect(page.locator("mark.own")).to_have_count(2)
    mark_found(page, "pressoir", "cider")
    expect(page.locator(".title mark.own")).to_have_text("Pressoir")
    ranked(page)

    # With no server, words can still go to a label. The browser keeps that until it is back.
    server.kill()
    try:
        mark_found(page, "evry")
        choosing(page, "apple")
        page.keyboard.press("Enter")
        expect(page.locator(".saved")).to_have_text("1 kept in this browser")
    finally:
        server.start()
    page.reload()
    ranked(page)
    words = ["Pressoir", "Évry", "re\u0301inette grise", "poire\u0301"]
    expect(page.locator("mark.own")).to_have_text(words)
    page.keyboard.press("d")
    on_view(page, "two")
    assert "inette" not in json.dumps([event.payload for event in project.review.events()])

    page.get_by_role("link", name="Documents").click()
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download", exact=True).click()
    record, untouched = map(json.loads, download.value.path().read_bytes().splitlines())
    assert (record["labels"], untouched.get("labels")) == (["apple", "pear", "cider"], None)
    assert sorted(
        (mark["concept"], record[mark.get("field", "text")][start:end])
        for mark in record["marks"]
        for start, end in mark["spans"]
    ) == [
        ("apple", "re\u0301inette grise"),
        ("apple", "Évry"),
        ("cider", "Pressoir"),
        ("pear", "poire\u0301"),
    ]


def test_a_decision_keeps_the_real_evidence_that_was_shown(start, page):
    project = start("No apple was sold. We ate a pippin. A press came. A pear fell.")
    page.keyboard.press("m")
    for concept, key in (("apple", "a"), ("cider", "a"), ("pear", "x")):
        focus(page, concept)
        page.keyboard.press(key)
    expect(page.locator("mark.kept")).to_have_text("pippin")
    ranked(page)
    assert marks(project) == [("apple", "pippin", False)]
    assert marks(project, "wrong_marks") == [("pear", "pear", False)]
    expect(page.locator(".support")).to_have_text(["pippin", "no supporting words"])

    page.keyboard.type("lb")
    choosing(page, "fruit")
    page.keyboard.press("Enter")
    expect(page.locator(".chosen[data-id=fruit] .support.kept")).to_have_text("pippin")
    page.keyboard.press("y")
    expect(page.locator("mark.own")).to_have_text("pippin")
    ranked(page)
    assert marks(project) == [("fruit", "pippin", True)]


def test_words_in_two_pieces_by_keyboard_alone(start, page):
    project = start("First line here.\nThe tall orchard and its wooden ladder.", known=("pear",))
    page.keyboard.type("le")  # The label has no mention, so the selection begins at the top.
    selected = page.locator("mark.selected")
    expect(selected).to_have_text("First")
    press(page, "ArrowDown", "ArrowRight", "Shift+ArrowRight")
    expect(selected).to_have_text("tall orchard")
    press(page, "Space", "ArrowRight", "ArrowRight", "ArrowRight", "Enter")
    expect(selected).to_have_text(["tall orchard", "ladder"])
    choosing(page, "ladder")
    assert listed(page, ".choice")[:2] == ["ladder", "pear"]
    page.keyboard.press("Shift+ArrowLeft")
    expect(selected).to_have_text(["tall orchard", "wooden ladder"])
    choosing(page, "ladder")
    page.keyboard.press("Enter")
    expect(selected).to_have_count(0)
    press(page, "e", "ArrowUp", "ArrowUp", "Escape", "f", *"here", "Escape", "e", "y")
    ranked(page)
    assert marks(project) == [
        ("ladder", "tall orchard … wooden ladder", True),
        ("pear", "here", True),
    ]


def test_the_mouse_adds_a_piece_and_a_click_reaches_a_mark(start, page):
    project = start("The press that makes our cider is old.")
    drag_over(page, "that", "that")
    page.keyboard.down("Control")
    drag_over(page, "old", "old")
    page.keyboard.up("Control")
    expect(page.locator(".picker h2")).to_have_text("Mark “that … old” as")
    page.keyboard.type("pear\n")
    page.locator("mark.own").last.click()
    assert listed(page, ".chosen[aria-selected=true]") == ["pear"]
    page.get_by_role("button", name="Wrong").click()
    ranked(page)
    assert (marks(project), project.document("one").known) == ([], ("pear",))


def test_a_wrong_mention_is_removed_from_a_suggestion_or_a_label(start, page):
    project = start("Apple Street is long. We ate a pippin. An apple fell.")
    words = page.locator("mark.word")
    expect(words).to_have_text(["Apple", "pippin", "apple"])
    expect(page.locator("mark.current")).to_have_text("Apple")
    page.keyboard.press("z")
    expect(words).to_have_text(["pippin", "apple"])
    page.keyboard.press("a")
    ranked(page)
    assert sorted(marks(project)) == [("apple", "apple", False), ("apple", "pippin", False)]
    page.locator("mark.kept", has_text="pippin").click()
    page.keyboard.press("Delete")
    ranked(page)
    assert marks(project, "wrong_marks") == [("apple", "Apple", True), ("apple", "pippin", True)]
    page.reload()
    ranked(page)
    page.keyboard.press("l")
    expect(words).to_have_text(["apple"])
    page.keyboard.type("uuu")
    ranked(page)
    assert (marks(project), marks(project, "wrong_marks")) == ([], [])
    focus(page, "apple")
    expect(words).to_have_count(3)


def test_a_label_added_by_search_has_a_passage_proposed(start, page):
    project = start("Apple, apple, apple. One pear fell. A second pear fell. Some XQ.")
    focus(page, "apple")
    page.keyboard.type("/pear\n")
    expect(page.locator(".proposing .position")).to_have_text("1 of 2")
    expect(page.locator(".support")).to_have_text("words not marked")
    press(page, "ArrowRight", "y")
    expect(page.locator("mark.word").first).to_have_text("Apple")  # The suggestion's, again.
    page.keyboard.type("/ladder\n")
    expect(page.locator(".proposing")).to_contain_text("No supporting words")
    press(page, "f", *"xq", "Escape", "e", "y")
    ranked(page)
    assert marks(project) == [("pear", "pear", True), ("ladder", "XQ", True)]
    assert project.document("one").marks[0].spans == ((45, 49),)


def test_marking_may_be_typed_ahead_of_the_next_document(start, page):
    project = start("An apple.")
    at_once(page, *"adfxq", "Tab", *"pear", "Enter")
    expect(page.locator("mark.own")).to_have_text("XQ")
    saved(page)
    assert marks(project, document="two") == [("pear", "XQ", True)]


def test_a_finished_document_shows_its_marks_and_takes_none(start, server, page):
    project = start("An apple, and XQ.")
    page.keyboard.type("ad")
    on_view(page, "two")
    page.go_back()
    on_view(page, "one")
    expect(page.locator("mark.kept")).to_have_text("apple")
    drag_over(page, "XQ", "XQ")
    press(page, *"lyze", *"fxq", "Tab")
    expect(page.get_by_role("alert")).to_contain_text("Reopen it")
    expect(page.locator("mark.hit")).to_have_text("XQ")
    expect(page.locator(".picker")).to_be_hidden()
    ranked(page)
    assert project.review.history("one")[-1].kind == "done"


def test_two_blind_reviewers_see_only_their_own_marks(start, server, page, other_page):
    project = start("A pippin and a pear.", blind_share=1, double_share=1)
    mark_found(page, "pippin")
    choosing(page, "apple")
    page.keyboard.press("Enter")
    page.keyboard.type("/pear\n")
    expect(page.locator(".support")).to_have_text(["pippin", "no words marked"])
    ranked(page)
    expect(page.locator("mark")).to_have_text(["pippin"])
    review(other_page, server, project.folder.name, "one")
    other_page.keyboard.type("/apple\n")
    expect(other_page.locator(".support")).to_have_text("no words marked")
    ranked(other_page)
    expect(other_page.locator("mark")).to_have_count(0)
    assert marks(project, curator="Ana") == [("apple", "pippin", True)]
