"""Refuse requests that another site's page makes to the app."""

from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from lmtc_assist.ui.auth.policy import Policy

PROXIED = "Behind a proxy the app needs sign-in. Start it with an access file."
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")


def is_proxied(headers: Mapping[str, str]) -> bool:
    return any(name.lower() in _PROXY_HEADERS for name in headers)


class SameSiteOnly:
    """Checks Host, against DNS rebinding, and Origin.

    It must come before Streamlit's own check, which answers a foreign Origin by looking up this
    machine's external address.
    """

    def __init__(self, app: ASGIApp, policy: Policy) -> None:
        self._app = app
        self._hosts = policy.hosts
        self._public = urlsplit(policy.sign_in.public_url) if policy.sign_in else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or not (why := self._objection(Headers(scope=scope))):
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose(code=1008)(scope, receive, send)
        else:
            await PlainTextResponse(why, 403)(scope, receive, send)

    def _objection(self, headers: Headers) -> str | None:
        if self._public is None and is_proxied(headers):
            return PROXIED
        host = headers.get("host", "")
        scheme = self._public.scheme if self._public and self._public.netloc == host else "http"
        own = f"{scheme}://{host}"
        with suppress(ValueError):
            if urlsplit(own).hostname in self._hosts and headers.get("origin", own) == own:
                return None
        return "Foreign Host or Origin."
