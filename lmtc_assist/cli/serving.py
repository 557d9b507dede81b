"""Commands that start the app: serve, demo."""

from collections.abc import Callable
from pathlib import Path

import click

from lmtc_assist.cli.common import PATH, main, say
from lmtc_assist.demo import build_demo
from lmtc_assist.project.home import Home, default_home


def _server_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--open/--no-open", "browser", default=True, help="Open the browser."),
        click.option("--port", type=click.IntRange(1, 65535), default=8501),
        click.argument("home", type=PATH, required=False),
    ):
        command = option(command)
    return command


@main.command()
@_server_options
def serve(home: Path | None, port: int, browser: bool) -> None:
    """Serve the projects in HOME, or one project, to this machine alone.

    HOME defaults to $LMTC_HOME, or else ~/lmtc-assist-projects.
    """
    from lmtc_assist.ui import server

    server.check_port(port)
    server.serve(Home(home or default_home()), port, browser)


@main.command()
@_server_options
@click.option("--reset", is_flag=True, help="Discard the demo projects and build them afresh.")
def demo(home: Path | None, port: int, browser: bool, reset: bool) -> None:
    """Build the demo projects in HOME if they are absent, then serve."""
    from lmtc_assist.ui import server

    server.check_port(port)
    projects = Home(home or default_home())
    build_demo(projects, reset, say)
    server.serve(projects, port, browser)
