"""Sign-in through a real OIDC flow, with a provider on loopback."""

import json
import os
import subprocess
import time
from pathlib import Path

import pytest
import requests
from playwright.sync_api import expect

from benchmarks.served import Server, free_port, wait_for
from lmtc_assist.project import Document, Project
from lmtc_assist.resources import BASE
from tests.access_files import CURATOR, LEAD, write_access
from tests.browser.conftest import PROVIDER_STYLE
from tests.browser.review_page import listed, on_view, ranked
from tests.samples import ORCHARD, make_project

pytestmark = pytest.mark.browser

PROVIDER = BASE / ".venv" / "oidc-provider" / "bin" / "oidc-provider-mock"
SECRET_TEXT = "A confidential pear."


@pytest.fixture(scope="module")
def provider():
    program = Path(os.environ.get("OIDC_PROVIDER", PROVIDER))
    if not program.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("`make test` installs the provider")
    port = free_port()
    command = [program, "--host", "127.0.0.1", "--port", str(port), "--require-nonce", "true"]
    with subprocess.Popen(command) as process:
        try:
            wait_for(process, f"http://127.0.0.1:{port}/jwks")
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


@pytest.fixture(scope="module")
def team(tmp_path_factory, provider):
    home = tmp_path_factory.mktemp("team")
    make_project(home / "orchard", documents=[*ORCHARD, Document("open", SECRET_TEXT)]).close()
    served = Server(home, options=["--access", str(home / "access.toml")])
    write_access(home / "access.toml", served.origin, provider)
    with served:
        yield served


@pytest.fixture
def sign_in(page, other_page, provider, team):
    write_access(team.home / "access.toml", team.origin, provider)
    for tab in (page, other_page):
        tab.route(f"{PROVIDER_STYLE}**", lambda route: route.abort())

    def through_the_provider(email, tab=page, **claims):
        claims = {"email": email, "email_verified": True, **claims}
        requests.put(f"{provider}/users/someone", json=claims).raise_for_status()
        tab.get_by_role("button", name="Sign in").click()
        tab.get_by_placeholder("sub").fill("someone")
        tab.get_by_role("button", name="Authorize").click()

    yield through_the_provider
    for tab in (page, other_page):
        tab.unroute_all()


def shows_only(page, reason):
    expect(page.get_by_text(reason)).to_be_visible()
    expect(page.get_by_role("button", name="You")).to_have_count(0)
    expect(page.get_by_text(SECRET_TEXT)).to_have_count(0)
    expect(page.get_by_role("link", name="Documents")).to_have_count(0)


def lookup_status(page):
    return page.evaluate("fetch('/lookup/concepts?project=orchard').then(reply => reply.status)")


def test_a_cold_deep_link_is_refused_until_a_lead_signs_in(team, page, sign_in):
    received = []
    page.once("websocket", lambda ws: ws.on("framereceived", lambda frame: received.append(frame)))
    page.goto(team.url("review", project="orchard", document="open"))
    shows_only(page, "Sign in with your organisation's account")
    assert lookup_status(page) == 401
    assert received
    assert not any(b"pear" in frame for frame in received)

    sign_in(LEAD.upper())
    expect(page.locator(".component")).to_have_attribute("data-document", "open")
    page.get_by_role("link", name="Taxonomy").click()
    page.get_by_text("Changes", exact=True).click()
    page.get_by_role("textbox", name="Label", exact=True).fill("quince")
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_text("Applied:")).to_be_visible()

    page.get_by_role("button", name="You").click()
    expect(page.get_by_text("Signed in as a lead.")).to_be_visible()
    page.get_by_role("button", name="Sign out").click()
    page.get_by_role("button", name="End session").click()
    shows_only(page, "Sign in with your organisation's account")


def test_an_expired_sign_in_and_a_stranger_are_refused(team, page, sign_in):
    page.goto(team.url("review", project="orchard", document="open"))
    sign_in(LEAD, exp=int(time.time()) - 1)  # Within the leeway that the sign-in itself allows.
    shows_only(page, "Your sign-in has expired")
    assert lookup_status(page) == 401
    sign_in("stranger@example.invalid")
    shows_only(page, "stranger@example.invalid is not on this team's list")
    assert lookup_status(page) == 403


def test_a_curator_is_refused_a_leads_actions_and_can_be_shut_out(team, provider, page, sign_in):
    file, project = team.home / "access.toml", Project(team.home / "orchard")
    write_access(file, team.origin, provider, leads=[CURATOR], curators=[])
    page.goto(team.url("training", project="orchard"))
    sign_in(CURATOR)
    page.get_by_role("tab", name="Schedule").click()
    page.get_by_text("Retrain nightly").click()
    write_access(file, team.origin, provider)  # A lead no more, with a lead's form on view.
    page.get_by_role("button", name="Save schedule").dispatch_event("click")
    expect(page.get_by_role("button", name="Save schedule")).to_be_disabled()
    expect(page.get_by_role("button", name="Start training")).to_be_disabled()
    assert not project.training.plans.schedule().nightly
    page.get_by_role("link", name="Projects").click()
    expect(page.get_by_role("button", name="New project")).to_be_disabled()
    page.get_by_role("link", name="Taxonomy").click()
    page.get_by_text("Changes", exact=True).click()
    expect(page.get_by_text("Only a lead can change the taxonomy.")).to_be_visible()

    write_access(file, team.origin, provider, curators=[])
    page.get_by_text("TATs", exact=True).click()  # Which reruns a fragment, and not the page.
    shows_only(page, f"{CURATOR} is not on this team's list")


