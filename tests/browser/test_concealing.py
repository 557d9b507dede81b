import pytest
from playwright.sync_api import expect

from lmtc_assist.project import Document
from tests.project.review.test_team import finish
from tests.samples import make_project

pytestmark = pytest.mark.browser


def test_an_export_keeps_the_first_review_from_the_second_reviewer(server, page):
    project = make_project(server.home / "concealed", documents=[Document("a", "Some fruit.")])
    project.team.mark("a", "Li")
    finish(project.review, "a", "Bo", "pear")
    page.goto(server.url("documents", project="concealed"))
    page.get_by_role("button", name="Export").click()
    expect(page.get_by_text("decisions on 1 document in double review are left")).to_be_visible()
    page.get_by_role("radio", name="Decision log").click()
    expect(page.get_by_text("That is 2 events.")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download", exact=True).click()
    assert "pear" not in download.value.path().read_text()
    expect(page.get_by_text("Exported 2 events")).to_be_visible()
