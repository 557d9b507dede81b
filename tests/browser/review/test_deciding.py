import json

import pytest
from playwright.sync_api import expect

from lmtc_assist.project import Document, Project
from tests.browser.review_page import at_once, choosing, listed, on_view, ranked, review, saved
from tests.samples import FOOD, LEGAL_DOCUMENTS, LEGAL_TAXONOMY, make_project, write_jsonl

pytestmark = pytest.mark.browser

# Notes the focused suggestion as each key goes down, before the component handles it.
WATCH_KEYS = """() => {
  window.shown = [];
  addEventListener("keydown", () => {
    const host = [...document.querySelectorAll("*")].find((n) => n.shadowRoot?.component);
    const focused = host.shadowRoot.querySelector(".suggestion[aria-selected=true]");
    window.shown.push(focused?.dataset.id);
  }, true);
}"""


def test_upload_review_by_keyboard_restart_and_export(server, new_page, tmp_path):
    page = new_page
    project = Project.create(server.home / "acts", [LEGAL_TAXONOMY])
    records = [json.loads(line) for line in LEGAL_DOCUMENTS.read_text().splitlines()]
    records = [{"id": r["id"], "title": r["title"], "text": r["text"]} for r in records[:3]]
    page.add_init_script(f"({WATCH_KEYS})()")
    page.goto(server.url("documents", project="acts"))
    page.get_by_role("button", name="Choose files").click()
    page.locator("input[type=file]").set_input_files(write_jsonl(tmp_path / "acts.jsonl", records))
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("acts.jsonl: 3 added.")).to_be_visible()
    page.get_by_role("link", name="Review").click()
    on_view(page, "law-001")

    keys = "axaxxaxxax"
    page.keyboard.type(keys, delay=50)
    shown = page.evaluate("window.shown")
    saved(page)
    logged = [(e.kind, e.payload["concept"]) for e in project.review.history("law-001")[1:]]
    kinds = ["accept" if key == "a" else "reject" for key in keys]
    assert logged == list(zip(kinds, shown, strict=True))
    assert len(set(shown)) == 10
    assert not set(shown) & set(listed(page, ".suggestion"))
    page.keyboard.press("d")
    on_view(page, "law-002")

    # A decision made while the server is down is handed in when it returns.
    server.kill()
    offline = listed(page, ".suggestion")[0]
    page.keyboard.press("a")
    expect(page.locator(".component")).to_have_attribute("data-unsaved", "1")
    server.start()
    page.reload()
    on_view(page, "law-002")
    saved(page)

    page.get_by_role("link", name="Documents").click()
    page.get_by_role("button", name="Export").click()
    page.get_by_text("All documents", exact=True).click()
    expect(page.get_by_role("radio", name="All documents")).to_be_checked()
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download", exact=True).click()
    first, second, _ = map(json.loads, download.value.path().read_text().splitlines())
    assert first["labels"] == [concept for kind, concept in logged if kind == "accept"]
    assert first["rejected"] == [concept for kind, concept in logged if kind == "reject"]
    assert second["known"] == [offline]


