"""The command that reads and edits a project's lexicon."""

import json

import click

from lmtc_assist.cli.common import main, say, with_project
from lmtc_assist.project import Project


@main.command()
@with_project
@click.option("--add", nargs=2, multiple=True, metavar="CONCEPT WORDS", help="Add a wording.")
@click.option("--remove", nargs=2, multiple=True, metavar="CONCEPT WORDS", help="Remove one.")
@click.option("--expand", nargs=2, multiple=True, metavar="ABBREVIATION WORDS", help="Define one.")
@click.option("--unexpand", multiple=True, metavar="ABBREVIATION", help="Stop expanding one.")
@click.option("--revert", multiple=True, metavar="WORDS", help="Drop the changes to these words.")
@click.option("--concept", help="Print this concept's wordings.")
@click.option("--abbreviation", help="Print this abbreviation's senses.")
def lexicon(
    project: Project,
    add: tuple[tuple[str, str], ...],
    remove: tuple[tuple[str, str], ...],
    expand: tuple[tuple[str, str], ...],
    unexpand: tuple[str, ...],
    revert: tuple[str, ...],
    concept: str | None,
    abbreviation: str | None,
) -> None:
    """Edit the lexicon, and print the project's changes to it as JSON Lines."""
    own = project.lexicon
    for words in revert:
        say(own.revert(words))
    for short in unexpand:
        say(own.unexpand(short))
    for change, pairs in ((own.expand, expand), (own.remove, remove), (own.add, add)):
        for pair in pairs:
            say(change(*pair))
    if concept is None and abbreviation is None:
        lines = [json.dumps(edit._asdict(), ensure_ascii=False) for edit in own.edits()]
    else:
        lines = own.wordings(concept) if concept is not None else own.senses(abbreviation or "")
    for line in lines:
        click.echo(line)
