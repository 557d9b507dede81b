import pytest
from playwright.sync_api import expect

from lmtc_assist.project import Document, Project
from lmtc_assist.store import findings
from lmtc_assist.store.review import log
from lmtc_assist.store.review.decisions import Event
from tests.browser.review_page import choosing, listed, on_view, ranked, review, saved
from tests.samples import FOOD, LEGAL_DOCUMENTS, LEGAL_TAXONOMY, ORCHARD, make_project

pytestmark = pytest.mark.browser

EXTRAS = {
    "apple": {"related": ["cider"], "scope_note": "Not crabs.", "translations": {"fr": "pomme"}},
    "food": {"translations": {"fr": "Aliments"}},
}
THESAURUS = [concept | EXTRAS.get(concept["id"], {}) for concept in FOOD]


def test_scope_related_terms_ancestor_and_language(server, page):
    project = make_project(server.home / "terms", THESAURUS, [Document("one", "A ripe pippin.")])
    project.settings.change(display_language="fr")
    review(page, server, "terms", "one")
    expect(page.locator(".suggestion[data-id=apple] .label")).to_have_text("pomme")
    expect(page.locator(".suggestion[data-id=apple] .step")).to_have_text(["Aliments", "fruit"])
    expect(page.locator(".why")).to_contain_text("“pippin”, a non-preferred term")
    expect(page.locator(".why")).to_contain_text("Not crabs.")
    page.keyboard.type("/apple")
    expect(page.locator(".choice[data-id=apple] .label")).to_have_text("pomme")
    page.keyboard.press("Escape")
    page.get_by_role("combobox", name="Language of the concepts").select_option("en")
    page.reload()
    expect(page.locator(".suggestion[data-id=apple] .label")).to_have_text("apple")

    page.keyboard.press("r")
    choosing(page, "cider")
    page.keyboard.type("\na/fruit\nd")
    expect(page.locator(".warning[data-kind=ancestor]")).to_be_visible()
    page.get_by_role("button", name="Remove fruit").click()
    page.keyboard.press("d")
    expect(page.get_by_text("Every document is done")).to_be_visible()
    assert project.document("one").labels == ("cider", "apple")


def test_the_cut_off_folds_the_list_but_never_empties_it(server, page):
    project = Project.create(server.home / "short", [LEGAL_TAXONOMY])
    project.add(LEGAL_DOCUMENTS)
    project.settings.change(cut_off=1)
    review(page, server, "short", "law-001")
    short = listed(page, ".suggestion:has(.bar)")
    expect(page.locator(".suggestion")).to_have_count(3)
    expect(page.get_by_text("unseen", exact=True)).to_have_count(0)
    page.keyboard.press("m")
    assert len(listed(page, ".suggestion")) > 10
    page.keyboard.type("md")
    on_view(page, "law-002")
    assert [s["id"] for s in project.review.history("law-001")[-1].payload["shown"]] == short


def test_rare_and_unseen_concepts_are_marked(server, page):
    pears = [Document(f"p{n}", f"Pear number {n}.", labels=("pear",)) for n in range(100)]
    wanted = Document("one", "A pear, an apple and other fruit.")
    make_project(server.home / "rare", documents=[*pears, *ORCHARD, wanted])
    review(page, server, "rare", "one")
    page.keyboard.press("m")
    for concept, marks in (("pear", []), ("apple", ["rare"]), ("fruit", ["unseen"])):
        expect(page.locator(f".suggestion[data-id={concept}] .quiet")).to_have_text(marks)


def test_machine_assigned_labels_are_confirmed_or_dropped_knowingly(server, page):
    project = make_project(server.home / "machine", documents=[Document("one", "An apple.")])
    concepts = {"pear": 0.9, "cider": 0.8, "ladder": 0.7}
    with project.data.store.write() as db:
        log.append(db, Event("machine", "one", "lead", {"run": "r", "concepts": concepts}))
    review(page, server, "machine", "one")
    assert listed(page, ".suggestion:has-text('machine-assigned')") == list(concepts)
    page.keyboard.type("xd")
    expect(page.get_by_text("drops the 2 machine-assigned labels")).to_be_visible()
    page.keyboard.type("1d")
    expect(page.get_by_text("Every document is done")).to_be_visible()
    assert project.document("one").labels == ("cider", "ladder")
    for event in project.review.history("one")[2:5]:
        assert event.payload.get("rank") == (1 if "score" in event.payload else None)


def test_the_queue_of_labels_probably_missing(server, page):
    project = make_project(server.home / "audit", documents=[*ORCHARD, Document("open", "Figs.")])
    with project.data.store.write() as db:
        findings.replace(db, "d2", {"cider": 0.9, "ladder": 0.6}, None)
        findings.replace(db, "d3", {"apple": 0.7}, None)
    review(page, server, "audit", "d2", queue="missing")
    assert listed(page, ".suggestion:has-text('probably missing')") == ["cider", "ladder"]
    page.keyboard.press("a")
    expect(page.get_by_role("alert")).to_contain_text("Reopen it")
    page.keyboard.press("o")
    ranked(page)
    assert listed(page, ".suggestion:has-text('probably missing')") == ["cider", "ladder"]
    page.keyboard.type("ad")
    on_view(page, "d3")
    page.keyboard.type("ox")
    ranked(page)
    on_view(page, "d3")
    page.keyboard.press("d")
    expect(page.get_by_text("No more labels in doubt")).to_be_visible()
    saved(page)
    assert project.document("d2").labels == ("pear", "cider")
    assert (project.document("d3").labels, project.audit.queue(5)) == (("cider",), ["d2"])
