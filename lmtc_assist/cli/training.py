"""Commands that make and choose model versions: train, adapt, models."""

import json
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click
from tqdm import tqdm

from lmtc_assist.cli.common import main, redraw_seconds, say, with_project
from lmtc_assist.project import Project, UserError
from lmtc_assist.project.training.training import (
    DEFAULT_RECIPE,
    UNLESS_WORSE,
    Job,
    Status,
    Training,
    Version,
)


def _split(_ctx: click.Context, _param: click.Parameter, typed: str | None) -> list[str] | None:
    if typed is None:
        return None
    words = shlex.shlex(typed, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if sys.platform == "win32":
        words.escape = ""  # There, a backslash separates folders.
    try:
        return list(words)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


device_option = click.option("--device", default="auto", help="auto, cpu, cuda, cuda:N or mps.")
launch_option = click.option(
    "--launch",
    callback=_split,
    metavar="COMMAND",
    help="Start the worker with this, as in 'torchrun … -m lmtc_assist.jobs {job}'.",
)


def _job_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        launch_option,
        click.option(
            "--activate/--no-activate",
            default=None,
            callback=lambda _ctx, _param, given: UNLESS_WORSE if given is None else given,
            help="Use the new version, or not. By default, unless it is clearly worse.",
        ),
        click.option("--seed", type=click.IntRange(min=0), default=0),
        device_option,
    ):
        command = option(command)
    return command


@main.command()
@with_project
@click.option(
    "--recipe",
    default=DEFAULT_RECIPE,
    help=f"{', '.join(Training.recipe_names())}, or a TOML file.",
)
@click.option(
    "--only", type=click.Choice(Training.model_names()), help="Keep the other model as it is."
)
@click.option("--full", is_flag=True, help="Train every part anew, even if little has changed.")
@click.option("--resume", type=int, metavar="JOB", help="Go on with a stopped job, as it was set.")
@_job_options
def train(project: Project, resume: int | None, **options: Any) -> None:
    """Train a new model version on the project's decisions, and wait for it."""
    if resume is None:
        job = project.training.start(**options)
    else:
        job = project.training.resume(
            resume, activate=options["activate"], launch=options["launch"]
        )
    _follow(project, job)


@main.command()
@with_project
@click.option("--tat", required=True, metavar="CONCEPT", help="The root of the task.")
@_job_options
def adapt(project: Project, tat: str, **options: Any) -> None:
    """Teach one task (TAT) from its examples, leaving other concepts' scores as they are."""
    _follow(project, project.training.adapt(project.resolve(tat), **options))


@main.command()
@with_project
@click.option("--activate", metavar="VERSION", help="Use this version.")
@click.option("--roll-back", is_flag=True, help="Return to the version before the active one.")
@click.option("--delete", metavar="VERSION", help="Delete a version that is not active.")
@click.option("--yes", is_flag=True, help="Delete without asking.")
@click.option("--json", "as_json", is_flag=True, help="Print each manifest, one a line.")
def models(
    project: Project,
    activate: str | None,
    roll_back: bool,
    delete: str | None,
    yes: bool,
    as_json: bool,
) -> None:
    """List the model versions, newest first. A star marks the active one."""
    versions = project.training.versions
    if activate and roll_back:
        raise click.UsageError("Give --activate or --roll-back, not both.")
    if delete and not (yes or sys.stdin.isatty()):
        raise UserError(
            f"Deleting {versions.get(delete).name} cannot be undone. There is no terminal to ask "
            "on, so nothing was changed. Repeat with --yes to go on."
        )
    if activate:
        versions.activate(activate)
    if roll_back:
        versions.roll_back()
    if activate or roll_back:
        active = versions.active_name()
        say(f"{active} is now active." if active else "No model is active now.")
        for note in versions.notes(active) if active else ():
            say(note)
    if delete:
        if not yes:
            click.confirm(f"Delete {versions.get(delete).name} for good?", abort=True, err=True)
        versions.delete(delete)
        say(f"{delete} has been deleted.")
    active, found = versions.active_name(), versions.all()
    for version in found:
        made, is_active = version.manifest, version.name == active
        fault = versions.damage(version.name)
        if as_json:
            state = {"name": version.name, "active": is_active, "fault": fault}
            click.echo(json.dumps(state | made))
        else:
            adapted = f"{version.base or 'no model'} adapted to {made['task']}"
            what = (made["recipe"] if made["task"] is None else adapted) + "  DAMAGED" * bool(fault)
            click.echo(f"{'*' if is_active else ' '} {version.name}  {version.time[:16]}  {what}")
    if not found:
        say("The project has no model yet. Run `lmtc-assist train`.")


