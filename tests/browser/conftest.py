import os
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks.served import LAPTOP, Server, chromium, find_chromium

# Patience for a busy machine, not a test of speed.
PATIENCE = 60_000
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def browser():
    if find_chromium() is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with chromium() as launched:
        yield launched


@contextmanager
def window(browser):
    """A laptop's window. The test fails if it asks another host for anything, or a script fails."""
    context = browser.new_context(viewport=LAPTOP)
    context.set_default_timeout(PATIENCE)
    outside, errors = [], []

    def is_outside(url):
        return (
            urlsplit(url).scheme not in ("data", "blob") and urlsplit(url).hostname != "127.0.0.1"
        )

    def refuse(route):
        outside.append(route.request.url)
        route.abort()

    context.route(is_outside, refuse)
    opened = context.new_page()
    opened.on("websocket", lambda ws: is_outside(ws.url) and outside.append(ws.url))
    opened.on("pageerror", lambda error: errors.append(str(error)))
    yield opened
    context.close()
    assert outside == []
    assert errors == []


@pytest.fixture
def page(browser):
    with window(browser) as opened:
        yield opened


@pytest.fixture
def other_page(browser):
    """A second person's window, with cookies of its own."""
    with window(browser) as opened:
        yield opened


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """One app for a test module. Tests create their own projects in `server.home`."""
    with Server(tmp_path_factory.mktemp("home"), env={"HF_HUB_OFFLINE": "1"}) as running:
        yield running
