"""Make concepts of what a user types: their ids, their synonyms, and an outline of a branch."""

import re
from collections.abc import Iterable, Iterator
from itertools import count

from lmtc_assist.errors import InputError, UserError
from lmtc_assist.taxonomy.concept import Concept
from lmtc_assist.taxonomy.graph import Taxonomy


def clean_names(typed: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (" ".join(name.split()) for name in typed))))


def local_ids(label: str, old: Taxonomy, removed: dict[str, str]) -> Iterator[str]:
    """The ids that a local concept may take, first that of a removed one with its label."""
    yield from (c for c, was in removed.items() if was.casefold() == label.casefold())
    # The prefix keeps them clear of a publisher's future ids.
    stem = "-".join(["local", *re.findall(r"[^\W_]+", label.casefold())])[:60]
    numbered = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    yield from (c for c in numbered if c not in old)


def read_outline(
    outline: str, old: Taxonomy, under: tuple[str, ...], removed: dict[str, str]
) -> list[Concept]:
    branch: dict[str, Concept] = {}
    above: list[tuple[int, str]] = []
    for number, line in enumerate(outline.expandtabs(4).splitlines(), 1):
        if not line.strip():
            continue
        indent = len(line) - len(line.lstrip())
        name, _, synonyms = re.sub(r"^[-*•]\s+", "", line.strip()).partition("|")
        if not (label := " ".join(name.split())):
            raise InputError("The outline", "the concept has no label.", number)
        above = [entry for entry in above if entry[0] < indent]
        concept_id = next(c for c in local_ids(label, old, removed) if c not in branch)
        parents = (above[-1][1],) if above else under
        branch[concept_id] = Concept(concept_id, label, parents, clean_names(synonyms.split(";")))
        above.append((indent, concept_id))
    if not branch:
        raise UserError("The outline is empty. Write one concept a line.")
    return list(branch.values())
