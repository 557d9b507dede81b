import pytest
from playwright.sync_api import expect

from lmtc_assist.project import Document
from tests.samples import make_project

pytestmark = pytest.mark.browser


def test_an_accepted_first_suggestion_counts_for_the_version_that_made_it(server, page):
    project = make_project(server.home / "credited", documents=[Document("n", "A pear.")])
    decide = project.review.decide
    decide("n", "accept", "ana", concept="pear", score=0.4, rank=1, model="v1")
    last = [{"id": "pear", "score": 0.4}, {"id": "apple", "score": 0.9}]
    decide("n", "done", "ana", shown=last, model="v2")
    page.goto(server.url("insights", project="credited"))
    cells = page.get_by_role("row").nth(1).get_by_role("cell")
    expect(cells.first).to_have_text("v1")
    expect(cells.nth(3)).to_contain_text("100.0")
