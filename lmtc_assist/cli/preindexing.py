"""The command that labels a backlog by machine: preindex."""

import json
from dataclasses import asdict

import click

from lmtc_assist.cli.common import ROW_NUMBER, login_name, main, progress_bars, say, with_project
from lmtc_assist.project import Project
from lmtc_assist.project.preindexing.preindexing import SCORED, THRESHOLD
from lmtc_assist.project.preindexing.run_summaries import run_summary


@main.command()
@with_project
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1, min_open=True),
    default=THRESHOLD,
    help="The lowest score to assign.",
)
@click.option("--batch", type=ROW_NUMBER, help="Only this import's documents; see `batches`.")
@click.option(
    "--sample", type=click.IntRange(min=1), default=SCORED, help="Documents behind the preview."
)
@click.option("--apply", is_flag=True, help="Assign the labels.")
@click.option("--runs", is_flag=True, help="List the runs, newest first.")
@click.option("--undo", type=int, metavar="RUN", help="Take back a run's labels.")
@click.option("--curator", help="The name to log. By default, your login name.")
def preindex(
    project: Project,
    threshold: float,
    batch: int | None,
    sample: int,
    apply: bool,
    runs: bool,
    undo: int | None,
    curator: str | None,
) -> None:
    """Label open documents by machine. Without --apply, only print a preview as JSON."""
    if apply + runs + (undo is not None) > 1:
        raise click.UsageError("Give only one of --apply, --runs and --undo.")
    preindexing = project.preindexing
    with progress_bars() as progress:
        if runs:
            results = preindexing.runs()
        elif undo is not None:
            results = [preindexing.undo(undo, curator or login_name(), progress)]
        elif apply:
            results = [preindexing.apply(threshold, curator or login_name(), batch, progress, say)]
        else:
            forecast = preindexing.forecast(batch, sample, progress)
            click.echo(json.dumps(asdict(forecast.at(threshold))))
            say("\n".join([*forecast.account(threshold), "Add --apply to assign the labels."]))
            return
    for run in results:
        click.echo(json.dumps(asdict(run)))
        if not runs:
            say(run_summary(run))
