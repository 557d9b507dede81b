"""Commands that start the app: serve, demo."""

from collections.abc import Callable
from pathlib import Path

import click

from lmtc_assist.cli.common import PATH, main, say
from lmtc_assist.project.demo import build_demo
from lmtc_assist.project.home import Home, default_home


def _server_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--open/--no-open", "browser", default=True, help="Open the browser."),
        click.option("--port", type=click.IntRange(1, 65535), default=8501),
        click.option("--address", default="127.0.0.1", help="Any but loopback needs sign-in."),
        click.option("--access", type=PATH, help="A TOML file of sign-in, roles and the token."),
        click.argument("home", type=PATH, required=False),
    ):
        command = option(command)
    return command


@main.command()
@_server_options
def serve(home: Path | None, port: int, browser: bool, address: str, access: Path | None) -> None:
    """Serve the projects in HOME, or one project: to this machine, or with --access to a team.

    HOME defaults to $LMTC_HOME, or else ~/lmtc-assist-projects.
    """
    _checked_server(port, browser, address, access)(Home(home or default_home()))


@main.command()
@_server_options
@click.option("--reset", is_flag=True, help="Discard the demo projects and build them afresh.")
def demo(
    home: Path | None, port: int, browser: bool, address: str, access: Path | None, reset: bool
) -> None:
    """Build the demo projects in HOME if they are absent, then serve."""
    start = _checked_server(port, browser, address, access)
    projects = Home(home or default_home())
    build_demo(projects, reset, say)
    start(projects)


def _checked_server(
    port: int, browser: bool, address: str, access: Path | None
) -> Callable[[Home], None]:
    """Refuse before any work is done, and before any socket opens."""
    from lmtc_assist.ui import server
    from lmtc_assist.ui.auth.policy import Policy

    policy = Policy(address, access)
    server.check_port(port, address)
    return lambda home: server.serve(home, port, browser, policy)
