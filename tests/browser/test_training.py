import re

import pytest
from playwright.sync_api import expect

from lmtc_assist.project import Document, demo
from lmtc_assist.project.training import plans
from tests.jobs.trained import add_copy, flip_a_byte, released_project, trained_project
from tests.samples import FOOD, ORCHARD, legal_project, make_project

pytestmark = pytest.mark.browser

TRAINING_PATIENCE = 300_000
BRANCH_LABELS = {
    "space-001": "space-debris",
    "space-002": "traffic-coordination",
    "space-003": "launch-authorisation",
    "space-004": "earth-observation",
}


def button(page, name):
    return page.get_by_role("button", name=name)


def test_review_train_restart_activate_and_see_the_new_suggestions(server, page):
    project = legal_project(server.home / "retrained")
    project.training.versions.pause()
    page.goto(server.url("review", project="retrained"))
    expect(page.get_by_text("No model trained")).to_be_visible()
    component = page.locator(".component")
    for document in project.review.queue(2):
        expect(component).to_have_attribute("data-document", document)
        expect(page.locator(".suggestion").first).to_be_visible()
        for key in "axd":
            page.keyboard.press(key)
    expect(component).to_have_attribute("data-unsaved", "0")

    page.get_by_role("link", name="Training").click()
    expect(page.locator(".lm-figures b")).to_have_text(["47", "2", "2"])
    page.get_by_role("combobox", name="Recipe").click()
    page.get_by_role("option", name="tiny").click()
    expect(page.get_by_text("Small versions of both models")).to_be_visible()
    button(page, "Start training").click()
    expect(page.get_by_text("Starting…")).to_be_visible()
    server.kill()
    server.start()
    page.reload()
    ended = page.get_by_text("v1 is ready, but was not activated: automatic activation was paused")
    expect(ended).to_be_visible(timeout=TRAINING_PATIENCE)
    expect(page.locator(".scatterlayer .trace")).to_have_count(3)
    expect(page.get_by_text("Device: ")).not_to_contain_text("looking")
    assert (
        project.training.versions.get("v1").manifest["snapshot"]["revision"] == project.revision()
    )

    button(page, "Activate v1").click()
    expect(page.get_by_text("Review uses model v1.")).to_be_visible()
    expect(page.get_by_text("v1 is now active.")).to_be_visible()
    page.get_by_role("link", name="Review").click()
    expect(page.get_by_text("Model v1")).to_be_visible()
    ((_, found),) = project.suggest(project.document(project.review.queue()[0]))
    expect(page.locator(".suggestion").first).to_have_attribute("data-id", found[0].id)


def test_compare_roll_back_schedule_cancel_and_resume(server, page, tmp_path_factory):
    project = trained_project(tmp_path_factory, server.home / "versions")
    add_copy(project, activate=True)
    page.goto(server.url("training", project="versions"))
    expect(page.get_by_role("columnheader", name="nDCG@5 against v1")).to_be_visible()
    button(page, "Roll back to v1").click()
    expect(page.get_by_role("cell", name="v1 (active)")).to_be_visible()
    expect(page.get_by_text("Automatic activation is paused")).to_be_visible()
    expect(page.get_by_text("Rolled back: v1 is now active.")).to_be_in_viewport()
    page.get_by_role("button", name="Activate", exact=True).click()
    expect(page.get_by_text("v2 is now active.")).to_be_in_viewport()
    button(page, "Roll back to v1").click()
    expect(page.get_by_role("cell", name="v1 (active)")).to_be_visible()

    page.get_by_role("tab", name="Schedule").click()
    page.get_by_text("Retrain after this many").click()
    page.get_by_label("Finished documents", exact=True).fill("1")
    button(page, "Save schedule").click()
    expect(page.get_by_text("It is retrained every 1 finished document.")).to_be_visible()
    assert project.training.plans.schedule() == plans.Schedule(every=1)
    project.review.decide(project.review.queue()[0], "done", "ana")
    cancelled = page.get_by_text("Cancelled. The active model is unchanged.")
    button(page, "Cancel").click()
    expect(cancelled).to_be_visible()
    button(page, "Resume").click()
    expect(cancelled).to_be_hidden()
    button(page, "Cancel").click()
    expect(cancelled).to_be_visible()
    assert [job.state for job in project.training.jobs()] == ["cancelled", "done", "done"]


