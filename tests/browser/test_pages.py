import json
from http.client import HTTPConnection

import pytest
from playwright.sync_api import expect

from lmtc_assist.project import Document, Project
from tests.samples import FLAT, FOOD, ORCHARD, make_project, write_jsonl

pytestmark = pytest.mark.browser


def test_from_a_cold_deep_link_in_an_empty_home_to_a_first_project(server, page, tmp_path):
    page.goto(server.url("review"))
    expect(page.get_by_text("No project yet")).to_be_visible()
    page.get_by_role("link", name="Create a project").click()
    for taxonomy in ([{"id": "no label"}], FOOD):
        page.get_by_role("button", name="New project").click()
        page.locator("input[type=file]").set_input_files(
            write_jsonl(tmp_path / "t.jsonl", taxonomy)
        )
        expect(page.get_by_role("dialog").get_by_text("t.jsonl")).to_be_visible()
        page.get_by_role("textbox", name="Name", exact=True).fill("Orchard")
        page.get_by_role("button", name="Create project").click()
        if taxonomy is not FOOD:
            expect(page.get_by_role("alert")).to_contain_text("t.jsonl, line 1")
    page.get_by_role("button", name="Add documents").click()

    for text in ("A ripe pear.", "A sour apple."):
        page.get_by_role("button", name="Paste").click()
        page.get_by_role("textbox", name="Id", exact=True).fill("note")
        page.get_by_role("textbox", name="Text", exact=True).fill(text)
        page.get_by_role("button", name="Add document", exact=True).click()
        expect(
            page.get_by_text("note: 1 added." if "pear" in text else "a new text")
        ).to_be_visible()
    page.get_by_role("button", name="Replace").click()
    expect(page.get_by_test_id("glide-cell-3-0")).to_have_text("A sour apple.")
    assert Project(server.home / "orchard").document("note").text == "A sour apple."


def test_a_new_project_says_that_it_is_flat_and_what_was_not_read(server, page, tmp_path):
    (table := tmp_path / "birds.csv").write_text("id,label,<b>group</b>\nw,Wren,b\nb,Birds,\n")
    page.goto(server.url("review"))
    page.get_by_role("link", name="Create a project").click()
    page.get_by_role("button", name="New project").click()
    page.locator("input[type=file]").set_input_files(table)
    expect(page.get_by_role("dialog").get_by_text("birds.csv")).to_be_visible()
    page.get_by_role("textbox", name="Name", exact=True).fill("Birds")
    page.get_by_role("button", name="Create project").click()
    outcome = page.get_by_role("status").filter(has_text="Created Birds")
    expect(outcome).to_contain_text("The taxonomy is flat")
    expect(outcome).to_contain_text("columns that were not read (1): <b>group</b>.")


def test_mapping_columns_a_bad_file_search_and_opening_a_row(server, page, tmp_path):
    project = make_project(server.home / "tables")
    (tmp_path / "rows.csv").write_text("id;story;labels\nr1;A pear.;pear\nr2;A windfall.;apple\n")
    (tmp_path / "bad.jsonl").write_text("{oops}\n")
    page.goto(server.url("documents", project="tables"))
    page.get_by_role("button", name="Choose files").click()
    page.locator("input[type=file]").set_input_files(
        [tmp_path / "rows.csv", tmp_path / "bad.jsonl"]
    )
    expect(page.get_by_role("dialog").get_by_text("bad.jsonl")).to_be_visible()
    page.get_by_role("combobox", name="Text").click()
    page.get_by_role("option", name="story").click()
    page.get_by_text("Partial: review the documents").click()
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("bad.jsonl, line 1")
    expect(page.get_by_text("rows.csv: 2 added.")).to_be_visible()
    assert (project.document("r2").text, project.document("r2").known) == (
        "A windfall.",
        ("apple",),
    )

    page.get_by_role("textbox", name="Search documents").fill("windfall")
    page.keyboard.press("Enter")
    expect(page.get_by_test_id("glide-cell-2-0")).to_have_text("r2")
    page.locator(".dvn-scroller").click(position={"x": 70, "y": 52}, delay=100)
    expect(page.locator(".component")).to_have_attribute("data-document", "r2")


