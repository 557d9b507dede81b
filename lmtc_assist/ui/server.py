"""Serve the pages and the REST routes, with settings fit for confidential text."""

import errno
import logging
import runpy
import socket
import sys
import traceback
import webbrowser
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from threading import Timer
from typing import Any

import streamlit as st
from starlette.middleware import Middleware

from lmtc_assist import scratch
from lmtc_assist.api.routes import rest_routes
from lmtc_assist.project import Home, UserError
from lmtc_assist.project.background.supervisor import Supervisor
from lmtc_assist.resources import BASE
from lmtc_assist.ui import background, session
from lmtc_assist.ui.auth import access
from lmtc_assist.ui.auth.login_middleware import SignedInOnly
from lmtc_assist.ui.auth.origin_middleware import SameSiteOnly
from lmtc_assist.ui.auth.policy import LOOPBACK, Policy, is_loopback
from lmtc_assist.ui.review.routes import ROUTES
from lmtc_assist.ui.streamlit_internals import ERROR_LOGGER
from lmtc_assist.ui.taxonomy.phrases import PHRASES
from lmtc_assist.ui.taxonomy.wordings import WORDINGS
from lmtc_assist.ui.widgets import notice

# Passed in code, since Streamlit ignores a checkout's config.toml when run from elsewhere.
_CONFIG: dict[str, Any] = {
    "server.enableAgentApi": False,
    "server.enableXsrfProtection": True,
    "server.headless": True,
    "server.fileWatcherType": "none",
    "server.maxUploadSize": 1024,
    "browser.gatherUsageStats": False,
    # Left unset, Streamlit looks up this machine's external address in order to print it.
    "browser.serverAddress": LOOPBACK,
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "client.toolbarMode": "viewer",
    "logger.hideWelcomeMessage": True,
    "logger.level": "warning",
    "runner.magicEnabled": False,
    # A full collection after every key press would walk the whole taxonomy.
    "runner.postScriptGC": False,
    "theme.baseFontSize": 15,
    "theme.baseRadius": "8px",
    "theme.light.primaryColor": "#2f5fd0",
    "theme.light.backgroundColor": "#ffffff",
    "theme.light.secondaryBackgroundColor": "#f3f5f9",
    "theme.light.textColor": "#1c2433",
    "theme.light.borderColor": "#dbe0ea",
    "theme.dark.primaryColor": "#4b7bec",
    "theme.dark.backgroundColor": "#12161f",
    "theme.dark.secondaryBackgroundColor": "#1c222e",
    "theme.dark.textColor": "#e4e8f0",
    "theme.dark.borderColor": "#303949",
}
_NOT_LOOPBACK = (
    "`streamlit run` has no sign-in, so it needs --server.address 127.0.0.1. "
    "To share the app, start it with `lmtc-assist serve` and an access file."
)


def check_port(port: int, address: str = LOOPBACK) -> None:
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    try:
        socket.create_server((address, port), family=family).close()
    except OSError as error:
        if error.errno not in (errno.EADDRINUSE, errno.EACCES):
            raise UserError(f"{address} is not an address of this machine.") from None
        raise UserError(f"Port {port} is in use or not allowed. Choose one with --port.") from None


def serve(home: Home, port: int, browser: bool, policy: Policy | None = None) -> None:
    policy = policy or Policy()
    url = policy.url(port)

    def announce() -> None:
        print(f"lmtc-assist is at {url}", flush=True)
        if browser and sys.stderr.isatty():
            Timer(0.5, webbrowser.open, [url]).start()

    # A callable, since Streamlit would run a file in pages/ by itself for a cold deep link.
    main = runpy.run_path(str(BASE / "app.py"))["main"]
    app = st.App(main, **_options(home, policy, announce))
    place = {"address": policy.address, "port": port, "allowedHosts": list(policy.hosts)}
    app.run(config=_CONFIG | {f"server.{key}": value for key, value in place.items()})


def options_for_streamlit_run() -> dict[str, Any]:
    """That command has no sign-in, so it serves this machine or nobody."""
    address = st.get_option("server.address")
    if not is_loopback(address):
        sys.exit(_NOT_LOOPBACK)
    return _options(session.home(), Policy(address))


def _options(
    home: Home, policy: Policy, on_start: Callable[[], None] = lambda: None
) -> dict[str, Any]:
    """Set this process up to serve a home, and give the arguments of `st.App`."""
    sign_in = policy.sign_in

    @asynccontextmanager
    async def lifespan(_app: object) -> AsyncIterator[None]:
        on_start()
        background.read_ahead(home)
        supervisor = Supervisor(home)
        supervisor.start()
        yield
        supervisor.stop()

    scratch.sweep()  # Uploads from before a power failure.
    session.use_home(home)
    access.use_policy(policy)
    # A page that waits on SQLite must not queue 5 ms at a time behind an import's thread.
    sys.setswitchinterval(0.0005)
    for logger in (ERROR_LOGGER, "lmtc_assist.api.routes", "uvicorn.error"):
        logging.getLogger(logger).addFilter(_without_message)
    middleware = [Middleware(SameSiteOnly, policy)]
    if sign_in:
        middleware.append(Middleware(SignedInOnly, sign_in.public_url))
    return {
        "lifespan": lifespan,
        "secrets": {"auth": sign_in.for_streamlit()} if sign_in else None,
        "routes": [
            *ROUTES,
            PHRASES.route,
            WORDINGS.route,
            *rest_routes(home, policy.token, private=sign_in is not None),
        ],
        "middleware": middleware,
        "on_script_error": _show_error,
    }


def _show_error(error: Exception) -> bool:
    if isinstance(error, UserError):
        notice("error", str(error))
    return isinstance(error, UserError)


def _without_message(record: logging.LogRecord) -> bool:
    """Log where an error happened but not its message, which might quote a document."""
    if record.exc_info and (error := record.exc_info[1]):
        where = "".join(traceback.format_tb(error.__traceback__))
        record.msg, record.args, record.exc_info = "%s\n%s", (type(error).__name__, where), None
    return True
