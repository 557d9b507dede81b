"""With sign-in, give a stranger the sign-in page and nothing else."""

from contextlib import suppress
from urllib.parse import quote, unquote, urlsplit

from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from streamlit.proto.BackMsg_pb2 import BackMsg

from lmtc_assist.api.routes import PREFIX
from lmtc_assist.resources import BASE
from lmtc_assist.ui.auth import access
from lmtc_assist.ui.auth.page_check import BUTTONS

_PAGES = {"/", *(f"/{page.stem}" for page in (BASE / "pages").glob("*.py"))}
_LOGIN, _CALLBACK = "/auth/login", "/oauth2callback"
_SOCKET = "/_stcore/stream"
# Streamlit's empty shell, the steps of signing in, and the REST routes, which ask for a token.
_OPEN = {*_PAGES, _LOGIN, _CALLBACK, "/auth/logout", "/favicon.png", PREFIX} | {
    f"{page.rstrip('/')}/_stcore/{probe}" for page in _PAGES for probe in ("health", "host-config")
}
_OPEN_BELOW = ("/static/", f"{PREFIX}/")
_RETURN_COOKIE = "lmtc_return"
_LONGEST_MESSAGE = 2**20


class SignedInOnly:
    """Every route is closed unless it is named above: uploads, downloads and new ones too."""

    def __init__(self, app: ASGIApp, public_url: str) -> None:
        self._app = app
        self._secure = public_url.startswith("https:")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "websocket":
            receive = _watched(access.read_claims(HTTPConnection(scope)), receive)
            app = app if scope["path"] == _SOCKET else WebSocketClose(code=1008)
        elif scope["type"] == "http":
            request = HTTPConnection(scope)
            send = self._amended(request, send)
            try:
                if scope["path"] not in _OPEN and not scope["path"].startswith(_OPEN_BELOW):
                    access.identify(request)
            except HTTPException as refusal:
                app = PlainTextResponse(refusal.detail, refusal.status_code)
        await app(scope, receive, send)

    def _amended(self, request: HTTPConnection, send: Send) -> Send:
        async def amend(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                _keep_place(request, headers)
                if self._secure:  # Behind a proxy, Streamlit cannot tell that there is TLS.
                    message["headers"] = [
                        (name, value + b"; Secure" * (name == b"set-cookie"))
                        for name, value in headers.raw
                    ]
            await send(message)

        return amend


def _keep_place(request: HTTPConnection, reply: MutableHeaders) -> None:
    """Come back from the provider to the page that was asked for, and not to the first one."""
    if request.scope["path"] == _LOGIN:
        place = quote(_own_page(request.headers.get("referer", "")), safe="")
        flags = f"Path={_CALLBACK}; Max-Age=900; HttpOnly; SameSite=Lax"
        reply.append("set-cookie", f"{_RETURN_COOKIE}={place}; {flags}")
    elif request.scope["path"] == _CALLBACK and "location" in reply:
        reply["location"] = _own_page(unquote(request.cookies.get(_RETURN_COOKIE, "")))


def _own_page(url: str) -> str:
    with suppress(ValueError):
        if (parts := urlsplit(url)).path in _PAGES and parts.query:
            return f"{parts.path}?{quote(parts.query, safe='=&%+')}"
        if parts.path in _PAGES:
            return parts.path
    return "/"


def _watched(claims: access.Claims, receive: Receive) -> Receive:
    """Check the sign-in on each message, since fragments, callbacks and downloads skip `enter`."""

    def standing() -> access.Person | None:
        with suppress(access.RefusedError):
            return access.admit(claims)
        return None

    last = standing()

    async def watch() -> Message:
        nonlocal last
        message = await receive()
        if message.get("bytes") is not None:
            before, last = last, standing()
            if last is None or last != before:
                return {**message, "bytes": whole_page_afresh(message["bytes"])}
        return message

    return watch


def whole_page_afresh(sent: bytes) -> bytes:
    """Turn a browser's message into a full run, with no input but the sign-in page's buttons."""
    asked, allowed = BackMsg(), BackMsg()
    if len(sent) <= _LONGEST_MESSAGE:
        with suppress(DecodeError):
            asked.ParseFromString(sent)
    old, new = asked.rerun_script, allowed.rerun_script
    new.query_string, new.page_name = old.query_string, old.page_name
    new.page_script_hash = old.page_script_hash
    new.context_info.CopyFrom(old.context_info)
    new.widget_states.SetInParent()
    new.widget_states.widgets.extend(w for w in old.widget_states.widgets if w.id.endswith(BUTTONS))
    return allowed.SerializeToString()
