import pytest
from playwright.sync_api import expect

from benchmarks.served import give_name
from lmtc_assist.project import Document
from lmtc_assist.project.documents import deleting
from tests.project.review.test_team import finish
from tests.samples import FOOD, make_project

pytestmark = pytest.mark.browser

MARKUP = "![x](http://example.invalid/x.png) <b>$5</b>"
CONCEPTS = [*FOOD, {"id": "odd", "label": MARKUP, "parents": [], "translations": {"fr": "bizarre"}}]


def button(page, name):
    return page.get_by_role("button", name=name)


def test_a_lead_settles_reads_the_history_releases_a_hold_and_changes_settings(server, page):
    documents = [Document("one", f"Pears and apples {MARKUP}"), Document("two", "A ladder")]
    project = make_project(server.home / "team", CONCEPTS, documents)
    review = project.review
    give_name(page, "Li")
    project.team.mark("one", "Li")
    finish(review, "one", "ana", "pear", "apple")
    review.decide("two", "hold", "ana", comment=MARKUP)

    page.goto(server.url("team", project="team"))
    page.get_by_role("tab", name="Differences").click()
    page.get_by_role("radio", name="Second review to come").click()
    expect(page.get_by_text("The review by ana is hidden")).to_be_visible()
    button(page, "give up the second review").click()
    apple = page.locator("label", has=page.get_by_role("checkbox", name="Keep apple"))
    expect(apple).to_be_visible()
    finish(review, "one", "bo", "pear", "odd", "cider")
    button(page, "Settle").click()
    expect(page.get_by_role("alert")).to_contain_text("changed meanwhile")
    page.get_by_role("radio", name="Reviews differ").click()
    expect(page.get_by_text("cider press", exact=True)).to_be_visible()
    expect(apple).to_have_count(1)
    apple.click()
    button(page, "Settle").click()
    button(page, "Continue").click()
    expect(page.get_by_text("Nothing to settle")).to_be_visible()
    settled = project.document("one")
    assert (settled.labels, settled.rejected) == (("pear", "apple"), ("odd", "cider"))
    page.get_by_role("tab", name="Agreement").click()
    expect(page.get_by_role("cell")).to_have_text(["ana", "bo", "1", "0", "1", "1", "2", "40%"])

    page.get_by_role("tab", name="On hold").click()
    expect(page.get_by_text(MARKUP, exact=True)).to_be_visible()
    button(page, "History").click()
    expect(page.get_by_role("cell", name="Put on hold")).to_be_visible()
    page.get_by_role("tab", name="On hold").click()
    button(page, "Release").click()
    expect(page.get_by_text("Nothing is on hold")).to_be_visible()
    expect(page.get_by_text("two is no longer on hold.")).to_be_visible()
    assert review.queue() == ["two"]

    page.get_by_role("tab", name="Settings").click()
    page.get_by_label("Double review, % of documents").fill("12.5")
    page.get_by_role("combobox", name="Language of labels").click()
    page.get_by_role("option", name="fr").click()
    expect(page.get_by_role("radio", name="Decide automatically")).to_be_checked()
    page.get_by_text("Do not suggest it").click()
    project.settings.change(blind_share=0.2)
    button(page, "Save settings").click()
    # The old form is on the page until the new one is whole.
    blind = page.get_by_label("Blind review, % of documents")
    expect(blind.and_(page.locator("[value='20']"))).to_be_visible()
    expect(blind).to_have_count(1)
    saved = project.settings.get()
    assert (saved.double_share, saved.blind_share, saved.display_language) == (0.125, 0.2, "fr")
    assert saved.demote_absent is True

    page.goto(server.url("team", project="team", document="one"))
    expect(page.get_by_text("Done, settled by a lead")).to_be_visible()
    expect(page.get_by_role("row", name="bo Accepted bizarre")).to_be_visible()
    page.get_by_label("Document id").fill("two")
    page.keyboard.press("Enter")
    expect(page.get_by_role("cell", name="Released")).to_be_visible()
    button(page, "Send to double review").click()
    expect(page.get_by_text("Open, in double review")).to_be_visible()
    expect(page.get_by_text("two will be reviewed by two curators.")).to_be_visible()


def test_removing_the_traces_of_a_deletion_is_confirmed(server, page):
    project = make_project(server.home / "traces")
    project.data.set_setting(deleting._TRACES, ["gone"])
    page.goto(server.url("team", project="traces"))
    button(page, "Remove the traces").click()
    expect(page.get_by_text("The traces of deleted text have been removed.")).to_be_visible()
    assert not project.team.traces_remain()


def test_settling_previews_a_review_in_progress_and_a_double_click_settles_once(server, page):
    project = make_project(server.home / "begun", documents=[Document(n, n * 9) for n in "ab"])
    for document in "ab":
        project.team.mark(document, "Li")
        finish(project.review, document, "ana", "pear")
    project.review.decide("a", "accept", "Bo", concept="cider")
    page.goto(server.url("team", project="begun"))
    page.get_by_role("tab", name="Differences").click()
    page.get_by_role("radio", name="Second review to come").click()
    expect(page.get_by_text("Given: cider press")).to_be_visible()
    button(page, "Settle").click()
    expect(page.get_by_role("alert")).to_contain_text("Bo has a review of it in progress")
    page.get_by_text("Discard the review in progress").click()
    button(page, "Settle").dblclick(delay=40)
    expect(page.get_by_text("The review that Bo had begun is discarded.")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)
    assert project.team.stages() == {"apart": 1, "settled": 1}


def test_the_principal_is_chosen_among_the_ticked_labels(server, page):
    project = make_project(server.home / "principal", documents=[Document("a", "Some fruit.")])
    project.team.mark("a", "Li")
    finish(project.review, "a", "Ana", "pear", principal="pear")
    finish(project.review, "a", "Bo", "apple")
    page.goto(server.url("team", project="principal"))
    page.get_by_role("tab", name="Differences").click()
    box = page.get_by_role("combobox", name="Principal label")
    for label, shown in (("pear", "pear"), ("apple", "pear"), ("pear", "")):
        page.locator("label", has=page.get_by_role("checkbox", name=f"Keep {label}")).click()
        expect(box).to_have_value(shown)
    button(page, "Settle").click()
    expect(page.get_by_role("alert")).to_have_text("Choose the principal label, or None.")
    box.click()
    expect(page.get_by_role("option")).to_have_text(["None", "apple"])
    page.get_by_role("option", name="apple").click()
    button(page, "Settle").click()
    expect(page.get_by_text("a is settled")).to_be_visible()
    assert project.review.state("a").principal == "apple"
