"""One Chromium, two tabs and one app serve every test here, since each takes seconds to start.

The folder is a package so that they end with its last test: a running Playwright refuses
`asyncio.run`, and other tests look at the sockets of this process's children.
"""

import os
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks.served import LAPTOP, Server, chromium, find_chromium, give_name
from lmtc_assist.project import Home

# Patience for a busy machine, not a test of speed.
PATIENCE = 60_000
expect.set_options(timeout=PATIENCE)

PROVIDER_STYLE = "https://cdn.jsdelivr.net/npm/@picocss/"
"""The sign-in provider's own pages link to it."""


@pytest.fixture(scope="package")
def browser():
    if find_chromium() is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with chromium() as launched:
        yield launched


@contextmanager
def window(browser):
    with browser.new_context(viewport=LAPTOP) as context:
        context.set_default_timeout(PATIENCE)
        yield context.new_page()


@contextmanager
def watched(tab, name):
    """The test fails if the tab asks another host for anything, or a script fails.

    Such a request goes nowhere, as `chromium` resolves no other host. Routing it away instead
    would turn off the cache, and Streamlit's scripts would be compiled again for every page.
    """
    outside, errors = [], []

    def check(asked):
        url = urlsplit(asked.url)
        if url.scheme not in ("data", "blob") and url.hostname != "127.0.0.1":
            outside.append(asked.url)

    listeners = [
        (tab.context, "request", check),
        (tab, "websocket", check),
        (tab, "pageerror", lambda error: errors.append(str(error))),
    ]
    for source, event, listener in listeners:
        source.on(event, listener)
    give_name(tab, name)
    yield tab
    tab.goto("about:blank")
    tab.context.clear_cookies()  # What a page stores otherwise is keyed by its project's folder.
    for source, event, listener in listeners:
        source.remove_listener(event, listener)
    assert [url for url in outside if not url.startswith(PROVIDER_STYLE)] == []
    assert errors == []


@pytest.fixture(scope="package")
def first_tab(browser):
    with window(browser) as tab:
        yield tab


@pytest.fixture(scope="package")
def second_tab(browser):
    with window(browser) as tab:
        yield tab


@pytest.fixture
def page(first_tab):
    with watched(first_tab, "Ana"):
        yield first_tab


@pytest.fixture
def other_page(second_tab):
    """A second person's window, with a name and cookies of its own."""
    with watched(second_tab, "Bo"):
        yield second_tab


@pytest.fixture
def new_page(browser):
    """For a test that adds a script or reroutes the socket, either of which would outlast it."""
    with window(browser) as tab, watched(tab, "Ana"):
        yield tab


@pytest.fixture(scope="package")
def app(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("home"), env={"HF_HUB_OFFLINE": "1"}) as running:
        yield running


@pytest.fixture
def server(app):
    """The app, with an empty home. A test creates its projects there, under names of its own."""
    yield app
    for name in Home(app.home).names():
        hidden = app.home / f".{name}"
        assert not hidden.exists(), f"The app still has an earlier test's project {name!r} open."
        (app.home / name).rename(hidden)
