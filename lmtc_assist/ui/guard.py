"""Refuse requests that another site's page makes to the app."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

LOOPBACK_NAMES = ("127.0.0.1", "localhost")


class SameSiteOnly:
    """Checks Host, against DNS rebinding, and Origin.

    It must come before Streamlit's own check, which answers a foreign Origin by looking up this
    machine's external address.
    """

    def __init__(self, app: ASGIApp, hosts: tuple[str, ...] = LOOPBACK_NAMES) -> None:
        self._app = app
        self._hosts = hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or self._allows(Headers(scope=scope)):
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose(code=1008)(scope, receive, send)
        else:
            await PlainTextResponse("Foreign Host or Origin.", 403)(scope, receive, send)

    def _allows(self, headers: Headers) -> bool:
        host, origin = headers.get("host", ""), headers.get("origin")
        try:
            known = urlsplit(f"//{host}").hostname in self._hosts
            return known and (origin is None or urlsplit(origin).netloc == host)
        except ValueError:
            return False