def test_a_curator_decides_under_their_address_until_shut_out(team, provider, page, sign_in):
    file, project = team.home / "access.toml", Project(team.home / "orchard")
    project.add(Document("theirs", "A ripe pear."))
    page.goto(team.url("review", project="orchard", document="theirs"))
    sign_in(CURATOR)
    page.locator(".suggestion[data-id=pear]").get_by_role("button", name="Accept").click()
    expect(page.locator(".component")).to_have_attribute("data-unsaved", "0")
    decision = project.review.history("theirs")[-1]
    assert (decision.kind, decision.curator) == ("accept", CURATOR)

    left_over = {"id": "e1", "kind": "done", "document": "theirs", "payload": {}}
    body = {"project": "orchard", "curator": LEAD, "language": "", "events": [left_over]}
    post = """async (body) => (await fetch("review/decisions",
        {method: "POST", body, headers: {"Content-Type": "application/json"}})).status"""
    assert page.evaluate(post, json.dumps(body)) == 403

    write_access(file, team.origin, provider, curators=[])
    page.keyboard.press("d")
    # The page says so, unless re-ranking the last decision has already brought the refusal page.
    refusal = page.get_by_text("Your sign-in is no longer valid").or_(page.get_by_text("No access"))
    expect(refusal.first).to_be_visible()
    assert lookup_status(page) == 403
    assert not project.document("theirs").done


def test_two_curators_and_a_lead_go_through_a_double_review(
    team, provider, page, other_page, sign_in
):
    second = "second@example.invalid"
    write_access(team.home / "access.toml", team.origin, provider, curators=[CURATOR, second])
    project = make_project(team.home / "twice", documents=[Document("one", "An apple.")])
    project.settings.change(double_share=1)
    page.goto(team.url("review", project="twice"))
    sign_in(CURATOR)
    on_view(page, "one")
    expect(page.locator(".lm-curator")).to_have_text(CURATOR)
    page.keyboard.type("ad")
    expect(page.get_by_text("Nothing is waiting for you")).to_be_visible()
    project.review.decide("one", "principal", CURATOR, concept="apple")  # P is for ICD only.

    lead = page
    lead.context.clear_cookies()
    lead.goto(team.url("team", project="twice", document="one"))
    sign_in(LEAD)
    expect(lead.get_by_text("Some events are hidden")).to_be_visible()
    expect(lead.get_by_role("cell", name="Imported")).to_be_visible()
    expect(lead.get_by_role("cell", name="apple")).to_have_count(0)

    other_page.goto(team.url("review", project="twice"))
    sign_in(second, other_page)
    on_view(other_page, "one")
    ranked(other_page)
    assert listed(other_page, ".chosen") == []
    other_page.keyboard.type("/fruit\nd")
    expect(other_page.get_by_text("Nothing is waiting for you")).to_be_visible()

    lead.get_by_role("tab", name="Differences").click()
    for label in ("apple", "fruit"):
        lead.locator("label", has=lead.get_by_role("checkbox", name=f"Keep {label}")).click()
    reason = lead.get_by_role("textbox", name="Reason to override")
    expect(reason).to_be_visible()
    lead.get_by_role("button", name="Settle").click()
    expect(lead.get_by_role("alert")).to_contain_text("give a reason to override")
    lead.get_by_role("combobox", name="Principal label").click()
    lead.get_by_role("option", name="None").click()
    reason.fill("Both are meant")
    lead.get_by_role("button", name="Settle").dblclick()
    expect(lead.get_by_text("one is settled")).to_be_visible()
    expect(lead.get_by_role("alert")).to_have_count(0)
    state = project.review.state("one")
    assert (state.done, state.accepted, state.principal) == (True, ("apple", "fruit"), None)
    assert list(state.overrides.values()) == ["Both are meant"]
    lead.get_by_role("tab", name="History").click()
    expect(lead.get_by_role("row", name=f"{CURATOR} Accepted apple")).to_be_visible()


def test_without_sign_in_each_browser_keeps_its_own_name(server, page, other_page):
    names = {page: 'Zoë"; </script>', other_page: "second"}
    for window, name in names.items():
        window.goto(server.url())
        window.get_by_role("button", name="You").click()
        window.get_by_role("textbox", name="Your name").fill(name)
        window.keyboard.press("Enter")
        window.wait_for_function("(name) => document.cookie.includes(name)", arg=name[:2])
    for window, name in names.items():
        window.reload()
        window.get_by_role("button", name="You").click()
        expect(window.get_by_role("textbox", name="Your name")).to_have_value(name)
