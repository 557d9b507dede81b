import pytest
from playwright.sync_api import expect

from lmtc_assist.project import Document
from tests.browser.review_page import listed, on_view, ranked, review, saved
from tests.samples import make_project

pytestmark = pytest.mark.browser

TEXTS = [Document("one", "An apple."), Document("two", "A pear."), Document("three", "Fruit.")]


@pytest.fixture
def curators(server, page, other_page):
    """Two browsers, each of which has given its name before."""
    for name, tab in (("Ana", page), ("Bo", other_page)):
        tab.context.add_cookies([{"name": "lmtc_curator", "value": name, "url": server.origin}])
    return page, other_page


def test_two_curators_never_share_or_overwrite_a_document(server, curators):
    ana, bo = curators
    project = make_project(server.home / "apart", documents=TEXTS)
    review(ana, server, "apart", "one")
    review(bo, server, "apart", "two")
    bo.goto(server.url("review", project="apart", document="one"))
    expect(bo.get_by_text("Ana is working on this document")).to_be_visible()
    bo.keyboard.type("xd")
    on_view(bo, "two")
    ana.keyboard.type("ad")
    on_view(ana, "three")
    assert {e.curator for e in project.review.history("one")[1:]} == {"Ana"}

    # Nobody claims a finished document, so both may have it on view.
    for page in curators:
        page.goto(server.url("review", project="apart", document="one"))
        ranked(page)
    ana.keyboard.type("o/pear\n")
    expect(ana.locator(".chosen")).to_have_count(2)
    saved(ana)
    bo.keyboard.type("lx")
    expect(bo.get_by_role("alert")).to_contain_text("Ana changed one meanwhile")
    expect(bo.locator(".chosen")).to_have_count(2)
    assert project.document("one").known == ("apple", "pear")


def test_double_review_keeps_each_curators_work_apart(server, curators):
    ana, bo = curators
    project = make_project(server.home / "twice", documents=TEXTS[:2])
    project.settings.change(double_share=1)
    review(ana, server, "twice", "one")
    expect(ana.get_by_text("Double review")).to_be_visible()
    ana.keyboard.type("a/ladder\nd")
    on_view(ana, "two")
    review(bo, server, "twice", "one")
    assert (listed(bo, ".chosen"), listed(bo, ".suggestion")[0]) == ([], "apple")
    bo.keyboard.type("ad")
    on_view(bo, "two")
    assert project.review.state("one", "Ana").accepted == ("apple", "ladder")
    assert project.review.state("one", "Bo").accepted == ("apple",)
    assert not project.document("one").done

    bo.goto(server.url("review", project="twice", document="one"))
    expect(bo.locator(".notice")).to_contain_text("until a lead settles it")
    expect(bo.get_by_role("button", name="Reopen")).to_have_count(0)
    bo.keyboard.type("olxd")
    on_view(bo, "two")
    assert project.review.history("one")[-1].kind == "done"


def test_hold_with_a_comment_and_resume(server, page):
    project = make_project(server.home / "held", documents=TEXTS[:2])
    review(page, server, "held", "one")
    page.keyboard.type("hAsk the <b>author</b>\n")
    on_view(page, "two")
    page.keyboard.press("d")
    page.get_by_role("button", name="one, on hold: Ask the <b>author</b>").click()
    expect(page.locator(".notice")).to_contain_text("On hold: Ask the <b>author</b>")
    page.keyboard.press("h")
    saved(page)
    assert project.review.queue(5) == ["one"]


def test_a_blind_review_sends_the_browser_no_suggestion(server, page):
    project = make_project(server.home / "blind", documents=[Document("one", "A pippin.")])
    project.settings.change(blind_share=1)
    frames = []
    page.once("websocket", lambda socket: socket.on("framereceived", lambda f: frames.append(f)))
    review(page, server, "blind", "one")
    expect(page.get_by_text("Blind review")).to_be_visible()
    page.keyboard.type("/pear\n")
    expect(page.locator(".chosen")).to_have_count(1)
    ranked(page)
    # The focus never falls on a label by itself, where X would remove it. Put there, it stays.
    page.keyboard.type("x/ladder\n")
    expect(page.locator(".chosen")).to_have_count(2)
    page.keyboard.type("lj[")
    ranked(page)
    assert listed(page, ".chosen") == ["ladder", "pear"]
    assert listed(page, ".chosen[aria-selected=true]") == ["ladder"]
    page.keyboard.press("d")
    expect(page.get_by_text("Every document is done")).to_be_visible()
    received = b"".join(frames)
    assert b"A pippin." in received
    assert b'"apple"' not in received
    done = project.review.history("one")[-1].payload
    assert (done["blind"], done["shown"][0]["id"]) == (True, "apple")