def test_filtering_exporting_and_deleting(server, page):
    backlog = [Document("held", "Unclear."), Document("auto", "Pears.", machine=("pear",))]
    project = make_project(server.home / "lead", documents=[*ORCHARD, *backlog])
    project.add(Document("D1", "A twin name.", labels=("pear",)))
    project.review.decide("held", "hold", "ana", comment="Ask the grower")
    page.goto(server.url("documents", project="lead"))
    for status, shown in (("Machine-assigned", "auto"), ("On hold", "held")):
        page.get_by_role("radio", name=status).click()
        expect(page.get_by_test_id("glide-cell-2-0")).to_have_text(shown)
    expect(page.get_by_text("Ask the grower")).to_be_attached()

    def downloaded():
        with page.expect_download() as download:
            page.get_by_role("button", name="Download", exact=True).click()
        return [json.loads(line) for line in download.value.path().read_text().splitlines()]

    page.get_by_role("button", name="Export").click()
    page.get_by_role("combobox", name="Batch").click()
    page.get_by_role("option", name="2: D1").click()
    expect(page.get_by_text("No document matches the filters")).to_be_visible()
    page.get_by_text("Finished documents", exact=True).click()
    assert [record["id"] for record in downloaded()] == ["D1"]
    page.get_by_role("radio", name="Decision log").click()
    expect(page.get_by_text("7 events")).to_be_visible()
    assert downloaded()[-1]["payload"]["comment"] == "Ask the grower"
    page.get_by_role("radio", name="For Annif").click()
    page.get_by_text("Those listed").click()
    page.get_by_role("button", name="Clear value").click()
    expect(page.get_by_text("finished documents with a label, and there are none")).to_be_visible()
    expect(page.get_by_role("button", name="Download", exact=True)).to_be_disabled()
    page.keyboard.press("Escape")

    page.locator(".dvn-scroller").click(position={"x": 16, "y": 52}, delay=100)
    page.get_by_role("button", name="Delete 1 document").click()
    expect(page.get_by_role("dialog")).to_contain_text("held: Unclear.")
    assert project.document("held")
    page.get_by_role("button", name="Delete for good").click()
    expect(page.get_by_text("No document matches")).to_be_visible()
    assert (project.document("held"), project.count()) == (None, 5)


@pytest.mark.parametrize("finished", [0, 1, 3])
def test_every_page_on_a_flat_vocabulary(server, page, finished):
    name = f"flat{finished}"
    make_project(server.home / name, FLAT, ORCHARD[:finished])
    page.goto(server.url(project=name))
    expect(page.get_by_role("heading", name=name)).to_be_visible()
    for link, expected in {
        "Documents": f"{finished} done, 0 to review" if finished else "No documents yet",
        "Review": "Every document is done" if finished else "Nothing to review yet",
        "Taxonomy": "orchard ladder",
        "Training": "Ready to learn from",
    }.items():
        page.get_by_role("link", name=link).click()
        expect(page.get_by_text(expected).first).to_be_visible()
        expect(page.get_by_test_id("stApp")).to_have_attribute(
            "data-test-script-state", "notRunning"
        )
        expect(page.get_by_test_id("stException")).to_have_count(0)


@pytest.mark.parametrize(
    ("headers", "status"),
    [({}, 200), ({"Host": "example.invalid"}, 403), ({"Origin": "http://example.invalid"}, 403)],
)
def test_a_foreign_host_or_origin_is_refused(server, headers, status):
    connection = HTTPConnection("127.0.0.1", server.port)
    connection.request("GET", "/", headers=headers)
    assert connection.getresponse().status == status
    connection.close()