def test_broader_narrower_search_undo_skip_and_reopen(server, page):
    texts = [Document("one", "An apple."), Document("two", "Fresh fruit.")]
    project = make_project(server.home / "keys", documents=texts)
    page.goto(server.url("review", project="keys"))
    on_view(page, "one")
    expect(page.locator("mark.word")).to_have_text("apple")

    def pick(opening, concept, typed=""):
        page.keyboard.press(opening)
        page.keyboard.type(typed)
        choosing(page, concept)
        page.keyboard.press("Enter")
        saved(page)

    page.keyboard.press("n")
    choosing(page, "pear")
    page.keyboard.press("Escape")
    at_once(page, "b", "ArrowDown", "Enter")  # It meant a row that nobody had seen, so takes none.
    choosing(page, "fruit")
    assert listed(page, ".chosen") == []
    page.keyboard.press("Escape")
    pick("b", "fruit")
    pick("/", "ladder", typed="orchard lad")
    assert project.document("one").known == ("fruit", "ladder")
    assert project.document("one").rejected == ("apple",)
    page.keyboard.press("u")
    page.keyboard.press("u")
    saved(page)
    assert (project.document("one").known, listed(page, ".suggestion")) == ((), ["apple"])

    page.keyboard.press("s")
    on_view(page, "two")
    pick("n", "pear", typed="pe")
    page.keyboard.press("d")
    on_view(page, "one")
    page.keyboard.press("u")
    on_view(page, "two")
    assert (project.document("two").done, project.document("two").known) == (False, ("pear",))

    page.get_by_role("button", name="Done").click()
    on_view(page, "one")
    page.locator(".suggestion[data-id=apple]").get_by_role("button", name="Accept").dblclick()
    page.get_by_role("button", name="Done").click()
    expect(page.get_by_text("Every document is done")).to_be_visible()
    assert project.document("one").labels == ("apple",)
    assert project.review.history("one")[-1].payload["shown"][0]["id"] == "apple"

    page.goto(server.url("review", project="keys", document="one"))
    for name in ("Ana", "Bo"):
        page.get_by_role("button", name="You").click()
        page.get_by_role("textbox", name="Your name").fill(name)
        page.keyboard.press("Enter")
        expect(page.locator(".lm-curator")).to_have_text(name)
        expect(page.get_by_test_id("stApp")).to_have_attribute(
            "data-test-script-state", "notRunning"
        )
        page.keyboard.press("Escape")
    page.reload()
    on_view(page, "one")
    page.keyboard.press("o")
    page.locator(".chosen").get_by_role("button", name="Remove").click()
    saved(page)
    assert (project.document("one").done, project.document("one").rejected) == (False, ("apple",))
    assert project.review.history("one")[-1].curator == "Bo"


def test_a_second_x_a_finished_document_and_going_back(server, page):
    texts = [Document("one", "Apple, pear, ladder."), Document("two", "A."), Document("3", "B.")]
    project = make_project(server.home / "back", documents=texts)
    page.goto("about:blank")
    review(page, server, "back", "one")
    first, second, third = listed(page, ".suggestion")[:3]
    at_once(page, *"aalxx")
    ranked(page)
    page.keyboard.press("x")
    ranked(page)
    assert (project.document("one").known, project.document("one").rejected) == (
        (second,),
        (first,),
    )

    page.reload()  # The list in Done still has what was decided before.
    ranked(page)
    page.keyboard.press("d")
    on_view(page, "two")
    *decisions, done = (event.payload for event in project.review.history("one")[1:])
    assert {first, second, third} <= {entry["id"] for entry in done["shown"]}
    assert [(d["model"], d.get("rank")) for d in decisions] == [(None, 1), (None, 1), (None, None)]
    page.keyboard.press("s")
    on_view(page, "3")
    for step, document in ((page.go_back, "two"), (page.go_back, "one"), (page.go_forward, "two")):
        step()
        on_view(page, document)
        ranked(page)
        assert page.url.endswith(f"document={document}")

    page.go_back()
    on_view(page, "one")
    page.go_back()
    expect(page).to_have_url("about:blank")

    page.goto(server.url("review", project="back", document="one"))
    ranked(page)
    revision = project.revision()
    at_once(page, *"axbnrlx[]chuAX")
    expect(page.get_by_role("alert")).to_contain_text("Reopen it")
    expect(page.locator(".row button:visible")).to_have_count(0)
    ranked(page)
    assert (project.revision(), listed(page, ".chosen")) == (revision, [second])


def test_html_and_markdown_appear_as_typed(server, page):
    markup = "<img src=x onerror=alert(1)> ![i](http://example.invalid/i.png) **b** $x$ :red[r]"
    concepts = [*FOOD, {"id": "m", "label": f"quince {markup}", "parents": ["fruit"]}]
    document = Document(f"id {markup}", f"🍐🍐 A quince. {markup}", f"Title {markup}")
    make_project(server.home / "markup", concepts, [document], name=markup)
    page.goto(server.url("review", project="markup"))
    expect(page.locator(".title")).to_have_text(document.title)
    expect(page.locator(".body")).to_have_text(document.text)
    expect(page.locator(".suggestion[data-id=m] .label")).to_have_text(f"quince {markup}")
    expect(page.locator(".title mark.word").first).to_have_text("img src")
    assert page.locator(".component img").count() == 0
    page.get_by_role("link", name="Documents").click()
    expect(page.locator("[role=gridcell]").filter(has_text=document.title)).to_have_count(1)
    page.get_by_role("link", name="Projects").click()
    expect(page.get_by_role("heading", name=markup)).to_be_visible()
