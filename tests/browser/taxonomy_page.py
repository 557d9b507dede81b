"""Steps on the Taxonomy page, for the tests that drive it."""

from playwright.sync_api import expect


def drawn(page, title):
    expect(page.locator(".explorer")).to_have_attribute("data-drawn", title)


def on_chart(page, name):
    return page.locator(".links").get_by_role("link", name=name, exact=True)


def click_chart(page, name):
    """The link only marks the place. The click goes through it, to Plotly or the canvas."""
    on_chart(page, name).click(force=True)


def switch(page, name):
    page.locator(".switch").get_by_role("link", name=name, exact=True).click()
    expect(page.locator(".switch [aria-current]", has_text=name)).to_be_visible()


def search(page, typed):
    page.keyboard.press("/")
    page.keyboard.type(typed)
    page.keyboard.press("Enter")


def press(page, name):
    page.get_by_role("button", name=name).click()
