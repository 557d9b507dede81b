"""Commands that fill a project: add, unresolved, batches."""

import json
import shlex
import sys
from pathlib import Path
from typing import Any

import click

from lmtc_assist.cli.common import PATH, ROW_NUMBER, main, progress_bars, say, with_project
from lmtc_assist.cli.overwriting import may_overwrite
from lmtc_assist.project import Change, Project
from lmtc_assist.threads import usable_cores
from lmtc_assist.wording import counted

_MOST_LISTED = 20
_LONGEST_VALUE = 40
_QUESTIONS = {
    "text": (
        "New texts that wait",
        "Replace the texts? Curators' labels stay, marks go, and the documents reopen.",
    ),
    "title": ("New titles that wait", "Replace the titles?"),
    "labels": ("Documents that would lose labels or their principal", "Replace their labels?"),
    "metadata": ("Documents whose metadata would change", "Replace these values?"),
}


@main.command()
@with_project
@click.argument("files", type=PATH, nargs=-1, required=True, metavar="FILE_OR_FOLDER...")
@click.option("--partial", is_flag=True, help="The labels are incomplete: leave documents open.")
@click.option(
    "--replace/--keep",
    default=None,
    help="For an id that is already there with another text, title or metadata value, or with "
    "labels that the file would remove.  [default: ask]",
)
@click.option("--id-column", "id", metavar="NAME", help="For any of these, '' reads no column.")
@click.option("--text-column", "text", metavar="NAME")
@click.option("--title-column", "title", metavar="NAME")
@click.option("--labels-column", "labels", metavar="NAME")
@click.option("--known-column", "known", metavar="NAME")
@click.option("--rejected-column", "rejected", metavar="NAME")
@click.option("--machine-column", "machine", metavar="NAME")
@click.option("--principal-column", "principal", metavar="NAME")
@click.option("--status-column", "status", metavar="NAME")
@click.option("--hold-column", "hold", metavar="NAME")
@click.option("--separator", metavar="TEXT", help="Between the labels in one cell.")
@click.option(
    "--header/--no-header",
    default=None,
    help="Without a row of headings, columns are named 'column 1' and so on.  [default: detect]",
)
def add(
    project: Project, files: tuple[Path, ...], partial: bool, replace: bool | None, **columns: Any
) -> None:
    """Import documents. A bad file is reported, and the others go in."""
    columns = {field: value for field, value in columns.items() if value is not None}
    before = project.imports.last_batch()
    project.imports.analyses_apart = usable_cores() > 1
    with progress_bars() as progress:
        reports = project.add(*files, columns=columns, partial=partial, progress=progress)
    for report in reports:
        if report.error or report.warnings or len(reports) <= _MOST_LISTED:
            say(f"Error: {report.error}" if report.error else report.summary)
        for warning in report.warnings:
            say(f"  {warning}")
    if len(reports) > _MOST_LISTED:
        say(f"{sum(report.added for report in reports):,} added from {len(reports):,} files.")
    if count := sum(report.unresolved for report in reports):
        folder, first = shlex.quote(str(project.folder)), before + 1
        say(f"To list the unresolved labels ({count:,}) with their rows:")
        say(f"  lmtc-assist unresolved {folder} labels-{first}.csv --from-batch {first}")
    last = project.imports.last_batch()
    for part in _QUESTIONS:
        _settle(project, part, replace, before, last)
    if any(report.error for report in reports):
        sys.exit(1)


def _settle(project: Project, part: str, replace: bool | None, before: int, last: int) -> None:
    if not (ids := project.imports.conflicts(before, part)):
        return
    heading, question = _QUESTIONS[part]
    count = project.imports.count_changes(part, before)
    say(f"{heading}: {count:,}.")
    for change in project.imports.changes(ids[:_MOST_LISTED], part, before)[:_MOST_LISTED]:
        say(f"  {change.old.id}: {_described(project, change)} (from {change.source})")
    if count > _MOST_LISTED:
        say(f"  and {count - _MOST_LISTED:,} more, which the Documents page shows while they wait")
    if count > len(ids):
        say("Where an id came more than once, replacing takes the latest.")
    if replace is None:
        if not sys.stdin.isatty():
            say("Nothing is replaced yet. Repeat with --replace or --keep, or use the app.")
            return
        replace = click.confirm(question, err=True)
    say(project.imports.settle(ids, replace, part=part, last_batch=last, after_batch=before))


def _described(project: Project, change: Change) -> str:
    """It quotes no text, title or long value, since standard error may be kept in a log."""
    said = []
    for part in ("text", "title"):
        old, new = (getattr(side, part) for side in (change.old, change.new))
        if new and new != old:
            what = "" if part == change.part else f"a {part} of "
            said.append(f"{what}{len(new):,} characters in place of {len(old):,}")
    labels = {"lose": change.removed, "gain": change.added, "keep": change.kept}
    effects = [f"{verb} {project.imports.named(ids)}" for verb, ids in labels.items() if ids]
    marks = {"lose": change.marks_lost, "gain": change.marks_gained}
    effects += [f"{verb} {counted(count, 'mark')}" for verb, count in marks.items() if count]
    effects += [f"change {key} from {_value(a)} to {_value(b)}" for key, a, b in change.values]
    if effects:
        said.append(f"would {', and '.join(effects)}")
    return "; ".join(said) or "nothing differs any more"


def _value(value: object) -> str:
    shown = "nothing" if value is None else json.dumps(value, ensure_ascii=False)
    return shown if len(shown) <= _LONGEST_VALUE else f"{len(str(value)):,} characters"


@main.command()
@with_project
@click.argument("file", type=PATH, required=False)
@may_overwrite
@click.option("--from-batch", type=ROW_NUMBER, default=0, help="Leave out earlier imports.")
def unresolved(project: Project, file: Path | None, from_batch: int, overwrite: bool) -> None:
    """List the labels that imports could not assign, with their rows."""
    target = sys.stdout.buffer if file is None or str(file) == "-" else file
    count = project.imports.write_unresolved(target, None, from_batch, overwrite=overwrite)
    say(f"Unresolved labels listed: {count:,}.")


@main.command()
@with_project
@click.option("--limit", type=click.IntRange(1), default=50, help="How many, newest first.")
def batches(project: Project, limit: int) -> None:
    """List the imported files by batch number."""
    for batch in project.imports.batches(limit):
        click.echo(f"{batch.number}\t{batch.time}\t{batch.documents}\t{batch.source}")
