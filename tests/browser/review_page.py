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