def test_the_page_tells_of_an_undo_a_deletion_and_a_damaged_model(server, page):
    project = released_project(server.home / "released")
    versions = project.training.versions
    add_copy(project, activate=False)
    project.add(Document("open", "A buoy."))
    accepted = project.review.decide("open", "accept", "ana", concept="buoy")
    project.review.decide("open", "undo", "ana", target=accepted.id)
    page.goto(server.url("training", project="released"))
    expect(page.locator(".lm-figures b")).to_have_text(["0", "0", "0"])
    expect(page.get_by_text("v4 is ready, but was not activated")).to_be_visible()
    button(page, "Delete").click()
    button(page, "Delete v4").click()
    expect(page.locator(".lm-success", has_text="v4 has been deleted.")).to_be_in_viewport()

    versions.roll_back()
    flip_a_byte(versions.folder / "v2" / "tamlec" / "weights.safetensors")
    page.reload()
    expect(page.get_by_text("Model v2 is active, but cannot be used.")).to_be_visible()
    expect(page.get_by_role("alert").first).to_contain_text("weights.safetensors has changed")


def test_meta_training_is_offered_with_a_time_and_says_what_changed(server, page, tmp_path_factory):
    project = trained_project(tmp_path_factory, server.home / "meta")
    page.goto(server.url("training", project="meta"))
    expect(page.get_by_text("Trains only Meta-LMTC")).to_contain_text("going by v1")
    button(page, "Meta-train").click()
    expect(button(page, "Retrain")).to_be_disabled()
    changed = page.get_by_text("The first five suggestions hold")
    expect(button(page, "Activate v2")).to_be_visible(timeout=TRAINING_PATIENCE)
    metrics = project.training.versions.get("v2").metrics
    expect(changed).to_contain_text(f"Before, they held {metrics['before']['R']:.0%}.")
    expect(page.get_by_role("cell", name="Meta-LMTC alone, tiny recipe")).to_be_visible()
    page.get_by_role("combobox", name="Recipe").click()
    page.get_by_role("option", name="quick").click()
    expect(page.get_by_text("The quick recipe has no Meta-LMTC.")).to_be_visible()
    expect(button(page, "Meta-train")).to_be_disabled()


def test_too_few_documents_are_counted(server, page):
    make_project(server.home / "few", FOOD, ORCHARD[:1])
    page.goto(server.url("training", project="few"))
    expect(page.get_by_text("Finish 2 more.")).to_be_visible()
    expect(button(page, "Start training")).to_be_disabled()
    page.get_by_role("tab", name="Schedule").click()
    page.get_by_text("Retrain nightly").click()
    button(page, "Save schedule").click()
    expect(page.get_by_text("The schedule cannot run yet. The cpu recipe needs 3")).to_be_visible()
    expect(page.get_by_text("It is retrained")).to_have_count(0)


def test_the_chosen_device_is_kept_and_used(server, page):
    project = legal_project(server.home / "device")
    page.goto(server.url("training", project="device"))
    page.get_by_role("combobox", name="Device").click()
    page.get_by_role("option", name="CPU").click()
    chosen = page.get_by_text("Device: CPU, for adaptations and the schedule too.")
    expect(chosen).to_be_visible()
    page.reload()
    expect(chosen).to_be_visible()
    button(page, "Start training").click()
    button(page, "Cancel").click()
    expect(page.get_by_text("Cancelled. The active model is unchanged.")).to_be_visible()
    assert [job.request["order"]["device"] for job in project.training.jobs()] == ["cpu"]


def test_the_default_recipe_then_adapting_raises_a_new_branch_in_review(server, page):
    def scores():
        """The percentage that Review shows for each open document's right concept."""
        found = []
        for document, concept in BRANCH_LABELS.items():
            page.goto(server.url("review", project="branch", document=document))
            expect(page.get_by_text(f"Model {project.status()['model']}")).to_be_visible()
            shown = page.locator(f".suggestion[data-id={concept}] .score").inner_text()
            found.append(int(re.search(r"\d+", shown)[0]))
        return found

    project = legal_project(server.home / "branch")
    project.training.versions.pause()
    page.goto(server.url("training", project="branch"))
    button(page, "Start training").click()
    button(page, "Activate v1").click(timeout=3 * TRAINING_PATIENCE)
    expect(button(page, "Retrain")).to_be_visible()
    assert project.training.active().manifest["recipe"] == "cpu"
    demo.add_branch(project)
    before = scores()

    page.goto(server.url("training", project="branch"))
    page.get_by_role("tab", name="Adapt a task").click()
    expect(page.get_by_role("combobox", name="Task")).to_have_value("Space activities (space)")
    button(page, "Adapt this task").click()
    expect(page.get_by_role("tab", name="Example 3")).to_be_visible(timeout=TRAINING_PATIENCE)
    expect(page.get_by_role("cell", name="✓").first).to_be_visible()
    button(page, "Activate v2").last.click()
    expect(page.get_by_text("Retraining does not keep the adaptation to Space")).to_be_visible()
    gains = [new - old for old, new in zip(before, scores(), strict=True)]
    assert min(gains) >= 0
    assert sum(gains) >= 10
