"""Commands that rank concepts for documents in files: suggest, evaluate, and encoder."""

import gc
import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from lmtc_assist.cli.common import PATH, main, progress_bars, say, with_project
from lmtc_assist.project import Project
from lmtc_assist.project.suggestions import engines
from lmtc_assist.threads import usable_processes

_COUNT = click.IntRange(min=1)
_EVIDENCE_UP_TO = 50


def _read_ids(project: Project, path: Path | None) -> list[str] | None:
    if path is None:
        return None
    with path.open("rb") as stream:
        ids = project.imports.lines(stream)
    if not ids:
        raise click.BadParameter(f"{path} lists no concept.", param_hint="--among")
    return ids


def _load(project: Project, processes: int) -> None:
    """The indexes are millions of objects and no garbage, which collections would keep walking."""
    project.suggesting.processes = processes
    if sys.stdin.isatty() and sys.stderr.isatty():
        project.encoder.ask = partial(click.confirm, err=True)
    gc.disable()
    try:
        project.suggesting.load(intact=True)
    finally:
        gc.freeze()
        gc.enable()


def _ranking_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option(
            "--processes",
            type=_COUNT,
            default=usable_processes(),
            help="How many share the documents, on Linux.",
        ),
        click.option("--engine", type=click.Choice(engines.names()), default=engines.DEFAULT),
        click.option("--ancestors", is_flag=True, help="Rank for gold that includes ancestors."),
        click.option(
            "--among",
            type=PATH,
            metavar="IDS.txt",
            help="Rank only these concepts, one a line.",
        ),
        click.argument("files", type=PATH, nargs=-1, required=True, metavar="FILE..."),
    ):
        command = option(command)
    return command


@main.command()
@with_project
@_ranking_options
@click.option("--top", type=_COUNT, default=10, help="Suggestions for each document.")
@click.option(
    "--evidence/--no-evidence",
    default=None,
    help=f"With flags, or none. [default: a passage, with --top up to {_EVIDENCE_UP_TO}]",
)
def suggest(
    project: Project,
    files: tuple[Path, ...],
    top: int,
    evidence: bool | None,
    processes: int,
    **options: Any,
) -> None:
    """Print suggestions as JSON Lines. Nothing is stored."""
    options["among"] = _read_ids(project, options["among"])
    _load(project, processes)
    options["evidence"] = (top <= _EVIDENCE_UP_TO and "brief") if evidence is None else evidence
    with progress_bars() as progress:
        project.encoder.progress = progress
        results = project.suggest(*files, top=top, warn=say, **options)
        for count, (document, found) in enumerate(results, 1):
            records = [suggestion.to_record(document) for suggestion in found]
            language = project.language_of(document)
            click.echo(
                json.dumps({"id": document.id, "suggestions": records, "language": language})
            )
            progress("Suggesting", count, None)


@main.command()
@with_project
@_ranking_options
@click.option("--k", type=_COUNT, default=5, help="The cut-off for P, R, RP and nDCG.")
@click.option("--top", type=_COUNT, default=100, help="The length of the list for MAP.")
@click.option("--include-trained", is_flag=True, help="Also score texts that the model learned.")
def evaluate(project: Project, files: tuple[Path, ...], processes: int, **options: Any) -> None:
    """Score the suggestions against the files' labels, and print percentages as JSON."""
    options["among"] = _read_ids(project, options["among"])
    _load(project, processes)
    with progress_bars() as progress:
        project.encoder.progress = progress
        scores = project.evaluate(*files, progress=progress, warn=say, **options)
    click.echo(json.dumps(scores))


@main.command()
@with_project
@click.option("--off", is_flag=True, help="Use none in this project, and offer none again.")
def encoder(project: Project, off: bool) -> None:
    """Download the multilingual encoder, for documents in a language that the taxonomy lacks."""
    if off:
        project.encoder.decline()
        say("The project uses no multilingual encoder.")
        return
    with progress_bars(" texts") as progress:
        project.encoder.download(progress)
    say("The multilingual encoder is ready.")
