"""The command that tries training on this machine: doctor."""

from contextlib import closing
from pathlib import Path

import click

from lmtc_assist.cli.common import PATH, main, say
from lmtc_assist.cli.training import device_option, launch_option
from lmtc_assist.project import UserError
from lmtc_assist.project.doctor import DEFAULT_RECIPE, examine
from lmtc_assist.project.training.training import Training


@main.command()
@click.option(
    "--recipe",
    type=click.Choice(Training.recipe_names()),
    default=DEFAULT_RECIPE,
    help="Whose models to try. The default needs no download; another may download its encoder.",
)
@device_option
@launch_option
@click.option("--folder", type=PATH, help="Work in this folder, which another machine can share.")
def doctor(recipe: str, device: str, launch: list[str] | None, folder: Path | None) -> None:
    """Train each model for a few steps on made-up data, and say what works and how fast."""
    say(f"Trying the {recipe} recipe on made-up documents.")
    failed = []
    with closing(examine(recipe, device, launch, folder)) as checks:
        for check in checks:
            click.echo(f"{'ok' if check.passed else 'FAILED':<7}{check.title}: {check.detail}")
            for note in check.notes:
                click.echo(f"{'':<7}{note}")
            if check.log:
                say(f"The end of the worker's log:\n{check.log}")
            if not check.passed:
                failed.append(check.title)
    if failed:
        raise UserError(f"What failed: {', '.join(failed)}.")
