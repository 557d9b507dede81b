"""Commands that score stored documents: audit, prioritise."""

import json
from dataclasses import asdict

import click

from lmtc_assist.cli.common import main, progress_bars, say, with_project
from lmtc_assist.project import Project
from lmtc_assist.project.insights.auditing import LEAST_SCORE, PRIORITISED


@main.command()
@with_project
@click.option(
    "--least",
    type=click.FloatRange(0, 1, min_open=True),
    default=LEAST_SCORE,
    help="The lowest score that counts as probably missing.",
)
@click.option("--list", "only_list", is_flag=True, help="Print the last audit's findings.")
def audit(project: Project, least: float, only_list: bool) -> None:
    """Find labels that finished documents probably lack, and print them as JSON Lines."""
    if not only_list:
        with progress_bars() as progress:
            run = project.audit.run(least, progress)
        for note in project.suggesting.notes:
            say(note)
        say(f"Audited {run.documents:,} documents with {run.model or 'no trained model'}.")
    taxonomy = project.taxonomy
    for found in project.audit.likeliest():
        click.echo(json.dumps(asdict(found) | {"label": taxonomy[found.concept].label}))
    say(f"Documents with a label probably missing: {project.audit.count():,}.")


@main.command()
@with_project
@click.option(
    "--limit", type=click.IntRange(min=1), default=PRIORITISED, help="Open documents to score."
)
def prioritise(project: Project, limit: int) -> None:
    """Score open documents by what they would teach the model, for the informative order."""
    with progress_bars() as progress:
        say(f"Scored {project.audit.prioritise(limit, progress):,} open documents.")
    for note in project.suggesting.notes:
        say(note)
    if project.settings.get().queue_order != "informative":
        say("Review will follow these scores once queue_order is set to informative.")
