"""How often the first mention of an accepted concept overlaps one of the gold marks for it.

    lmtc-assist suggest PROJECT GOLD --top 20 --evidence > SUGGESTIONS
    python -m training.evidence_overlap GOLD SUGGESTIONS

A concept counts as accepted if it is a gold label and among the suggestions that Review shows.
"""

import argparse
import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from lmtc_assist.documents import Document, marks_of
from lmtc_assist.errors import UserError
from lmtc_assist.formats import Source, read_documents
from lmtc_assist.project.review.suggestion_list import SUGGESTIONS
from training.corpus import markdown_table
from training.samples import existing

Lists = Mapping[str, Sequence[Mapping[str, Any]]]
"""The suggestions that Review would show, by document."""


def read_lists(path: Path) -> Lists:
    try:
        with path.open(encoding="utf-8") as lines:
            records = (json.loads(line) for line in lines if line.strip())
            lists = {record["id"]: record["suggestions"][:SUGGESTIONS] for record in records}
    except (ValueError, KeyError, TypeError):
        raise UserError(f"{path.name} is not the output of `lmtc-assist suggest`.") from None
    if not any("evidence" in suggestion for found in lists.values() for suggestion in found):
        raise UserError(f"{path.name} has no evidence. Run `suggest` with --evidence.")
    return lists


def overlaps(gold: Iterable[Document], lists: Lists) -> Iterator[bool | None]:
    """For each accepted concept, whether its first mention overlaps. None if it has no mention."""
    for document in gold:
        if document.id not in lists:
            raise UserError(f"The suggestions lack the document {document.id}.")
        for suggestion in lists[document.id]:
            if suggestion["id"] in document.accepted:
                mentions = marks_of(suggestion.get("evidence", {}).get("marks", ()))
                yield any(map(mentions[0].overlaps, document.marks)) if mentions else None


def table(found: Sequence[bool | None]) -> str:
    def row(title: str, count: int, total: int) -> list[object]:
        return [title, count, total, f"{100 * count / total:.1f}" if total else "-"]

    hits, unmentioned = found.count(True), found.count(None)
    rows = [
        row("No mention", unmentioned, len(found)),
        row("Overlap, of all", hits, len(found)),
        row("Overlap, of those with a mention", hits, len(found) - unmentioned),
    ]
    return markdown_table(["Accepted concepts", "Count", "Of", "%"], rows)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("gold", type=existing, metavar="GOLD", help="with labels and marks")
    parser.add_argument("suggestions", type=existing, metavar="SUGGESTIONS")
    options = parser.parse_args(arguments)
    try:
        gold = list(read_documents(Source(options.gold, options.gold.name)))
        if not any(document.marks for document in gold):
            raise UserError(f"No document in {options.gold.name} has `marks`.")
        lists = read_lists(options.suggestions)
        if (longest := max(map(len, lists.values()))) < SUGGESTIONS:
            print(f"The longest list has {longest}. Review shows {SUGGESTIONS}.", file=sys.stderr)
        print(table(list(overlaps(gold, lists))))
    except UserError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
