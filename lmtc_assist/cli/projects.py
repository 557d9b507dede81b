"""Commands that create a project and describe it: init, status."""

import json
from pathlib import Path

import click

from lmtc_assist.cli.common import PATH, main, progress_bars, say, with_project
from lmtc_assist.project import Project
from lmtc_assist.project.downloads import PUBLISHED


@main.command()
@click.argument("project", type=PATH)
@click.option("--taxonomy", type=PATH, multiple=True, help="Repeat to merge files.")
@click.option(
    "--download",
    type=click.Choice(list(PUBLISHED), case_sensitive=False),
    help="Fetch the taxonomy from its publisher.",
)
@click.option("--language", default="en", help="Of the documents and the labels.")
@click.option("--name", help="Shown in the app.  [default: the folder's name]")
def init(
    project: Path, taxonomy: tuple[Path, ...], download: str | None, language: str, name: str | None
) -> None:
    """Create a project from a taxonomy: your own files, EuroVoc or ICD-10-CM."""
    published = [PUBLISHED[download]] if download else []
    if not taxonomy and not published:
        offered = " or ".join(f"--download {key}" for key in PUBLISHED)
        raise click.UsageError(f"Give --taxonomy FILE, or {offered}.")
    say(f"Fetching {published[0].title}…" if published else "Reading the taxonomy…")
    with progress_bars("") as progress:
        created = Project.create(project, [*published, *taxonomy], language, name, progress)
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
