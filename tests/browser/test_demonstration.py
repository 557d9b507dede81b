"""docs/demonstration.md, step by step, on the real demo."""

import pytest
from playwright.sync_api import expect

from benchmarks.served import Server
from lmtc_assist.project import Project
from lmtc_assist.project.demo import BRANCH, LEGAL, MEDICAL
from tests.browser.review_page import choosing, listed, on_view, ranked
from tests.browser.taxonomy_page import click_chart, drawn, on_chart, press, search, switch

pytestmark = pytest.mark.browser

TRAINING_PATIENCE = 600_000


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("demo"), "demo", {"HF_HUB_OFFLINE": "1"}) as running:
        try:
            yield running
        finally:  # A job outlives its server.
            for name in (LEGAL, MEDICAL):
                with Project(running.home / name) as project:
                    project.training.stop_all()


def trained(demo, name):
    project = Project(demo.home / name)
    job = project.training.wait(project.training.jobs()[-1].id)
    assert job.state == "done", job.message
    assert set(project.training.active().metrics["engines"]) >= {"meta-lmtc", "tamlec"}
    return project


def see_the_whole(page):
    drawn(page, "Legal demo")
    switch(page, "Use")
    expect(page.get_by_text("Few-shot: 1 to 49")).to_be_visible()
    switch(page, "TAT")
    click_chart(page, "Environment and energy")
    drawn(page, "Environment and energy")


def follow_a_concept(page):
    search(page, "no-take zone")
    drawn(page, "Marine protected area")
    switch(page, "Graph")
    expect(page.locator(".links [data-role=broader]")).to_have_count(2)
    expect(on_chart(page, "Offshore wind power")).to_have_attribute("data-role", "related")
    click_chart(page, "Fisheries management")
    drawn(page, "Fisheries management")


def review_a_document(page):
    page.get_by_role("link", name="Review").click()
    expect(page.locator(".component")).to_have_attribute("data-document", "law-001")
    for key in "aaxg":
        page.keyboard.press(key)
    for role, count in (("accepted", 2), ("rejected", 1), ("suggested", 6)):
        expect(page.locator(f".links [data-role={role}]")).to_have_count(count)
    page.get_by_role("link", name="Back to Review").click()
    expect(page.locator(".component")).to_have_attribute("data-document", "law-001")
    page.keyboard.press("u")
    page.keyboard.press("d")
    expect(page.locator(".component")).to_have_attribute("data-document", "law-002")


def teach_the_branch(page, legal):
    page.get_by_role("link", name="Taxonomy").click()
    switch(page, "TATs")
    expect(page.locator(".tag.trained")).to_have_count(6)
    row = page.get_by_role("row", name="Space activities")
    expect(row.locator(".tag")).to_have_text("untrained")
    row.get_by_role("link").click()
    press(page, "Adapt this task")
    page.get_by_role("button", name="Activate v2").click(timeout=TRAINING_PATIENCE)
    expect(row.locator(".tag")).to_have_text("adapted")
    expect(page.get_by_role("columnheader", name="After (v2)")).to_be_visible()
    expect(page.locator(".tag.trained")).to_have_count(6)
    adaptation = legal.training.active().metrics["adaptation"]
    assert adaptation["after"]["tamlec"]["recall"] > adaptation["before"]["tamlec"]["recall"]
    assert any(own["before"] != own["after"] for own in adaptation["lists"])
    assert legal.training.active().tasks[BRANCH]["state"] == "adapted"


def add_a_concept(page, demo):
    search(page, "Space debris")
    drawn(page, "Space debris")
    page.get_by_role("link", name="Add narrower").click()
    page.get_by_label("Label", exact=True).fill("Graveyard orbit")
    press(page, "Preview")
    press(page, "Apply")
    expect(page.get_by_text("Applied: Added Graveyard orbit.")).to_be_visible()
    page.goto(demo.url("review", project=LEGAL, document="space-001"))
    expect(page.locator(".suggestion[data-id=local-graveyard-orbit]")).to_be_attached()


def go_to_full_size(page):
    page.get_by_role("link", name="Taxonomy").click()
    drawn(page, "Legal demo")
    page.get_by_role("combobox", name="Project").click()
    page.get_by_role("option", name="Medical demo").click()
    drawn(page, "Medical demo: ICD-10-CM")
    expect(page.locator(".figures b").first).to_have_text("98,505")
    page.get_by_role("combobox", name="Search concepts").click()  # The project box had the focus.
    page.keyboard.type("I50\n")
    drawn(page, "Heart failure")
    expect(page.get_by_role("region", name="code first")).to_be_visible()
    click_chart(page, "I50.2 Systolic (congestive) heart failure")
    expect(page.get_by_text("Not billable")).to_be_visible()
    drawn(page, "Systolic (congestive) heart failure")


def suggested(project, document):
    """From the engine, since Review may draw a denied finding apart from the suggestions."""
    [(_, suggestions)] = project.suggest(project.document(document))
    return {own.id for own in suggestions}


def focus(page, concept):
    page.locator(f".suggestion[data-id='{concept}'] .label").click()


def skip_to(page, document):
    page.keyboard.press("s")
    on_view(page, document)
    ranked(page)


def code_a_note(page, medical):
    page.get_by_role("link", name="Review").click()
    page.locator(".component[data-document=note-001]").wait_for(timeout=TRAINING_PATIENCE)
    ranked(page)
    assert not {"C18.9", "J18.9", "R07.9"} & suggested(medical, "note-001")
    focus(page, "I13.0")
    page.keyboard.press("a")
    ranked(page)
    assert listed(page, ".chosen") == ["I13.0"]
    for concept, words in (("Z79.01", "Eliquis"), ("Z80.0", "cancer")):
        focus(page, concept)
        expect(page.locator("mark.word", has_text=words)).to_be_visible()
    skip_to(page, "note-002")
    expect(page.locator(".suggestion[data-id='S52.501A']")).to_be_visible()


def teach_a_local_word(page, medical):
    skip_to(page, "note-003")
    assert "G25.81" not in suggested(medical, "note-003") | suggested(medical, "note-004")
    page.keyboard.type("fbusy legs")
    page.keyboard.press("Tab")
    page.keyboard.type("restless legs")
    choosing(page, "G25.81")
    page.keyboard.press("Enter")
    expect(page.locator(".chosen[data-id='G25.81']")).to_contain_text("busy legs")
    ranked(page)
    skip_to(page, "note-004")
    focus(page, "G25.81")
    expect(page.get_by_text("legs”, learned from earlier documents")).to_be_visible()
    expect(page.locator(".suggestion[data-id='K21.9']")).to_contain_text("uncertain")


def test_the_ten_minute_script(demo, page):
    page.goto(demo.url("taxonomy", project=LEGAL))
    see_the_whole(page)
    follow_a_concept(page)
    legal = trained(demo, LEGAL)
    review_a_document(page)
    teach_the_branch(page, legal)
    add_a_concept(page, demo)
    go_to_full_size(page)
    medical = trained(demo, MEDICAL)
    code_a_note(page, medical)
    teach_a_local_word(page, medical)
