import pytest
from playwright.sync_api import expect

from tests.catalogue_samples import marc
from tests.samples import make_project

pytestmark = pytest.mark.browser


def test_records_go_in_with_no_mapping_and_come_back_with_subjects(server, page, tmp_path):
    project = make_project(server.home / "library")
    fields = ["001 b1", "245 00 $aPears of Kent", "650 _0 $aApples."]
    (tmp_path / "new.mrc").write_bytes(marc(*fields))
    (tmp_path / "items.csv").write_text("id,dc.title[en],dc.subject\nu1,Cider,apple||pear\n")
    page.goto(server.url("documents", project="library"))
    page.get_by_role("button", name="Choose files").click()
    page.locator("input[type=file]").set_input_files([tmp_path / "new.mrc", tmp_path / "items.csv"])
    expect(page.get_by_text("Read as MARC 21, which needs no mapping")).to_be_visible()
    expect(page.get_by_text("Read as an export of DSpace")).to_be_visible()
    page.get_by_text("Map the columns myself").click()
    expect(page.get_by_role("combobox", name="Title")).to_be_visible()
    page.get_by_text("Map the columns myself").click()
    expect(page.get_by_role("combobox", name="Title")).to_have_count(0)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("items.csv: 1 added.")).to_be_visible()
    assert project.document("u1").labels == ("apple", "pear")

    project.review.decide("b1", "add", "ana", concept="pear")
    page.get_by_role("button", name="Export").click()
    page.get_by_role("radio", name="For a catalogue").click()
    expect(page.get_by_text("The subjects go into the original records")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download", exact=True).click()
    assert download.value.suggested_filename == "library.mrc"
    assert (
        marc(*fields, "650 _7 $apear$0urn:lmtc:pear$2local") in download.value.path().read_bytes()
    )
