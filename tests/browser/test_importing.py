import openpyxl
import pytest
from playwright.sync_api import expect

from lmtc_assist.project import Document
from tests.samples import ORCHARD, make_project

pytestmark = pytest.mark.browser


def upload(page, *files):
    page.get_by_role("button", name="Upload").click()
    page.locator("input[type=file]").set_input_files(files)
    return page.get_by_role("dialog")


def choose(page, box, option):
    # Scrolling closes a list, and a scroll's event comes with the next frame.
    box.scroll_into_view_if_needed()
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    box.click()
    page.get_by_role("option", name=option, exact=True).click()
    expect(page.get_by_role("option")).to_have_count(0)


def test_every_sheet_and_every_column_that_acts_is_mapped(server, page, tmp_path):
    project = make_project(server.home / "mapped", documents=ORCHARD)
    book = openpyxl.Workbook()
    book.active.append(["id", "text", "code 1", "code 2", "Status", "Principal"])
    book.active.append(["a", "A pear.", "pear", "=odd", "open", "Ms Li"])
    bare = book.create_sheet("Bare")
    for row in (["first", "pears"], ["second", "apples"]):
        bare.append(row)
    book.active["D2"].data_type = "s"
    book.save(tmp_path / "t.xlsx")
    page.goto(server.url("documents", project="mapped"))
    dialog = upload(page, tmp_path / "t.xlsx")
    expect(dialog.get_by_test_id("stMultiSelect").first).to_contain_text("code 2")
    for role, kept in (("Status", "Status."), ("Principal", "Status, Principal.")):
        choose(page, dialog.get_by_role("combobox", name=role).first, "(none)")
        expect(dialog).to_contain_text(f"Kept as metadata: {kept}")
    expect(dialog).to_contain_text("This table is not imported unless")
    dialog.get_by_text("The first row holds headings").last.click()
    expect(dialog.locator("th", has_text="column 2")).to_be_attached()
    choose(page, dialog.get_by_role("combobox", name="Text").last, "column 2")
    expect(dialog).to_contain_text("Kept as metadata: column 1.")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("t.xlsx: 3 added.")).to_be_visible()
    assert (project.document("a").labels, project.document("a").principal) == (("pear",), None)
    assert [d.text for d in project.documents()][-2:] == ["pears", "apples"]
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the 1 unresolved label").click()
    assert '"t.xlsx, sheet Sheet","2","a","labels","\'=odd"' in download.value.path().read_text()


def test_removing_labels_and_deleting_are_previewed_and_reported(server, page, tmp_path):
    first = Document("first", "Pears.", "Paers", ("pear", "apple", "odd"))
    project = make_project(server.home / "previewed", documents=[first, *ORCHARD])
    (project.folder / "project-after-m002_training.db").touch()
    (tmp_path / "t.csv").write_text("id,title,labels\nfirst,Pears,pear\nbare,Pear trees,nope\n")
    page.goto(server.url("documents", project="previewed"))
    expect(upload(page, tmp_path / "t.csv")).to_contain_text("Every column is read.")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator("tr", has_text="lose")).to_contain_text("apple (apple)")
    assert project.document("first").labels == ("pear", "apple")
    page.get_by_role("button", name="Keep the old title").click()
    expect(page.get_by_text("Old titles kept: 1.")).to_be_visible()
    expect(page.get_by_role("button", name="Replace", exact=True)).to_have_count(1)
    page.get_by_role("button", name="Replace", exact=True).click()
    expect(page.get_by_text("Documents whose labels were replaced: 1.")).to_be_visible()
    assert project.document("first") == Document("first", "Pears.", "Paers", ("pear",))

    expect(page.locator(".dvn-scroller")).to_have_count(1)
    page.locator(".dvn-scroller").click(position={"x": 16, "y": 52}, delay=100)
    page.get_by_role("button", name="Delete 1 document").click()
    expect(page.get_by_role("dialog")).to_contain_text("before an upgrade, will be removed")
    page.get_by_role("button", name="Delete for good").click()
    expect(page.get_by_text("Documents deleted: 1.")).to_contain_text("an upgrade, was removed")
    page.get_by_role("button", name="Imports").click()
    expect(page.get_by_role("dialog")).to_contain_text("nope (line 3)")

    page.goto(server.url("review", project="previewed"))
    expect(page.locator(".component")).to_have_attribute("data-document", "bare")
    expect(page.get_by_role("article", name="Document")).to_contain_text("Pear trees")
    page.keyboard.press("d")
    expect(page.get_by_text("Every document is done")).to_be_visible()
    assert project.document("bare").done


def test_each_waiting_text_and_value_is_shown_and_answered(server, page):
    first = Document("n", "January.", labels=("pear",), metadata={"ward": "3"})
    project = make_project(server.home / "waiting", documents=[first])
    project.imports.add("wards.csv", [Document("n", "", metadata={"ward": "7"})])
    project.imports.add("feb.csv", [Document("n", "February.", labels=("apple",))])
    project.imports.add("mar.csv", [Document("n", "March.")])
    page.goto(server.url("documents", project="waiting"))
    expect(page.locator("tr", has_text="lose")).to_contain_text("pear (pear)feb.csv")
    expect(page.locator("tr", has_text="wards.csv")).to_contain_text('ward: "3" → "7"')
    expect(page.locator("tr", has_text="keep")).to_contain_text("pear (pear)mar.csv")
    page.get_by_role("button", name="Replace the first").click()
    expect(page.locator("tr", has_text="keep")).to_contain_text("apple (apple)mar.csv")
    page.get_by_role("button", name="Keep the old text").click()
    expect(page.get_by_text("Old texts kept: 1.")).to_be_visible()
    expect(page.get_by_role("button", name="Replace", exact=True)).to_have_count(1)
    page.get_by_role("button", name="Replace", exact=True).click()
    expect(page.get_by_text("Documents whose metadata was replaced: 1.")).to_be_visible()
    expected = Document("n", "February.", known=("apple",), metadata={"ward": "7"})
    assert project.document("n") == expected
