"""Commands that create a project, fill it and empty it out: init, add, status, export."""

import dataclasses
import json
import sys
from pathlib import Path
from typing import Any

import click

from lmtc_assist.cli.common import PATH, ROW_NUMBER, main, progress_bars, say, with_project
from lmtc_assist.formats import EXPORT_FORMATS
from lmtc_assist.project import Filter, Project
from lmtc_assist.project.exporting import DOCUMENT_FORMATS, EMPTY_LOG, Target


@main.command()
@click.argument("project", type=PATH)
@click.option("--taxonomy", type=PATH, multiple=True, required=True, help="Repeat to merge files.")
@click.option("--language", default="en", help="Of the documents and the labels.")
@click.option("--name", help="Shown in the app.  [default: the folder's name]")
def init(project: Path, taxonomy: tuple[Path, ...], language: str, name: str | None) -> None:
    """Create a project from a taxonomy."""
    say("Reading the taxonomy…")
    with progress_bars("") as progress:
        created = Project.create(project, taxonomy, language, name, progress)
    with created:
        for warning in created.taxonomy_warnings:
            say(warning)
        say(f"Created {project}. Concepts: {len(created.taxonomy):,}. TATs: {len(created.tasks)}.")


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
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def status(project: Project, as_json: bool) -> None:
    """Count a project's concepts, TATs and documents, and name its model."""
    counts = project.status()
    if as_json:
        click.echo(json.dumps(counts))
    else:
        for name, value in counts.items():
            click.echo(f"{name:<10} {'none' if value is None else value}")


@main.command()
@with_project
@click.option("--limit", type=click.IntRange(1), default=50, help="How many, newest first.")
def batches(project: Project, limit: int) -> None:
    """List the imported files by batch number."""
    for batch in project.imports.batches(limit):
        click.echo(f"{batch.number}\t{batch.time}\t{batch.documents}\t{batch.source}")


_FILE = click.argument("file", type=PATH, required=False)
_FORMAT_HELP = "[default: FILE's extension, or jsonl]"


@main.command()
@with_project
@_FILE
@click.option("--format", type=click.Choice(DOCUMENT_FORMATS), help=_FORMAT_HELP)
@click.option("--status", type=click.Choice(["done", "open", "all"]), default="done")
@click.option("--batch", type=ROW_NUMBER, help="Only this import's documents; see `batches`.")
@click.option("--since", metavar="DATE", help="Only those changed from this ISO date or time on.")
@click.option("--text/--no-text", default=True, help="Whether to write the documents' text.")
@click.option("--ancestors", is_flag=True, help="Add the labels' ancestors.")
def export(
    project: Project,
    file: Path | None,
    status: str,
    batch: int | None,
    since: str | None,
    **options: Any,
) -> None:
    """Write documents and their labels to FILE, or to standard output."""
    which = Filter({"done": True, "open": False, "all": None}[status], batch=batch, since=since)
    with progress_bars() as progress:
        count = project.export(_target(file), which=which, **options, progress=progress, warn=say)
    say(f"Documents exported: {count:,}.")
    if (options["format"] or "").startswith("annif"):
        rest = "Annif's corpora hold only finished documents with a label"
    else:
        rest = "--status all includes them"
    if left_out := project.count(dataclasses.replace(which, done=None)) - count:
        say(f"Left out: {left_out:,}; {rest}.")


@main.command()
@with_project
@_FILE
@click.option("--format", type=click.Choice(EXPORT_FORMATS), help=_FORMAT_HELP)
def export_log(project: Project, file: Path | None, format: str | None) -> None:
    """Write every decision to FILE, or to standard output."""
    with progress_bars(" decisions") as progress:
        count = project.exports.log(_target(file), format, progress)
    say(f"Decisions exported: {count:,}." if count else EMPTY_LOG)


@main.command()
@with_project
@_FILE
def export_vocabulary(project: Project, file: Path | None) -> None:
    """Write the assignable concepts as Annif's CSV vocabulary."""
    say(f"Concepts exported: {project.exports.vocabulary(_target(file)):,}.")


def _target(file: Path | None) -> Target:
    return sys.stdout.buffer if file is None or str(file) == "-" else file
