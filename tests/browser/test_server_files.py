import shutil
from pathlib import Path

import httpx
import psutil
import pytest
from playwright.sync_api import expect

from lmtc_assist.project import Document, Project, upkeep
from tests.browser.review_page import listed, on_view, ranked, review, saved
from tests.jobs.trained import until
from tests.samples import FOOD, make_project, write_jsonl

pytestmark = pytest.mark.browser

TRAINED = Path(__file__).parents[1] / "released" / "0.2.0" / "trained.zip"
TEXTS = [Document("one", "An apple."), Document("two", "A pear."), Document("three", "A ladder.")]


def test_an_open_tab_saves_to_the_folder_that_replaced_its_project(server, page, tmp_path):
    folder = server.home / "swapped"
    with make_project(folder, documents=TEXTS) as project:
        upkeep.backup(project, tmp_path / "b.zip")
    upkeep.restore(tmp_path / "b.zip", tmp_path / "new").close()
    review(page, server, "swapped", "one")
    folder.rename(tmp_path / "old")
    (tmp_path / "new").rename(folder)
    page.keyboard.type("ad")
    on_view(page, "two")
    saved(page)
    with Project(folder) as new, Project(tmp_path / "old") as old:
        assert (new.document("one").labels, old.document("one").labels) == (("apple",), None)


@pytest.mark.parametrize("key", ["d", "s"])
def test_labels_that_a_restore_took_away_are_not_left_in_silence(server, page, tmp_path, key):
    folder = server.home / f"restored-{key}"
    with make_project(folder, documents=[Document("both", "An apple, a pear."), *TEXTS]) as project:
        upkeep.backup(project, tmp_path / "b.zip")
    upkeep.restore(tmp_path / "b.zip", tmp_path / "new").close()
    review(page, server, folder.name, "both")
    page.keyboard.type("aa")
    expect(page.locator(".chosen")).to_have_count(2)
    ranked(page)
    folder.rename(tmp_path / "old")
    (tmp_path / "new").rename(folder)
    page.keyboard.press(key)
    expect(page.get_by_text("may have been restored from a backup")).to_be_visible()
    ranked(page)
    on_view(page, "both")
    assert listed(page, ".chosen") == []
    page.keyboard.type("ad")
    on_view(page, "one")
    saved(page)
    with Project(folder) as restored:
        assert len(restored.document("both").labels) == 1


def test_many_projects_are_listed_and_found_and_none_stays_open(server, page, tmp_path):
    make_project(tmp_path / "first", name="Ward *7*").close()
    for number in range(22):
        shutil.copytree(tmp_path / "first", server.home / f"many-{number:02}")
    listed = httpx.get(f"{server.origin}/v1/projects", trust_env=False, timeout=60).json()
    assert len(listed["projects"]) == 22
    page.goto(server.url())
    expect(page.get_by_text("Showing 20 of 22 projects.")).to_be_visible()
    page.get_by_label("Find a project").fill("MANY-21")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Showing 1 of 22 projects.")).to_be_visible()
    expect(page.get_by_text("Folder: many-21")).to_be_visible()
    files = psutil.Process(server.process.pid).open_files
    until(lambda: not any("/many-" in file.path for file in files()))

    page.get_by_role("button", name="New project").click()
    page.get_by_label("Name", exact=True).fill("Clinic *8*")
    page.locator("input[type=file]").set_input_files(write_jsonl(tmp_path / "food.jsonl", FOOD))
    expect(page.get_by_role("dialog").get_by_text("food.jsonl")).to_be_visible()
    page.get_by_role("button", name="Create project").click()
    expect(page.get_by_text("Created Clinic *8* in the folder clinic-8.")).to_be_visible()


def test_the_audit_runs_apart_from_the_server_and_says_how_it_ended(server, page):
    def audits():
        children = psutil.Process(server.process.pid).children()
        return [child for child in children if "audit_process" in " ".join(child.cmdline())]

    with upkeep.restore(TRAINED, server.home / "audited") as project:
        page.goto(server.url("insights", project="audited"))
        start = page.get_by_role("button", name="Audit finished documents")
        with project.data.store.write():  # The audit waits for this lock.
            start.click()
            expect(page.get_by_text("Loading the model…")).to_be_visible()
            assert len(audits()) == 1
            page.get_by_role("button", name="Stop the audit").click()
            expect(page.get_by_text("The audit was stopped.")).to_be_visible()
            assert audits() == []
        start.click()
        ended = page.get_by_text("The audit has ended: it read 560 documents")
        expect(ended).to_be_visible()
        expect(ended).to_contain_text(f"found {project.audit.count()} document")
