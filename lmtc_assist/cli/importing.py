"""Commands that fill a project: add, batches."""

import sys
from pathlib import Path
from typing import Any

import click

from lmtc_assist.cli.common import PATH, main, progress_bars, say, with_project
from lmtc_assist.project import Project


@main.command()
@with_project
@click.argument("files", type=PATH, nargs=-1, required=True, metavar="FILE_OR_FOLDER...")
@click.option("--partial", is_flag=True, help="The labels are incomplete: leave documents open.")
@click.option(
    "--replace/--keep",
    default=None,
    help="For an id that is already there with another text.  [default: ask]",
)
@click.option("--id-column", "id", metavar="NAME")
@click.option("--text-column", "text", metavar="NAME")
@click.option("--title-column", "title", metavar="NAME")
@click.option("--labels-column", "labels", metavar="NAME")
@click.option("--separator", metavar="TEXT", help="Between the labels in one cell.")
def add(
    project: Project, files: tuple[Path, ...], partial: bool, replace: bool | None, **names: Any
) -> None:
    """Import documents. A bad file is reported, and the others go in."""
    columns = {role: name for role, name in names.items() if name}
    before = project.imports.last_batch()
    with progress_bars() as progress:
        reports = project.add(*files, columns=columns, partial=partial, progress=progress)
    for report in reports:
        if report.error or report.warnings or len(reports) <= 20:
            say(f"Error: {report.error}" if report.error else report.summary)
        for warning in report.warnings:
            say(f"  {warning}")
    if len(reports) > 20:
        say(f"{sum(report.added for report in reports):,} added from {len(reports):,} files.")
    _settle_conflicts(project, project.imports.conflicts(before), replace)
    if any(report.error for report in reports):
        sys.exit(1)


def _settle_conflicts(project: Project, conflicts: list[str], replace: bool | None) -> None:
    if not conflicts:
        return
    count = f"{len(conflicts):,}"
    if replace is None and sys.stdin.isatty():
        question = f"Replace the text of {count} of the documents? Decisions stay, and they reopen."
        replace = click.confirm(question, err=True)
    if replace is None:
        say(f"New texts that wait: {count}. Repeat with --replace or --keep, or use the app.")
    else:
        project.imports.settle(conflicts, replace)
        say(f"Texts replaced and reopened: {count}." if replace else f"Old texts kept: {count}.")


@main.command()
@with_project
@click.option("--limit", type=click.IntRange(1), default=50, help="How many, newest first.")
def batches(project: Project, limit: int) -> None:
    """List the imported files by batch number."""
    for batch in project.imports.batches(limit):
        click.echo(f"{batch.number}\t{batch.time}\t{batch.documents}\t{batch.source}")