def _follow(project: Project, job: Job) -> None:
    training = project.training
    again = f"To go on from its checkpoint: lmtc-assist train PROJECT --resume {job.id}"
    ahead = len(training.unfinished()) - 1
    say(f"Job {job.id} " + (f"waits behind {ahead} more." if ahead > 0 else "is starting."))
    try:
        with _job_bar() as show:

            def watch(current: Job) -> None:
                if current.state == "running":
                    show(training.status(job.id))

            job = training.wait(job.id, watch)
    except KeyboardInterrupt:
        training.cancel(job.id)
        job = training.wait(job.id)
    if job.version is None:
        log = f"\nIts log: {path}" if (path := training.log_file(job.id)).exists() else ""
        raise UserError(f"{job.message} The active model is unchanged.\n{again}{log}")
    version = training.versions.get(job.version)
    for note in version.manifest["notes"]:
        say(note)
    click.echo("\n".join([*_costs(version), *_scores(training, version), job.message]))
    if training.versions.active_name() != version.name:
        say(f"To use it: lmtc-assist models PROJECT --activate {version.name}")


@contextmanager
def _job_bar() -> Iterator[Callable[[Status], None]]:
    """One for the whole job. It shows the worker's estimate, and not one from its own pace."""
    form = "{percentage:3.0f}%|{bar:20}| {elapsed}{desc}"
    with tqdm(total=1, bar_format=form, delay=1, mininterval=redraw_seconds(), miniters=0) as bar:

        def show(status: Status) -> None:
            left = (
                status.seconds_left and f", about {tqdm.format_interval(status.seconds_left)} left"
            )
            bar.set_description_str(f"{left or ''}. {status.phase}", refresh=False)
            bar.update(status.done - bar.n)

        yield show


def _costs(version: Version) -> list[str]:
    made = version.manifest
    gpu = f", and {made['peak_gpu_memory'] / 1e9:.2f} GB on the GPU" * bool(made["peak_gpu_memory"])
    return [
        f"Learned from {made['snapshot']['documents']:,} documents on {made['device']}.",
        *(
            f"{part['title']}: kept from {version.base}"
            if part["kept"]
            else f"{part['title']}: {part['seconds']:.1f} s ({part['cpu_seconds']:.1f} s of CPU)"
            for part in made["parts"].values()
        ),
        f"Scoring: {made['scoring_seconds']:.1f} s. In all: {made['seconds']:.1f} s.",
        f"Peak memory: {made['peak_memory'] / 1e9:.2f} GB{gpu}",
    ]


def _scores(training: Training, version: Version) -> list[str]:
    metrics = version.metrics
    if not metrics["documents"]:
        return ["No finished document is held out yet, so the version has no scores."]
    lines = [
        f"{engine}: held-out nDCG@5 {100 * m['overall']['nDCG']:.1f}, "
        f"R@5 {100 * m['overall']['R']:.1f}"
        for engine, m in metrics["engines"].items()
    ]
    lines.append(f"Against {version.against or 'no model'}: {training.versions.gate(version)}.")
    for engine, after in metrics.get("adaptation", {}).get("after", {}).items():
        before = metrics["adaptation"]["before"].get(engine)
        if before and after["documents"]:
            lines.append(
                f"{engine} on the task's {after['documents']:,} held-out documents: "
                f"accuracy {before['accuracy']:.0%} -> {after['accuracy']:.0%}, "
                f"labels in the top 5 {before['recall']:.0%} -> {after['recall']:.0%}"
            )
    return lines
