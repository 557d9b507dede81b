import pytest
from playwright.sync_api import expect

from lmtc_assist.project import Document
from tests.browser.review_page import review
from tests.browser.taxonomy_page import drawn, switch
from tests.samples import make_project

pytestmark = pytest.mark.browser

PATH = {
    "44": "EMPLOYMENT AND WORKING CONDITIONS",
    "4406": "organisation of work and working conditions",
    "policy": "recognition of vocational training qualifications",
    "leaf": "apprentice",
}


def are_whole(names):
    return names.evaluate_all("all => all.map((node) => node.scrollWidth <= node.clientWidth)")


def test_paths_and_tasks_keep_their_names_at_960_pixels(server, new_page):
    page, ids = new_page, list(PATH)
    concepts = [
        {"id": c, "label": PATH[c], "parents": ids[:n][-1:], "notation": c * c.isdigit()}
        for n, c in enumerate(ids)
    ]
    concepts.append({"id": "law", "label": "LAW", "parents": []})
    make_project(server.home / "narrow", concepts, [Document("one", "An apprentice.")])
    page.set_viewport_size({"width": 960, "height": 768})

    page.goto(server.url("taxonomy", project="narrow", concept="leaf"))
    drawn(page, "apprentice")
    crumbs = page.get_by_role("navigation", name="Path").get_by_role("link")
    expect(crumbs).to_contain_text(["All concepts", *PATH.values()])
    assert are_whole(crumbs) == [True] * 5
    switch(page, "TATs")
    tasks = page.locator(".tasks tbody a")
    expect(tasks).to_contain_text([PATH["44"], "LAW"])
    assert are_whole(tasks) == [True] * 2

    review(page, server, "narrow", "one")
    steps = page.locator(".suggestion[data-id=leaf] .step")
    expect(steps).to_have_text(list(PATH.values())[:-1])
    assert are_whole(steps) == [True] * 3
