"""A browser with no name is asked for one before it confirms anything."""

import pytest
from playwright.sync_api import expect

from lmtc_assist.project import Document
from tests.project.review.test_team import finish
from tests.samples import make_project

pytestmark = pytest.mark.browser


def visit(server, page, name, where="documents"):
    project = make_project(server.home / name, documents=[Document("a", "A pear.")])
    page.context.clear_cookies()
    page.goto(server.url(where, project=name))
    return project


def answer(page, action):
    expect(page.get_by_text("What is your name?")).to_be_visible()
    expect(page.get_by_role("button", name=action, exact=True)).to_have_count(0)
    page.get_by_role("textbox", name="Your name", exact=True).fill("Li")
    page.get_by_role("button", name="Continue").click()
    return page.get_by_role("button", name=action, exact=True)


def test_before_deleting(server, page):
    project = visit(server, page, "nameless-deletion")
    page.locator(".dvn-scroller").click(position={"x": 16, "y": 52}, delay=100)
    page.get_by_role("button", name="Delete 1 document").click()
    answer(page, "Delete for good").click()
    expect(page.get_by_text("Documents deleted: 1.")).to_be_visible()
    assert project.review.history("a")[-1].curator == "Li"


def test_before_preindexing(server, page):
    project = visit(server, page, "nameless-run")
    page.get_by_role("button", name="Pre-index").click()
    assign = answer(page, "Assign the labels")
    page.get_by_role("slider").press("Home")
    assign.click()
    expect(page.get_by_text("Run 1 assigned")).to_be_visible()
    assert project.preindexing.runs()[0].curator == "Li"


def test_before_settling(server, page):
    project = visit(server, page, "nameless-settling", "team")
    project.team.mark("a", "Li")
    finish(project.review, "a", "Ana", "pear")
    finish(project.review, "a", "Bo", "apple")
    page.get_by_role("tab", name="Differences").click()
    answer(page, "Settle").click()
    expect(page.get_by_text("a is settled")).to_be_visible()
