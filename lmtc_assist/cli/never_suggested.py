"""The command that keeps concepts out of the suggestions: never-suggest."""

import json
from dataclasses import asdict

import click

from lmtc_assist.cli.common import main, say, with_project
from lmtc_assist.project import Project


@main.command()
@with_project
@click.option("--concept", multiple=True, metavar="CONCEPT", help="Mark this concept alone.")
@click.option("--branch", multiple=True, metavar="CONCEPT", help="Mark it and all below it.")
@click.option("--lift", multiple=True, metavar="CONCEPT", help="Lift its mark.")
def never_suggest(
    project: Project, concept: tuple[str, ...], branch: tuple[str, ...], lift: tuple[str, ...]
) -> None:
    """Mark concepts "never suggest", and print all that is marked as JSON Lines."""
    never = project.never_suggested
    for name in (*lift, *concept, *branch):  # A misspelt name changes nothing.
        project.resolve(name)
    for name in lift:
        say(never.lift(name))
    for name in concept:
        say(never.mark(name))
    for name in branch:
        say(never.mark(name, branch=True))
    for marked in never.marked():
        click.echo(json.dumps(asdict(marked), ensure_ascii=False))
