"""Commands that write a project out: export, export-log, export-vocabulary."""

import dataclasses
import sys
from pathlib import Path
from typing import Any

import click

from lmtc_assist.cli.common import PATH, ROW_NUMBER, main, progress_bars, say, with_project
from lmtc_assist.cli.overwriting import may_overwrite
from lmtc_assist.project import Filter, Project
from lmtc_assist.project.documents.export_targets import Target
from lmtc_assist.project.documents.exporting import DOCUMENT_FORMATS, EMPTY_LOG, LOG_FORMATS

_FILE = click.argument("file", type=PATH, required=False)
_FORMAT_HELP = "[default: FILE's extension; jsonl if it has none]"


@main.command()
@with_project
@_FILE
@may_overwrite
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
@may_overwrite
@click.option("--format", type=click.Choice(LOG_FORMATS), help=_FORMAT_HELP)
def export_log(project: Project, file: Path | None, format: str | None, overwrite: bool) -> None:
    """Write every decision to FILE, or to standard output."""
    with progress_bars(" decisions") as progress:
        count = project.exports.log(_target(file), format, progress, overwrite)
    say(f"Decisions exported: {count:,}." if count else EMPTY_LOG)


@main.command()
@with_project
@_FILE
@may_overwrite
def export_vocabulary(project: Project, file: Path | None, overwrite: bool) -> None:
    """Write the assignable concepts as Annif's CSV vocabulary."""
    say(f"Concepts exported: {project.exports.vocabulary(_target(file), overwrite):,}.")


def _target(file: Path | None) -> Target:
    return sys.stdout.buffer if file is None or str(file) == "-" else file
