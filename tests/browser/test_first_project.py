import re

import pytest
from playwright.sync_api import expect

from benchmarks.served import Server
from lmtc_assist.project import Project
from lmtc_assist.project.downloads import PUBLISHED
from tests.browser.taxonomy_page import drawn, press, search
from tests.publisher import serving

pytestmark = pytest.mark.browser


def test_a_failed_download_one_click_and_a_second_project(page, tmp_path):
    with serving() as publisher, Server(tmp_path, env=publisher.env) as server:
        page.goto(server.url())
        expect(page.get_by_text("No project yet")).to_be_visible()
        assert publisher.asked == []
        publisher.files["eurovoc"] = b"<html>Moved</html>"
        press(page, "Start with EuroVoc")
        expect(page.get_by_role("alert")).to_contain_text(PUBLISHED["eurovoc"].page)
        assert not (tmp_path / "eurovoc").exists()

        publisher.reset()
        publisher.go_on.clear()
        press(page, "Start with ICD-10-CM")
        expect(page.get_by_text(re.compile(r"ICD-10-CM, in kB: \d+ of"))).to_be_visible()
        publisher.go_on.set()
        expect(page.get_by_text("Created ICD-10-CM in the folder icd-10-cm.")).to_be_visible()

        press(page, "New project")
        page.get_by_role("textbox", name="Name", exact=True).fill("Spiele")
        page.get_by_role("radiogroup").get_by_text("EuroVoc").click()
        expect(page.get_by_text("Nothing of yours is sent.")).to_be_visible()
        page.get_by_role("textbox", name="Language of the documents").fill("de")
        press(page, "Create project")
        expect(page.get_by_text("Created Spiele in the folder spiele.")).to_be_visible()
        expect(page).to_have_url(re.compile("project=spiele"))
        page.get_by_role("link", name="Taxonomy").click()
        drawn(page, "Spiele")
        search(page, "atout")
        drawn(page, "Trumpf")
        with Project(tmp_path / "spiele") as project:
            assert project.language == "de"
        page.goto("about:blank")  # Before the server ends.
