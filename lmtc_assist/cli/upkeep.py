"""Commands that keep a project safe: backup, restore, check."""

from pathlib import Path

import click

from lmtc_assist.cli.common import PATH, main, progress_bars, say, with_project
from lmtc_assist.project import Project, upkeep


@main.command()
@with_project
@click.argument("file", type=PATH)
def backup(project: Project, file: Path) -> None:
    """Write the project to a new zip file. It may be in use."""
    with progress_bars(" files") as progress:
        upkeep.backup(project, file, progress)
    say(f"Backed up {project.name} to {file}.")


@main.command()
@click.argument("file", type=PATH)
@click.argument("project", type=PATH)
def restore(file: Path, project: Path) -> None:
    """Unpack a backup as a new project."""
    with progress_bars(" files") as progress:
        restored = upkeep.restore(file, project, progress)
    with restored:
        say(f"Restored {restored.name} to {project}, with {restored.count():,} documents.")


@main.command()
@with_project
def check(project: Project) -> None:
    """Verify the database, each text, each document's labels and each model. Repairs nothing."""
    with progress_bars("") as progress:
        faults = upkeep.check(project, progress)
    click.echo("\n".join(faults) or "No fault was found.")
    if faults:
        raise click.ClickException("The project has faults. See docs/upkeep.md for each remedy.")
