"""Who is let in, in process: no test here opens a listening socket."""

import asyncio
import runpy
import socket
import time

import pytest
from click.testing import CliRunner
from starlette.applications import Starlette
from starlette.testclient import TestClient
from streamlit import config
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.testing.v1 import AppTest

from lmtc_assist.api.routes import rest_routes
from lmtc_assist.cli import main
from lmtc_assist.project import Home, UserError
from lmtc_assist.resources import BASE
from lmtc_assist.ui import session
from lmtc_assist.ui.auth import access, page_check
from lmtc_assist.ui.auth.access import Person, RefusedError
from lmtc_assist.ui.auth.login_middleware import SignedInOnly
from lmtc_assist.ui.auth.origin_middleware import SameSiteOnly
from lmtc_assist.ui.auth.policy import Policy
from tests.access_files import CURATOR, LEAD, PUBLIC_URL, TOKEN, claims, cookie, write_access


@pytest.fixture(autouse=True)
def no_secrets(monkeypatch):
    for name in ("LMTC_API_TOKEN", "LMTC_CLIENT_SECRET", "LMTC_COOKIE_SECRET"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def file(tmp_path):
    path = write_access(tmp_path / "access.toml")
    access.use_policy(Policy(file=path))
    return path


@pytest.mark.parametrize("command", ["serve", "demo"])
@pytest.mark.parametrize("address", ["0.0.0.0", "::", "", "labels.example.invalid"])
def test_off_loopback_the_app_refuses_to_start(command, address, tmp_path, monkeypatch):
    monkeypatch.setattr(socket, "socket", lambda *_, **__: pytest.fail("A socket was opened."))
    (only_token := tmp_path / "token.toml").write_text(f'api.token = "{TOKEN}"')
    for options in ([], ["--access", str(only_token)]):
        home = tmp_path / "home"
        result = CliRunner().invoke(main, [command, str(home), "--address", address, *options])
        assert (result.exit_code, "needs sign-in" in result.stderr) == (1, True)
        assert not home.exists()


@pytest.mark.parametrize("address", [None, "0.0.0.0"])
def test_under_streamlit_run_on_another_address_pages_refuse(address, monkeypatch):
    monkeypatch.setattr(
        config.get_config_options()["server.address"], "_get_val_func", lambda: address
    )
    with pytest.raises(SystemExit, match="has no sign-in"):
        runpy.run_path(str(BASE / "app.py"), run_name="app")
    app = AppTest.from_file(str(BASE / "pages/review.py"), default_timeout=60).run()
    assert any("without sign-in" in html.proto.body for html in app.get("html"))
    assert [*app.exception, *app.selectbox, *app.button] == []


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (f'url = "{PUBLIC_URL}"', 'url = "http://labels.example.invalid"', "public_url: .*https"),
        (f'url = "{PUBLIC_URL}"', f'url = "{PUBLIC_URL}/app"', "public_url: .*no path"),
        ('client_secret = "client-secret-for-tests"', "", "sign_in.client_secret"),
        (TOKEN, "for-tests", "api.token: .*at least 24"),
        (f'{TOKEN}"', TOKEN, "line 3: this is not TOML"),
        ("curators", "curator", "people.curator: Extra"),
        (LEAD, "*@example.invalid", "people.leads.0: .*whole e-mail address"),
    ],
)
def test_a_mistake_in_the_file_is_named_without_any_secret(file, old, new, cause):
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(UserError, match=cause) as raised:
        Policy(file=file)
    assert "for-tests" not in str(raised.value)


def test_an_allow_list_without_sign_in_is_a_mistake(file):
    file.write_text(f'people.leads = ["{LEAD}"]')
    with pytest.raises(UserError, match="needed together"):
        Policy(file=file)


def test_secrets_may_come_from_the_environment(file, monkeypatch):
    lines = file.read_text().splitlines()
    file.write_text("\n".join(line for line in lines if "for-tests" not in line))
    monkeypatch.setenv("LMTC_CLIENT_SECRET", "from the environment")
    monkeypatch.setenv("LMTC_API_TOKEN", TOKEN)
    policy = Policy(file=file)
    assert (policy.sign_in.client_secret, policy.token()) == ("from the environment", TOKEN)
    assert "environment" not in repr(policy.sign_in)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"is_logged_in": False}, "Sign in with"),
        ({"exp": 1}, "expired"),
        ({"exp": None}, "expired"),
        ({"email_verified": False}, "no verified"),
        ({"email_verified": "false"}, "no verified"),
        ({"email_verified": None}, "no verified"),
        ({"email": None}, "no verified"),
        ({"email": "\N{KELVIN SIGN}@example.invalid"}, "not on this team's list"),
    ],
)
def test_who_is_refused(file, changes, cause):
    write_access(file, leads=["K@example.invalid"])
    assert access.admit(claims("k@Example.invalid")) == Person("k@example.invalid", lead=True)
    with pytest.raises(RefusedError, match=cause):
        access.admit(claims(**{"email": "k@example.invalid", **changes}))


