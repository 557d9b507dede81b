import pytest
from playwright.sync_api import expect

from lmtc_assist.project import Document, Filter
from tests.samples import ORCHARD, make_project

pytestmark = pytest.mark.browser


def test_a_lead_previews_assigns_and_undoes(server, page):
    backlog = [
        Document(f"b{n}", f"A pear and a cider press but no apple, number {n}.") for n in range(3)
    ]
    project = make_project(server.home / "backlog", documents=[*ORCHARD, *backlog])
    dialog = page.get_by_role("dialog")
    page.goto(server.url("documents", project="backlog"))
    page.get_by_role("button", name="Pre-index").click()
    expect(dialog.get_by_text("not calibrated")).to_be_visible()
    dialog.get_by_role("slider").press("Home")
    preview = project.preindexing.forecast().at(0.05)
    expect(dialog.locator(".lm-figures b").first).to_have_text(str(preview.labels))
    expect(dialog.get_by_test_id("glide-cell-1-0")).to_have_text(preview.sample[0].label)
    expect(dialog.get_by_text(f"Left for a curator: {preview.withheld} sugg")).to_be_visible()
    dialog.get_by_role("button", name="Assign the labels").click()
    expect(dialog).to_have_count(0)
    expect(page.get_by_role("progressbar")).to_have_count(0)
    expect(page.get_by_text(f"Run 1 assigned {preview.labels} labels to 3")).to_be_visible()
    assert project.count(Filter(machine=True)) == 3

    project.add(Document("blind", "An orchard ladder."))
    project.settings.change(blind_share=1.0)
    page.get_by_role("button", name="Pre-index").click()
    dialog.get_by_role("slider").press("Home")
    expect(dialog.locator(".lm-figures b").nth(1)).to_have_text("1")
    expect(dialog.get_by_role("button", name="Assign the labels")).to_be_enabled()
    expect(dialog.get_by_text("A sample to check")).to_have_count(0)
    dialog.get_by_role("tab", name="Earlier runs (1)").click()
    expect(dialog.get_by_text(f"Run 1: {preview.labels} labels on 3 documents.")).to_be_visible()
    dialog.get_by_role("button", name="Undo run 1").click()
    expect(dialog).to_have_count(0)
    expect(page.get_by_role("progressbar")).to_have_count(0)
    expect(page.get_by_text(f"Run 1 is undone: {preview.labels} labels taken")).to_be_visible()
    assert project.count(Filter(machine=True)) == 0
