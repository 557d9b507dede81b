import pytest
from playwright.sync_api import expect

from lmtc_assist.project import Document, Project
from tests.browser.review_page import at_once, choosing, listed, on_view, ranked, review, saved
from tests.clinic import code

pytestmark = pytest.mark.browser

SEVENTHS = (
    '<sevenChrDef><extension char="A">first dressing</extension>'
    '<extension char="D">subsequent dressing</extension>'
    '<extension char="S">sequela dressing</extension></sevenChrDef>'
)
# An invented list in the shape of the real one.
CODES = (
    code("A01", "Glimmer fever", excludes1="frost fever (A02)"),
    code("A02", "Frost fever"),
    code("A03", "Marsh cough", useAdditionalCode="code to identify pipe smoking (A04)"),
    code("A04", "Pipe smoking"),
    code("A05", "Moon rash"),
    code(
        "A06",
        "Sprain of wrist",
        SEVENTHS,
        code("A06.1", "Sprain of right wrist"),
        code("A06.2", "Sprain of left wrist"),
    ),
    code(
        "A07",
        "Earache",
        code("A07.0", "Earache, unspecified ear"),
        code("A07.1", "Earache, right ear"),
        code("A07.2", "Earache, left ear"),
    ),
)


@pytest.fixture
def coding(server, page, tmp_path):
    """Opens Review on a note with this text, and gives the project."""

    def start(text):
        tabular = tmp_path / "tabular.xml"
        tabular.write_text(
            "<ICD10CM.tabular><chapter><name>1</name><desc>Ills (A00-A09)</desc>"
            f'<section id="A00-A09"><desc>Common ills (A00-A09)</desc>{"".join(CODES)}</section>'
            "</chapter></ICD10CM.tabular>"
        )
        project = Project.create(server.home / tmp_path.name, [tabular])
        project.add(Document("note", text), Document("next", "A moon rash."))
        review(page, server, tmp_path.name, "note")
        return project

    return start


def focus(page, concept):
    page.locator(f".suggestion[data-id='{concept}'] .label").click()


def test_lead_down_order_and_principal(coding, page):
    project = coding("Sprain of wrist. Moon rash. Pipe smoking.")
    expect(page.locator(".suggestion[data-id=A06]")).to_contain_text("not billable")
    focus(page, "A06")
    page.keyboard.press("a")
    choosing(page, "A06.1")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    choosing(page, "A06.2XXA")
    expect(page.locator(".choice .label")).to_have_text(
        ["… first dressing", "… subsequent dressing", "… sequela dressing"]
    )
    page.keyboard.press("Enter")
    # Typed without a pause, so that keys arrive before the results that they choose from.
    page.keyboard.type("/a05\n/a04\n")
    expect(page.locator(".chosen")).to_have_count(3)
    ranked(page)
    assert project.document("note").known == ("A06.2XXA", "A05", "A04")

    page.keyboard.type("lj[p")
    saved(page)
    assert project.document("note").known == ("A05", "A06.2XXA", "A04")
    expect(page.locator(".chosen[data-id=A05] .principal")).to_be_visible()
    ranked(page)
    page.locator(".chosen[data-id=A04]").drag_to(page.locator(".chosen[data-id=A05]"))
    page.locator(".chosen[data-id=A04] .code").click()
    page.get_by_role("button", name="Principal").click()
    page.keyboard.press("d")
    on_view(page, "next")
    done = project.document("note")
    assert (done.labels, done.principal) == (("A04", "A05", "A06.2XXA"), "A04")


def test_typing_a_seventh_character_takes_that_code(coding, page):
    project = coding("Sprain of wrist.")
    page.keyboard.type("/a061\n")
    expect(page.locator(".choice")).to_have_count(3)
    page.keyboard.type("g")
    expect(page.get_by_text("Nothing matches.")).to_be_visible()
    page.keyboard.press("Backspace")
    page.locator(".picker h2").click()  # The letter must reach the filter all the same.
    page.keyboard.type("D")
    choosing(page, "A06.1XXD")
    page.keyboard.type("\n/a062\nS\n/a06\nright s\n")
    expect(page.locator(".chosen")).to_have_count(3)
    page.keyboard.type("lnA\n")  # Beside the first label, and in its place.
    expect(page.locator(".chosen[aria-selected=true]")).to_have_attribute("data-id", "A06.1XXA")
    saved(page)
    assert project.document("note").known == ("A06.1XXA", "A06.2XXS", "A06.1XXS")


def test_no_run_of_keys_passes_a_warning(coding, page):
    project = coding("Glimmer fever, and then frost fever.")
    assert set(listed(page, ".suggestion")[:2]) == {"A01", "A02"}
    page.keyboard.type("aaddd")
    expect(page.locator(".warning[data-kind=excludes1]")).to_be_visible()
    page.keyboard.type("d\nd")
    ranked(page)
    assert not project.document("note").done
    assert set(project.document("note").known) == {"A01", "A02"}

    page.keyboard.type("v\n")
    expect(page.get_by_role("textbox", name="Reason")).to_be_visible()
    page.keyboard.type("Unrelated, says Dr X\nd")
    on_view(page, "next")
    assert list(project.review.state("note").overrides.values()) == ["Unrelated, says Dr X"]
    page.keyboard.type("ad")
    expect(page.get_by_text("Every document is done")).to_be_visible()
    assert project.document("next").labels == ("A05",)


def test_a_partner_is_one_key_away_and_done_anyway_is_recorded(coding, page):
    project = coding("Marsh cough. Sprain of wrist.")
    focus(page, "A03")
    expect(page.locator(".why")).to_contain_text("code to identify pipe smoking")
    page.keyboard.type("ad")
    expect(page.locator(".warning[data-kind=use-additional]")).to_be_visible()
    at_once(page, *"/a01")  # The digits of a search are no remedies, until the coder pauses.
    assert listed(page, ".chosen") == ["A03"]
    page.wait_for_timeout(900)
    page.keyboard.press("1")
    expect(page.locator(".checklist")).to_be_hidden()
    focus(page, "A06")
    page.keyboard.press("Shift+A")
    page.keyboard.press("d")
    expect(page.locator(".warning[data-kind=not-billable]")).to_be_visible()
    page.keyboard.press("Shift+D")
    on_view(page, "next")
    assert project.document("note").labels == ("A03", "A04", "A06")
    assert len(project.review.history("note")[-1].payload["warnings"]) == 1


def test_flags_the_side_that_the_text_states_and_keys_typed_ahead(coding, page):
    project = coding("No evidence of marsh cough. Her mother had moon rash. Left earache.")
    page.keyboard.type("mv")
    expect(page.locator(".absent[data-id=A03]")).to_contain_text("negated")
    expect(page.locator(".absent[data-id=A05]")).to_contain_text("about a relative")
    page.locator(".absent[data-id=A03] .label").click()
    expect(page.locator("mark.flagged")).to_have_text("marsh cough")
    focus(page, "A07.0")
    expect(page.locator(".why")).to_contain_text("The text says left")
    page.keyboard.press("t")
    ranked(page)
    assert project.document("note").known == ("A07.2",)

    # A search typed ahead goes to the next note, but an A typed before its list was shown does not.
    at_once(page, *"d/a04", "Enter", "a")
    expect(page.locator(".chosen[data-id=A04]")).to_be_visible()
    ranked(page)
    assert project.document("note").labels == ("A07.2",)
    assert project.document("next").known == ("A04",)
    at_once(page, *"d/u")  # No note is left to search on, and this U is no undo.
    expect(page.get_by_text("Every document is done")).to_be_visible()
    saved(page)
    assert project.document("next").done