def test_trusting_a_silent_provider_still_heeds_its_no(file):
    file.write_text(file.read_text() + "trust_email = true")
    access.use_policy(Policy(file=file))
    assert access.admit(claims(LEAD, email_verified=None)).lead
    with pytest.raises(RefusedError, match="no verified"):
        access.admit(claims(LEAD, email_verified=False))


def test_edits_apply_at_once_and_a_broken_file_admits_nobody(file, caplog):
    assert not access.admit(claims(CURATOR)).lead
    for breaking in (lambda: file.write_text("["), lambda: file.write_text(""), file.unlink):
        breaking()
        with pytest.raises(RefusedError):
            access.admit(claims(LEAD))
        write_access(file, leads=[CURATOR], curators=[])
        assert access.admit(claims(CURATOR)).lead
    assert caplog.text.count("Nobody is admitted") == 2


def test_the_code_that_acts_refuses_a_curator(monkeypatch):
    def script():
        import streamlit as st

        from lmtc_assist.ui.training.display import act

        act(lambda: st.session_state.update(acted=True))

    monkeypatch.setattr(page_check, "person", lambda: Person(CURATOR, lead=False))
    app = AppTest.from_function(script, default_timeout=60).run()
    assert "acted" not in app.session_state
    assert session.LEADS_ONLY in app.get("html")[0].proto.body


def test_learning_is_closed_on_a_server_without_a_token(tmp_path):
    app = Starlette(routes=rest_routes(Home(tmp_path), Policy().token, private=False))
    client = TestClient(app, base_url="http://127.0.0.1")
    assert client.get("/v1/projects").json() == {"projects": []}
    refused = client.post("/v1/projects/any/learn", json=[], headers={"Authorization": "Bearer "})
    assert (refused.status_code, "LMTC_API_TOKEN" in refused.text) == (403, True)


def open_socket(app, headers, message=None):
    """Hand an ASGI app a socket that repeats one message, and return what the app sent."""
    sent, pairs = [], [(name.lower().encode(), value.encode()) for name, value in headers.items()]

    async def receive():
        return {"type": "websocket.receive", "bytes": message}

    async def send(reply):
        sent.append(reply["type"])

    scope = {"type": "websocket", "path": "/_stcore/stream", "headers": pairs}
    asyncio.run(app(scope, receive, send))
    return sent


@pytest.mark.parametrize(
    ("origin", "reply"),
    [("127.0.0.1:1", "accept"), ("127.0.0.1:2", "close"), ("a.invalid", "close")],
)
def test_a_socket_from_a_foreign_origin_never_reaches_streamlit(origin, reply):
    async def inner(_scope, _receive, send):
        await send({"type": "websocket.accept"})

    headers = {"Host": "127.0.0.1:1", "Origin": f"http://{origin}"}
    assert open_socket(SameSiteOnly(inner, Policy()), headers) == [f"websocket.{reply}"]


def test_a_sign_in_that_expires_on_an_open_socket_runs_no_fragment_or_callback(file, monkeypatch):
    message, ends, seen = BackMsg(), time.time() + 3600, []
    message.rerun_script.fragment_id = "desk"
    for widget in ("$$ID-1-delete", "$$ID-2-page_check_sign_in"):
        message.rerun_script.widget_states.widgets.add(id=widget, trigger_value=True)

    async def inner(_scope, receive, _send):
        for _ in range(3):
            run = BackMsg.FromString((await receive())["bytes"]).rerun_script
            seen.append((run.fragment_id, [widget.id for widget in run.widget_states.widgets]))
            monkeypatch.setattr(time, "time", lambda: ends)

    headers = cookie(LEAD, exp=ends)
    open_socket(SignedInOnly(inner, PUBLIC_URL), headers, message.SerializeToString())
    assert seen[0] == ("desk", ["$$ID-1-delete", "$$ID-2-page_check_sign_in"])
    assert seen[1:] == [("", ["$$ID-2-page_check_sign_in"])] * 2
