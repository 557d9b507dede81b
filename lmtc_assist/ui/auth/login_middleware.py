"""With sign-in, give whoever is not signed in the sign-in page and nothing else."""

from contextlib import suppress
from urllib.parse import quote, unquote, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from lmtc_assist.api.routes import PREFIX
from lmtc_assist.resources import BASE
from lmtc_assist.ui.auth import access
from lmtc_assist.ui.auth.page_check import BUTTONS
from lmtc_assist.ui.streamlit_internals import PROBES, SOCKET, as_full_run

_PAGES = {"/", *(f"/{page.stem}" for page in (BASE / "pages").glob("*.py"))}
_LOGIN, _CALLBACK = "/auth/login", "/oauth2callback"
# Streamlit's empty shell, the steps of signing in, and the REST routes, which ask for a token.
_OPEN = {*_PAGES, _LOGIN, _CALLBACK, "/auth/logout", "/favicon.png", PREFIX} | {
    page.rstrip("/") + probe for page in _PAGES for probe in PROBES
}
_OPEN_BELOW = ("/static/", f"{PREFIX}/")
_RETURN_COOKIE = "lmtc_return"


class SignedInOnly:
    """Every route is closed unless it is named above: uploads, downloads and new ones too."""

    def __init__(self, app: ASGIApp, public_url: str) -> None:
        self._app = app
        self._secure = public_url.startswith("https:")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "websocket":
            receive = _rechecked(access.read_claims(HTTPConnection(scope)), receive)
            app = app if scope["path"] == SOCKET else WebSocketClose(code=1008)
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


def _rechecked(claims: access.Claims, receive: Receive) -> Receive:
    """Check the sign-in on each message, since fragments, callbacks and downloads skip `enter`."""

    def admitted() -> access.Person | None:
        with suppress(access.RefusedError):
            return access.admit(claims)
        return None

    last = admitted()

    async def watch() -> Message:
        nonlocal last
        message = await receive()
        if message.get("bytes") is not None:
            before, last = last, admitted()
            if last is None or last != before:
                return {**message, "bytes": as_full_run(message["bytes"], BUTTONS)}
        return message

    return watch
