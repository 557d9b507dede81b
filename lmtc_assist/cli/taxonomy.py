"""Commands that change a taxonomy and its tasks: update-taxonomy, task-level."""

import json
import sys
from pathlib import Path

import click

from lmtc_assist.cli.common import PATH, main, say, with_project
from lmtc_assist.project import Project, UserError
from lmtc_assist.project.taxonomy.previews import Preview

_EXAMPLES = 5


@main.command("update-taxonomy")
@with_project
@click.option("--taxonomy", type=PATH, multiple=True, required=True, help="Repeat to merge files.")
@click.option("--add", is_flag=True, help="The files hold local additions: retire nothing.")
@click.option("--dry-run", is_flag=True, help="Preview, and change nothing.")
@click.option("--json", "as_json", is_flag=True, help="Print every change as JSON Lines.")
@click.option("--yes", is_flag=True, help="Retire concepts and reopen documents without asking.")
def update_taxonomy(
    project: Project, taxonomy: tuple[Path, ...], add: bool, dry_run: bool, as_json: bool, yes: bool
) -> None:
    """Move to a new release of the taxonomy. It asks before it retires anything."""
    editor = project.editor
    say("Comparing the taxonomies…")
    preview = editor.preview_files(taxonomy) if add else editor.preview_release(taxonomy)
    for warning in preview.warnings:
        say(warning)
    if preview.is_empty:
        say("The project already has all of this. Nothing was changed.")
        return
    for line in map(json.dumps, preview.rows()) if as_json else _report(preview):
        click.echo(line)
    say(f"Documents with a changed concept: {preview.touches:,}.")
    if preview.restores:
        say(f"Documents that would be finished again: {preview.restores:,}.")
    if dry_run:
        say(f"Documents that would return to the queue: {preview.reopens:,}. Nothing was changed.")
        return
    if preview.question and not yes:
        _confirm(preview.question)
    say(f"Applied. {editor.apply(preview).summary}")


def _confirm(question: str) -> None:
    if not sys.stdin.isatty():
        raise UserError(
            f"{question} There is no terminal to ask on, so nothing was changed. Repeat with "
            "--yes to go on, or with --add if the files hold only additions."
        )
    if not click.confirm(question, err=True):
        raise UserError("Nothing was changed. If the files hold only additions, use --add.")


def _report(preview: Preview) -> list[str]:
    """Every change that touches a document, and a few examples of the others."""
    lines = []
    for kind, found in preview.by_kind.items():
        in_use = sum(change.concept in preview.documents for change in found)
        shown = found[: _EXAMPLES if kind == "edited" else max(in_use, _EXAMPLES)]
        lines.append(f"{kind.capitalize()}: {len(found):,} ({in_use:,} in use)")
        for change in shown:
            uses = len(preview.documents.get(change.concept, ()))
            used = f" [documents: {uses:,}]" if uses else ""
            lines.append(f"  {change.concept}  {change.label}{used}. {change.detail}")
        if len(found) > len(shown):
            lines.append(f"  and {len(found) - len(shown):,} more")
    return lines


@main.command("task-level")
@with_project
@click.argument("level", type=int, required=False)
def task_level(project: Project, level: int | None) -> None:
    """List the levels at which the taxonomy splits into TATs, or choose one."""
    editor, before = project.editor, project.editor.task_level
    if level is not None:
        editor.set_task_level(level)
    current = project.editor.task_level
    for number, tasks in editor.task_levels().items():
        click.echo(f"{'*' if number == current else ' '} level {number}: {len(tasks):,} TATs")
    if current != before:
        say("Run `lmtc-assist train` to give the model these TATs.")
