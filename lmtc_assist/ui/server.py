"""Serve the app on loopback, with settings fit for confidential text."""

import logging
import runpy
import socket
import sys
import traceback
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from threading import Timer
from typing import Any

import streamlit as st
from starlette.middleware import Middleware

from lmtc_assist.project import Home, UserError
from lmtc_assist.project.training_supervisor import Supervisor
from lmtc_assist.resources import BASE
from lmtc_assist.ui import session
from lmtc_assist.ui.guard import LOOPBACK_NAMES, SameSiteOnly
from lmtc_assist.ui.review import lookup
from lmtc_assist.ui.widgets import notice

ADDRESS = "127.0.0.1"

# Passed in code, since Streamlit ignores a checkout's config.toml when run from elsewhere.
_CONFIG: dict[str, Any] = {
    "server.address": ADDRESS,
    "server.allowedHosts": list(LOOPBACK_NAMES),
    "server.headless": True,
    "server.fileWatcherType": "none",
    "server.maxUploadSize": 1024,
    "browser.gatherUsageStats": False,
    "browser.serverAddress": ADDRESS,
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "client.toolbarMode": "viewer",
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


def check_port(port: int) -> None:
    try:
        socket.create_server((ADDRESS, port)).close()
    except OSError:
        raise UserError(f"Port {port} is in use or not allowed. Choose one with --port.") from None


def serve(home: Home, port: int, browser: bool) -> None:
    @asynccontextmanager
    async def lifespan(_app: object) -> AsyncIterator[None]:
        if browser and sys.stderr.isatty():
            Timer(0.5, webbrowser.open, [f"http://{ADDRESS}:{port}"]).start()
        supervisor = Supervisor(home)
        supervisor.start()
        yield
        supervisor.stop()

    session.use_home(home)
    # A page that waits on SQLite must not queue 5 ms at a time behind an import's thread.
    sys.setswitchinterval(0.0005)
    logging.getLogger("streamlit.error_util").addFilter(_without_message)
    # A callable, since Streamlit would run a file in pages/ by itself for a cold deep link.
    main = runpy.run_path(str(BASE / "app.py"))["main"]
    app = st.App(
        main,
        lifespan=lifespan,
        routes=[lookup.ROUTE],
        middleware=[Middleware(SameSiteOnly)],
        on_script_error=_show_error,
    )
    app.run(config={**_CONFIG, "server.port": port})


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
