"""Commands for a team's lead: delete, settings."""

import json
from dataclasses import asdict
from typing import BinaryIO

import click

from lmtc_assist.cli.common import login_name, main, say, with_project
from lmtc_assist.project import Project, UserError


@main.command()
@with_project
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--ids", "listed", type=click.File("rb"), help="One id a line.")
@click.option("--curator", help="The name to log.  [default: your login name]")
@click.option("--yes", is_flag=True, help="Do not ask.")
def delete(
    project: Project, ids: tuple[str, ...], listed: BinaryIO | None, curator: str | None, yes: bool
) -> None:
    """Delete documents, and every copy of their text in the project. Their log stays."""
    lines = project.imports.lines(listed) if listed else []
    wanted = list(dict.fromkeys([*ids, *lines]))
    found = project.summaries(wanted)
    # After a deletion that was cut short, the same command must be able to finish it.
    if not project.team.traces_remain():
        if not wanted:
            raise UserError("Name the documents to delete.")
        if missing := [document for document in wanted if document not in found]:
            raise UserError(f"The project has no document {missing[0]!r}. Nothing was deleted.")
    if found and not yes:
        say(f"Documents to delete for good: {len(found):,}.")
        for warning in project.deletions.preview(found).warnings:
            say(f"  {warning}")
        click.confirm("Go on?", abort=True, err=True)
    deletion = project.deletions.delete(found, curator or login_name())
    say("\n  ".join([deletion.summary, *deletion.outcomes]))


@main.command()
@with_project
@click.argument("changes", metavar="[NAME=VALUE]...", nargs=-1)
def settings(project: Project, changes: tuple[str, ...]) -> None:
    """Print the project's settings as JSON, after changes such as double_share=0.1."""
    values = dict(map(_parse, changes))
    chosen = project.settings.change(**values) if values else project.settings.get()
    click.echo(json.dumps(asdict(chosen), indent=2))


def _parse(change: str) -> tuple[str, object]:
    name, equals, value = change.partition("=")
    if not equals:
        raise UserError(f"Write a change as NAME=VALUE, not {change!r}.")
    try:
        return name.replace("-", "_"), json.loads(value)
    except ValueError:
        return name.replace("-", "_"), value
