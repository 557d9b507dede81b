"""Drive the Review page."""

from playwright.sync_api import expect


def on_view(page, document):
    expect(page.locator(".component")).to_have_attribute("data-document", document)


def saved(page):
    expect(page.locator(".component")).to_have_attribute("data-unsaved", "0")


def ranked(page):
    expect(page.locator(".component[data-unsaved='0']")).to_have_attribute("data-ranked", "true")


def listed(page, kind):
    return page.locator(kind).evaluate_all("rows => rows.map((row) => row.dataset.id)")


def choosing(page, concept):
    """Wait until the picker's focus is on this concept."""
    expect(page.locator(".picker")).to_have_attribute("aria-busy", "false")
    expect(page.locator(".choice[aria-selected=true]")).to_have_attribute("data-id", concept)


def at_once(page, *keys):
    """Press keys in one turn of the browser's loop, so that no reply can come between them."""
    press = "(keys) => keys.forEach((key) => dispatchEvent(new KeyboardEvent('keydown', { key })))"
    page.evaluate(press, list(keys))


def review(page, server, project, document, **parameters):
    """Open a project's queue, and wait for the document that it should begin with."""
    page.goto(server.url("review", project=project, **parameters))
    on_view(page, document)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def drag_over(page, first, last):
    """Select with the mouse, from inside one word of the text to inside another."""
    middle = """(body, word) => {
      const walker = document.createTreeWalker(body, NodeFilter.SHOW_TEXT);
      while (!walker.nextNode().data.includes(word));
      const range = document.createRange();
      range.setStart(walker.currentNode, walker.currentNode.data.indexOf(word) + 1);
      const { x, y, height } = (range.collapse(true), range.getBoundingClientRect());
      return [x, y + height / 2];
    }"""
    start, end = (page.locator(".body").evaluate(middle, word) for word in (first, last))
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(end[0] + (10 if first == last else 0), end[1])
    page.mouse.up()
