"""Commands that create a project and describe it: init, status."""

import json
from pathlib import Path

import click

from lmtc_assist.cli.common import PATH, main, progress_bars, say, with_project
from lmtc_assist.project import Project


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
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def status(project: Project, as_json: bool) -> None:
    """Count a project's concepts, TATs and documents, and name its model."""
    counts = project.status()
    if as_json:
        click.echo(json.dumps(counts))
    else:
        for name, value in counts.items():
            click.echo(f"{name:<10} {'none' if value is None else value}")
