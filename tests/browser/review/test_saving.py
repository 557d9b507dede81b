import sys

import psutil
import pytest
from playwright.sync_api import expect

from benchmarks.served import Server
from lmtc_assist.project import Document
from lmtc_assist.resources import BASE
from tests.browser.review_page import listed, on_view, ranked, review, saved
from tests.samples import make_project

pytestmark = pytest.mark.browser

TEXTS = [Document("one", "An apple."), Document("two", "A pear.")]


class PlainStreamlit(Server):
    """`streamlit run app.py`, with the checkout's settings."""

    def __init__(self, home):
        super().__init__(home, env={"LMTC_HOME": str(home), "HF_HUB_OFFLINE": "1"})
        run = [sys.executable, "-m", "streamlit", "run", str(BASE / "app.py")]
        options = {"address": "127.0.0.1", "port": self.port, "headless": True}
        self._command = [*run, *(f"--server.{k}={v}" for k, v in options.items()), "--"]


def kinds(project):
    return [event.kind for event in project.review.history("one")[1:]]


def test_a_decision_is_confirmed_without_waiting_for_the_ranking(server, new_page):
    page = new_page
    project = make_project(server.home / "quick", documents=TEXTS)
    withheld = []

    def relay(socket):
        far = socket.connect_to_server()
        far.on_message(lambda message: None if withheld else socket.send(message))

    page.route_web_socket("**/_stcore/stream", relay)
    review(page, server, "quick", "one")
    withheld.append(True)
    page.keyboard.type("ad")
    on_view(page, "")
    saved(page)
    expect(page.locator(".component")).to_have_attribute("data-ranked", "false")
    assert project.document("one").labels == ("apple",)


@pytest.mark.skipif(not psutil.LINUX, reason="limits the size of another process's files")
def test_a_refusing_disk_blocks_and_loses_nothing(server, page):
    project = make_project(server.home / "full", documents=TEXTS)
    review(page, server, "full", "one")
    process = psutil.Process(server.process.pid)
    usual = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (0, usual[1]))
    try:
        page.keyboard.type("au")
        expect(page.get_by_role("alert")).to_contain_text("could not be written")
        page.reload()
        expect(page.locator(".component")).to_have_attribute("data-unsaved", "2")
    finally:
        process.rlimit(psutil.RLIMIT_FSIZE, usual)
    saved(page)
    assert kinds(project) == ["accept", "undo"]


def test_with_the_server_down_the_list_works_and_searches_wait(server, page):
    project = make_project(server.home / "down", documents=[Document("one", "Apple and pear.")])
    review(page, server, "down", "one")
    ranked(page)
    first, second = listed(page, ".suggestion")[:2]
    # Streamlit opens its box only after a few failed tries.
    page.evaluate("""() => new MutationObserver((changes) => {
        window.boxed ||= changes.some(({ addedNodes }) =>
            [...addedNodes].some((node) => node.textContent.includes("Connection error")));
    }).observe(document.body, { subtree: true, childList: true })""")
    server.kill()
    try:
        expect(page.locator(".offline")).to_contain_text("decisions are kept in this browser")
        page.wait_for_function("window.boxed")
        expect(page.get_by_test_id("stDialog")).to_have_count(0)
        page.keyboard.type("/ladder\n")
        expect(page.locator(".saved")).to_have_text("Search waiting…")
        page.locator(f".suggestion[data-id={first}]").get_by_role("button", name="Accept").click()
        page.keyboard.type("x/cider\nd")
        expect(page.locator(".offline")).to_contain_text("“ladder”, “cider”")
        expect(page.locator(".saved")).to_have_text("2 kept in this browser")
    finally:
        server.start()
    expect(page.get_by_text("Every document is done")).to_be_visible()
    expect(page.locator(".offline")).to_be_hidden()
    done = project.document("one")
    assert (done.labels, done.rejected) == ((first, "ladder", "cider"), (second,))


def test_the_route_replays_harmlessly_and_refuses_other_input(server, page):
    project = make_project(server.home / "route", documents=TEXTS)
    event = {"id": "e1", "kind": "accept", "document": "one", "payload": {"concept": "apple"}}
    body = {"project": "route", "curator": "Ana", "language": "en", "events": [event, event]}
    url, post = f"{server.origin}/review/decisions", page.request.post
    assert post(url, data=body).json()["settled"] == ["e1", "e1"]
    assert post(url, data=body | {"events": [{"id": 1}]}).status == 400
    assert post(url, data=body | {"project": "none"}).status == 404
    late = {"id": "e2", "kind": "reject", "document": "two", "payload": {"concept": "pear"}}
    project.review.decide("two", "done", "Ana")
    (refused,) = post(url, data=body | {"events": [late]}).json()["refused"]
    assert refused["why"] == "two is done. Reopen it to change it."
    assert post(url, form={"project": "route"}).status == 415
    assert kinds(project) == ["accept"]


def test_a_route_that_fails_once_is_asked_again(server, new_page):
    page = new_page
    project = make_project(server.home / "again", documents=TEXTS)
    review(page, server, "again", "one")
    for route in ("**/lookup/concepts?*typed=f*", "**/review/decisions"):
        page.route(route, lambda asked: asked.fulfill(status=502), times=1)
    page.keyboard.press("/")
    page.keyboard.insert_text("fruit")
    page.keyboard.type("\nd")
    on_view(page, "two")
    assert kinds(project) == ["add", "done"]


def test_streamlit_run_has_the_routes_and_guards(page, tmp_path):
    project = make_project(tmp_path / "plain", documents=TEXTS)
    with PlainStreamlit(tmp_path) as server:
        review(page, server, "plain", "one")
        page.keyboard.type("a/fruit\nd")
        expect(page.locator(".warning[data-kind=ancestor]")).to_be_visible()
        page.keyboard.press("Shift+D")
        on_view(page, "two")
        proxied = {"X-Forwarded-For": "127.0.0.1"}
        assert page.request.get(f"{server.origin}/lookup/concepts", headers=proxied).status == 403
    assert kinds(project) == ["accept", "add", "done"]
