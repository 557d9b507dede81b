import pytest
from playwright.sync_api import expect

from lmtc_assist.project import Document
from tests.browser.review_page import choosing, listed, on_view, press, ranked, review, saved
from tests.clinic import clinic_project
from tests.samples import make_project

pytestmark = pytest.mark.browser

DENIALS = "HTN and a UTI. No pneumonia. Denies fever. Her husband has multiple sclerosis."
ABSENT = {"J18.9", "R50.9", "G35.D"}


@pytest.fixture
def coding(server, page, tmp_path):
    """Opens Review on a note with this text, and gives the project."""

    def start(text, **settings):
        notes = Document("note", text), Document("next", f"{text} Seen again.")
        project = clinic_project(server.home / tmp_path.name, *notes)
        project.settings.change(**settings)
        review(page, server, tmp_path.name, "note")
        ranked(page)
        return project

    return start


def shown(project, document):
    return {own["id"] for own in project.review.history(document)[-1].payload["shown"]}


def test_denied_findings_are_folded_and_count_as_shown_once_opened(coding, page):
    project = coding(DENIALS)
    line = page.locator(".fold button")
    expect(line).to_contain_text(
        "3 not suggested: the text denies them, or says them of a relative"
    )
    page.keyboard.type("m" + "j" * 30)
    assert ABSENT.isdisjoint(listed(page, ".row"))
    page.keyboard.press("d")
    on_view(page, "next")
    assert "I10" in shown(project, "note")
    assert ABSENT.isdisjoint(shown(project, "note"))

    first = listed(page, ".suggestion")[0]
    line.click()
    assert set(listed(page, ".absent")) == ABSENT
    expect(page.locator(".absent[data-id='J18.9'] .because")).to_have_text("negatedNo pneumonia.")
    expect(page.locator(".absent[data-id='G35.D'] .tag")).to_have_text("about a relative")
    expect(page.locator(".absent[data-id='G35.D'] b")).to_have_text("multiple sclerosis")
    page.keyboard.press("v")
    expect(page.locator(".absent")).to_have_count(0)
    assert listed(page, ".row[aria-selected=true]") == [first]
    page.keyboard.press("d")
    expect(page.get_by_text("Every document is done")).to_be_visible()
    assert shown(project, "next") >= ABSENT


def test_a_denied_finding_is_accepted_on_purpose_and_never_by_a_run_of_keys(coding, page):
    project = coding(DENIALS)
    page.keyboard.press("v")
    (chosen,) = listed(page, ".absent[aria-selected=true]")
    page.keyboard.type("aaa")
    ranked(page)
    assert project.document("note").known == (chosen,)
    assert project.review.history("note")[-1].kind == "accept"
    assert [mark.concept for mark in project.document("note").marks] == [chosen]
    assert set(listed(page, ".absent")) == ABSENT - {chosen}
    page.keyboard.press("u")
    ranked(page)
    assert set(listed(page, ".absent")) == ABSENT

    page.locator(".suggestion .label").first.click()
    while page.locator(".suggestion").count():  # Down to an empty list, with the group open.
        page.keyboard.press("x")
        ranked(page)
    page.keyboard.press("a")
    ranked(page)
    assert project.document("note").known == ()
    assert set(listed(page, ".absent")) == ABSENT


def test_a_blind_review_has_no_group_and_no_proposal(coding, page):
    project = coding(DENIALS, blind_share=1.0)
    page.keyboard.type("v/i10\n")
    expect(page.locator(".chosen")).to_have_count(1)
    ranked(page)
    expect(page.locator(".absences")).to_be_hidden()
    expect(page.locator(".proposal")).to_have_count(0)
    page.keyboard.press("d")
    on_view(page, "next")
    assert "N39.0" in shown(project, "note")
    assert ABSENT.isdisjoint(shown(project, "note"))


