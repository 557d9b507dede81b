import pytest
from playwright.sync_api import expect

from lmtc_assist.project import Document
from tests.browser.review_page import press, ranked, review
from tests.samples import FOOD, make_project

pytestmark = pytest.mark.browser

FILLER = "The weather was mild, and the workers went home early.\n" * 40
DENIAL = f"{FILLER}There was no apple.\n"
LONG = DENIAL + "".join(f"{FILLER}Crate {n} held an apple from Évry.\n" for n in range(1, 17))


def test_step_through_every_mention_best_first(server, page):
    project = make_project(server.home / "steps", documents=[Document("long", LONG, "Harvest")])
    review(page, server, "steps", "long")
    position, current = page.locator(".mentions .position"), page.locator("mark.current")
    passage = page.locator(".body > div:has(mark.current) mark.passage")
    expect(position).to_have_text("1 of 17")
    expect(page.locator(".tick")).to_have_count(17)
    expect(page.locator(".title")).to_be_in_viewport()
    page.locator(".suggestion[data-id=apple] .label").click()
    expect(current).to_be_in_viewport()
    expect(passage.first).to_have_text("Crate 1 held an ")
    press(page, "ArrowRight", "ArrowRight", "ArrowRight", "ArrowRight")
    expect(position).to_have_text("5 of 17")
    expect(passage.first).to_have_text("Crate 5 held an ")
    expect(current).to_be_in_viewport()
    tick, ticks = (page.locator(part).bounding_box() for part in (".tick.current", ".ticks"))
    assert (tick["y"] - ticks["y"]) / ticks["height"] == pytest.approx(6 / 17, abs=0.01)
    press(page, *["ArrowLeft"] * 5)
    expect(position).to_have_text("17 of 17")
    expect(passage.first).to_have_text("There was no ")

    press(page, "ArrowLeft", "a")  # The best three are kept, and the one on view.
    ranked(page)
    crates = [LONG[: mark.spans[0][0]].split()[-3] for mark in project.document("long").marks]
    assert crates == ["1", "2", "3", "16"]


def test_a_mention_is_brought_into_view_before_a_key_decides_on_it(server, page):
    project = make_project(server.home / "unseen", documents=[Document("long", LONG)])
    review(page, server, "unseen", "long")
    page.keyboard.press("z")
    expect(page.locator("mark.current")).to_be_in_viewport()
    expect(page.locator(".mentions .position")).to_have_text("1 of 17")
    page.keyboard.press("z")
    expect(page.locator(".mentions .position")).to_have_text("1 of 16")
    expect(page.locator("mark.current")).to_be_in_viewport()
    ranked(page)
    (wrong,) = project.document("long").wrong_marks
    assert LONG[: wrong.spans[0][1]].endswith("Crate 1 held an apple")


def test_find_ignores_case_accents_and_line_ends_and_decides_nothing(server, page):
    project = make_project(server.home / "find", documents=[Document("long", LONG)])
    review(page, server, "find", "long")
    position = page.locator(".find .position")
    page.keyboard.type("fevry. the WEATHER")
    expect(position).to_have_text("1 of 15")
    expect(page.locator(".tick.hit")).to_have_count(15)
    press(page, "Enter", "ArrowDown", "Shift+Enter")
    expect(position).to_have_text("2 of 15")
    expect(page.locator("mark.hit.current").first).to_be_in_viewport()
    page.keyboard.type("dax")
    expect(position).to_have_text("Not found")
    page.keyboard.press("Escape")
    expect(page.locator("mark.hit")).to_have_count(0)
    ranked(page)
    assert [event.kind for event in project.review.history("long")] == ["import"]


def test_panes_are_resized_and_remembered_and_labels_are_whole(server, new_page):
    page, name = new_page, "apple of a very long-named kind, " * 3 + "grown for its juice"
    concepts = [*FOOD, {"id": "long", "label": name, "parents": ["fruit"]}]
    document = Document("long", LONG, known=("pear", "long"))
    make_project(server.home / "panes", concepts, [document])
    review(page, server, "panes", "long")
    expect(page.locator(".chosen .number")).to_have_text(["1", "2"])
    whole = "(name) => name.scrollWidth <= name.clientWidth"
    assert page.locator(".chosen[data-id=long] .name").evaluate(whole)

    def sizes():
        left, notes, labels = (
            page.locator(p).bounding_box() for p in (".left", ".why", ".decided")
        )
        return left["width"], notes["height"], labels["height"]

    width, notes, _ = sizes()
    line = page.get_by_role("separator", name="Width of the text").bounding_box()
    page.mouse.move(line["x"] + 5, 300)
    page.mouse.down()
    page.mouse.move(line["x"] + 105, 300)
    page.mouse.up()
    assert sizes()[0] == pytest.approx(width + 100, abs=1)
    page.keyboard.press("<")
    labels = sizes()[2]  # The long name has wrapped anew.
    page.get_by_role("separator", name="Height of the notes").press("ArrowDown")
    page.get_by_role("separator", name="Height of the labels").press("ArrowUp")
    resized = sizes()
    assert resized == pytest.approx((width + 61, notes - 20, labels + 20), abs=2)
    page.reload()
    ranked(page)
    assert sizes() == pytest.approx(resized, abs=1)

    height = page.locator(".text").bounding_box()["height"]
    page.keyboard.press("i")
    page.reload()
    ranked(page)
    expect(page.locator(".why")).to_be_hidden()
    assert page.locator(".text").bounding_box()["height"] == pytest.approx(
        height + resized[1], abs=1
    )
