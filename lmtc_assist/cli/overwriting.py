"""Ask before an export replaces a file that is not an earlier export."""

import functools
import sys
from collections.abc import Callable
from typing import Any

import click

from lmtc_assist.project import UserError
from lmtc_assist.project.documents.export_targets import WouldOverwriteError


def may_overwrite(command: Callable[..., None]) -> Callable[..., None]:
    """Add --yes, and hand the command `overwrite`."""

    @functools.wraps(command)
    def run(*arguments: Any, yes: bool, **options: Any) -> None:
        try:
            command(*arguments, overwrite=yes, **options)
        except WouldOverwriteError as error:
            if not sys.stdin.isatty():
                advice = "Choose another name, or add --yes to replace it."
                raise UserError(f"{error.objection} {advice}") from None
            click.confirm(f"{error.objection} Replace it?", abort=True, err=True)
            command(*arguments, overwrite=True, **options)

    about = "Replace FILE even if it is not an earlier export."
    return click.option("--yes", is_flag=True, help=about)(run)
