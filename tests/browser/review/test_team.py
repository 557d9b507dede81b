import pytest
from playwright.sync_api import expect

from benchmarks.served import give_name
from lmtc_assist.project import Document, upkeep
from tests.browser.review_page import at_once, listed, on_view, ranked, review, saved
from tests.released.record import HERE
from tests.samples import make_project

pytestmark = pytest.mark.browser

TEXTS = [Document("one", "An apple."), Document("two", "A pear."), Document("three", "Fruit.")]


def test_two_curators_never_share_or_overwrite_a_document(server, page, other_page):
    ana, bo = page, other_page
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
    for tab in (ana, bo):
        tab.goto(server.url("review", project="apart", document="one"))
        ranked(tab)
    ana.keyboard.type("o/pear\n")
    expect(ana.locator(".chosen")).to_have_count(2)
    saved(ana)
    bo.keyboard.type("o")
    expect(bo.get_by_role("alert")).to_contain_text("Ana changed one meanwhile: added pear")
    expect(bo.locator(".chosen")).to_have_count(2)
    assert project.document("one").known == ("apple", "pear")


def test_a_browser_is_asked_for_a_name_before_it_decides_and_shows_it(server, page, other_page):
    project = make_project(server.home / "names", documents=TEXTS)
    for tab, name, document in ((page, "Zoë *A* <b>", "one"), (other_page, "Li", "two")):
        tab.context.clear_cookies()
        tab.goto(server.url("documents", project="names"))
        expect(tab.locator(".lm-curator")).to_have_text("No name yet")
        tab.get_by_role("link", name="Review").click()
        expect(tab.get_by_text("What is your name?")).to_be_visible()
        assert document not in project.team.at_work().values()
        tab.get_by_role("textbox", name="Your name", exact=True).fill(name)
        tab.keyboard.press("Enter")
        on_view(tab, document)
        expect(tab.locator(".lm-curator")).to_have_text(name)
    page.reload()
    on_view(page, "one")
    assert project.team.at_work() == {"Li": "two", "Zoë *A* <b>": "one"}


def test_a_stale_done_is_refused_between_two_browsers_of_one_person(server, page, other_page):
    project = make_project(server.home / "same", documents=TEXTS)
    give_name(other_page, "ANA")
    for tab in (page, other_page):
        review(tab, server, "same", "one")
        ranked(tab)
    other_page.keyboard.type("/ladder\n")
    expect(other_page.locator(".chosen")).to_have_count(1)
    ranked(other_page)
    at_once(page, "a", "d")
    expect(page.get_by_role("alert")).to_contain_text("another tab or browser, changed one")
    expect(page.get_by_role("alert")).to_contain_text("added T1.5")
    ranked(page)
    on_view(page, "one")
    assert listed(page, ".chosen") == ["ladder", "apple"]
    assert not project.document("one").done
    page.keyboard.press("d")
    on_view(page, "two")
    assert project.document("one").labels == ("ladder", "apple")

    other_page.keyboard.press("d")  # It has never shown the apple.
    expect(other_page.get_by_role("alert")).to_contain_text("added apple; marked it done")
    on_view(other_page, "one")
    assert [event.kind for event in project.review.history("one")].count("done") == 1


def test_double_review_keeps_each_curators_work_apart(server, page, other_page):
    ana, bo = page, other_page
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


def test_decisions_name_their_model_which_a_second_opinion_goes_without(server, page, other_page):
    project = upkeep.restore(HERE / "0.2.0" / "trained.zip", server.home / "opinion")
    project.add(Document("one", project.document("late1").text + " Again."))
    review(page, server, "opinion", "one")
    page.keyboard.press("a")
    ranked(page)
    project.review.decide("one", "done", "Ana")
    project.team.mark("one", "Li")
    review(other_page, server, "opinion", "one")
    expect(other_page.get_by_text("The model is left out")).to_be_visible()
    other_page.keyboard.type("jx")
    saved(other_page)
    decided = [e.payload for e in project.review.history("one") if "concept" in e.payload]
    assert [(made["model"], made["rank"]) for made in decided] == [("v3", 1), (None, 2)]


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
