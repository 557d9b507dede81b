"""Commands that create a project, fill it and empty it out: init, add, status, export."""

import gzip
import json
import lzma
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import click

from lmtc_assist.cli.common import PATH, main, progress_bars, say, with_project
from lmtc_assist.formats import EXPORT_FORMATS
from lmtc_assist.project import Filter, Project

_COMPRESSORS: dict[str, Any] = {".gz": gzip.open, ".xz": lzma.open}


@main.command()
@click.argument("project", type=PATH)
@click.option("--taxonomy", type=PATH, multiple=True, required=True, help="Repeat to merge files.")
@click.option("--language", default="en", help="Of the documents and the labels.")
@click.option("--name", help="Shown in the app.  [default: the folder's name]")
def init(project: Path, taxonomy: tuple[Path, ...], language: str, name: str | None) -> None:
    """Create a project from a taxonomy."""
    say("Reading the taxonomy…")
    with Project.create(project, taxonomy, language, name) as created:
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
@click.argument("file", type=PATH, required=False)
@click.option(
    "--format", type=click.Choice(EXPORT_FORMATS), help="[default: FILE's extension, or jsonl]"
)
@click.option("--status", type=click.Choice(["done", "open", "all"]), default="done")
@click.option("--text/--no-text", default=True, help="Whether to write the documents' text.")
@click.option("--ancestors", is_flag=True, help="Add the labels' ancestors, under their own key.")
def export(
    project: Project, file: Path | None, format: str | None, status: str, **options: bool
) -> None:
    """Write documents and their labels to FILE, or to standard output."""
    suffixes = [suffix.lower().lstrip(".") for suffix in file.suffixes[-2:]] if file else []
    format = format or next((s for s in reversed(suffixes) if s in EXPORT_FORMATS), "jsonl")
    which = Filter(done={"done": True, "open": False, "all": None}[status])
    with _output(file) as stream, progress_bars() as progress:
        count = project.export(stream, format, which, **options, progress=progress)
    left_out = project.count() - count
    rest = f" Left out: {left_out:,}; --status all includes them." if left_out else ""
    say(f"Documents exported: {count:,}.{rest}")


@contextmanager
def _output(file: Path | None) -> Iterator[BinaryIO]:
    """A file is published by rename, so a failed export leaves the previous one whole."""
    if file is None or str(file) == "-":
        yield sys.stdout.buffer
        return
    if not file.parent.is_dir():
        raise click.ClickException(f"There is no folder {file.parent}.")
    if file.exists() and not file.is_file():  # A pipe or device must not be renamed over.
        with file.open("wb") as stream:
            yield stream
        return
    with TemporaryDirectory(dir=file.parent, prefix=".export-") as scratch:
        with _COMPRESSORS.get(file.suffix, open)(Path(scratch) / file.name, "wb") as stream:
            yield stream
        (Path(scratch) / file.name).replace(file.resolve())
