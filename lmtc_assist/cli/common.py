"""The command group, and what its commands share."""

import errno
import functools
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from lmtc_assist import __version__
from lmtc_assist.errors import is_disk_full
from lmtc_assist.project import Project, UserError
from lmtc_assist.project.home import system_user
from lmtc_assist.project.progress import OnProgress
from lmtc_assist.threads import avoid_openmp_clash, sleep_when_idle

PATH = click.Path(path_type=Path)
ROW_NUMBER = click.IntRange(0, 2**63 - 1)  # SQLite takes no larger integer.


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (UserError, OSError) as error:
            if is_disk_full(error.__cause__ or error):
                _drop_what_is_unwritten()
            if isinstance(error, UserError):
                raise click.ClickException(str(error)) from None
            if error.errno == errno.EPIPE:  # Click ends quietly when a pipe's reader has gone.
                raise
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from None


def _drop_what_is_unwritten() -> None:
    """Else each half-written file fails again as Python ends, with a traceback."""
    sys.unraisablehook = lambda _: None
    try:
        sys.stdout.flush()
    except OSError:
        with suppress(OSError):
            sys.stdout.close()


@click.group(cls=_Commands, context_settings={"show_default": True, "max_content_width": 100})
@click.version_option(__version__)
def main() -> None:
    """Label documents against a large taxonomy."""
    sleep_when_idle()
    avoid_openmp_clash()


def with_project(command: Callable[..., None]) -> Callable[..., None]:
    """Take PROJECT as the first argument, and hand the command the open project."""

    @functools.wraps(command)
    def run(project: Path, **options: Any) -> None:
        with Project(project) as opened:
            command(opened, **options)

    return click.argument("project", type=PATH)(run)


def say(message: str) -> None:
    click.echo(message, err=True)


@contextmanager
def progress_bars(unit: str = " documents") -> Iterator[OnProgress]:
    """One bar a stage, shown once the stage has taken a second."""
    bars: dict[str, tqdm] = {}
    seconds = redraw_seconds()

    def close() -> None:
        while bars:
            bars.popitem()[1].close()

    def show(stage: str, done: int, total: int | None) -> None:
        if stage not in bars:
            close()
            bars[stage] = tqdm(desc=stage, total=total, unit=unit, delay=1, mininterval=seconds)
        bars[stage].update(done - bars[stage].n)

    try:
        yield show
    finally:
        close()


def redraw_seconds() -> float:
    return 0.5 if sys.stderr.isatty() else 10  # A log file keeps every redrawing.


def login_name() -> str:
    if name := system_user():
        return name
    raise UserError("Your login name is unknown. Give a name with --curator.")
