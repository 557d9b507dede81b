"""The command that adds, removes or replaces a label over many documents: relabel."""

import json
from dataclasses import asdict

import click

from lmtc_assist.cli.common import ROW_NUMBER, login_name, main, progress_bars, say, with_project
from lmtc_assist.project import Filter, Project, RelabelPreview
from lmtc_assist.project.relabelling.previews import CAUTIONS, REASONS
from lmtc_assist.wording import counted

_STATUSES = {"all": None, "done": True, "open": False}


@main.command()
@with_project
@click.option("--add", metavar="CONCEPT", help="Add this label.")
@click.option("--remove", metavar="CONCEPT", help="Remove this label.")
@click.option("--replace", nargs=2, metavar="OLD NEW", help="Put one label in another's place.")
@click.option("--search", default="", metavar="WORDS", help="Only documents with all these words.")
@click.option("--label", metavar="CONCEPT", help="Only those with this label or a narrower one.")
@click.option("--status", type=click.Choice(list(_STATUSES)), default="all")
@click.option("--batch", type=ROW_NUMBER, help="Only this import's documents; see `batches`.")
@click.option("--apply", is_flag=True, help="Make the change.")
@click.option("--runs", is_flag=True, help="List the runs, newest first.")
@click.option("--undo", type=int, metavar="RUN", help="Take a run back.")
@click.option("--curator", help="The name to log. By default, your login name.")
def relabel(
    project: Project,
    add: str | None,
    remove: str | None,
    replace: tuple[str, str] | None,
    search: str,
    label: str | None,
    status: str,
    batch: int | None,
    apply: bool,
    runs: bool,
    undo: int | None,
    curator: str | None,
) -> None:
    """Change a label on many documents. Without --apply, only print a preview as JSON."""
    if runs + sum(given is not None for given in (add, remove, replace, undo)) != 1:
        raise click.UsageError("Give one of --add, --remove, --replace, --runs and --undo.")
    branch = None if label is None else project.resolve(label)
    which = Filter(_STATUSES[status], search, batch=batch, branch=branch)
    if (runs or undo is not None) and (apply or which != Filter()):
        raise click.UsageError("--runs and --undo take neither a filter nor --apply.")
    relabelling = project.relabelling
    with progress_bars() as progress:
        if runs:
            results = relabelling.runs()
        elif undo is not None:
            results = [relabelling.undo(undo, curator or login_name(), progress)]
        else:
            old, new = replace or (remove, add)
            preview = relabelling.preview(which, new, old, progress)
            say(_account(project, preview))
            if not apply:
                click.echo(json.dumps(preview.to_record(), ensure_ascii=False))
                say("Nothing was changed. Add --apply to make the change.")
                return
            results = [relabelling.apply(preview, curator or login_name(), progress)]
    for run in results:
        click.echo(json.dumps(asdict(run), ensure_ascii=False))
        if not runs:
            say(relabelling.summary(run))


def _account(project: Project, preview: RelabelPreview) -> str:
    of = counted(preview.listed, "document")
    lines = [f"{project.relabelling.action(preview)}: {preview.changes:,} of {of} to change."]
    lines += [f"Skipped, {len(ids):,}: {REASONS[key]}." for key, ids in preview.skipped.items()]
    lines += [f"To check, {len(ids):,}: {CAUTIONS[key]}." for key, ids in preview.cautions.items()]
    return "\n  ".join(lines)