def test_a_proposed_principal_diagnosis_is_stored_only_once_confirmed(coding, page):
    project = coding("PMH: HTN, hypothyroidism\nFINAL DIAGNOSIS: UTI")
    page.locator(".suggestion[data-id=I10] .label").click()
    expect(page.locator(".why")).to_contain_text("“HTN”, for “hypertension”, from the lexicon")
    page.keyboard.press("p")
    expect(page.get_by_role("alert")).to_contain_text("No principal diagnosis is proposed")
    for concept in ("I10", "N39.0"):
        page.locator(f".suggestion[data-id='{concept}'] .yes").click()
        ranked(page)
    question = page.locator("header > .proposal")
    expect(question).to_contain_text("N39.0 as principal diagnosis?")
    assert listed(page, ".chosen:has(.proposal)") == ["N39.0"]
    assert project.review.state("note").principal is None

    page.keyboard.press("p")
    expect(page.locator(".proposal")).to_have_count(0)
    ranked(page)
    assert project.review.state("note").principal == "N39.0"
    page.keyboard.type("ulp")  # On a label, P marks that one.
    ranked(page)
    assert project.review.state("note").principal == "I10"
    for button in (question, page.locator(".chosen .proposal")):
        page.keyboard.press("u")
        ranked(page)
        button.click()
        saved(page)
        assert project.review.state("note").principal == "N39.0"
    page.keyboard.type("ud")
    on_view(page, "next")
    assert project.document("note").principal is None


def test_one_key_offers_the_other_seventh_characters(coding, page):
    project = coding("Right knee contusion.")
    row = page.locator(".suggestion[data-id='S80.01XA']")
    expect(row.locator(".extension")).to_have_text("7th character: initial encounter")
    row.locator(".label").click()
    page.keyboard.press("n")
    choosing(page, "S80.01XA")
    expect(page.locator(".picker h2")).to_contain_text("Choose the 7th character of S80.01")
    expect(page.locator(".choice .label")).to_have_text(
        ["… initial encounter", "… subsequent encounter", "… sequela"]
    )
    page.keyboard.type("d\n")
    expect(page.locator(".chosen")).to_have_attribute("data-id", "S80.01XD")
    ranked(page)
    page.keyboard.type("lp")
    page.locator(".tools").get_by_role("button", name="7th character").click()
    page.keyboard.type("s\n")
    expect(page.locator(".chosen")).to_have_attribute("data-id", "S80.01XS")
    ranked(page)
    note = project.document("note")
    assert (note.known, note.principal) == (("S80.01XS",), "S80.01XS")
    assert [mark.words(note) for mark in note.marks] == ["Right knee contusion"]


def test_jump_between_sections_by_key_and_by_click(server, page):
    filler = "🍎 The weather was mild, and the workers went home early.\n" * 40
    headings = ["FIRST HARVEST", "THE <B>CELLAR</B>", "Plan"]
    text = filler + "".join(f"{heading}:\n{filler}" for heading in headings)
    documents = [Document("long", text), Document("plain", "Plan:\nAn apple.")]
    make_project(server.home / "sections", documents=documents)
    review(page, server, "sections", "long")
    sections, reached = (
        page.get_by_role("navigation", name="Sections"),
        page.locator("mark.section"),
    )
    expect(sections.locator(".headings button")).to_have_text(headings)

    def at(heading):
        expect(reached).to_have_text(f"{heading}:")
        expect(reached).to_be_in_viewport()
        expect(sections.locator("[aria-current]")).to_have_text(heading)

    for key, place in zip("....,", (0, 1, 2, 2, 1), strict=True):
        press(page, key)
        at(headings[place])
    page.locator(".text").evaluate("(text) => (text.scrollTop = text.scrollHeight)")
    press(page, ",")  # From where the reader has scrolled to.
    at("Plan")
    sections.get_by_role("button", name="FIRST HARVEST").click()
    press(page, "/", *"pear", "Enter")  # A re-ranking comes without the headings.
    expect(page.locator(".chosen")).to_have_count(1)
    ranked(page)
    at("FIRST HARVEST")
    press(page, "d")
    on_view(page, "plain")
    expect(sections).to_be_hidden()
