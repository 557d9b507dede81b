"""Links that are stated from the other end, or by a name that is not an id."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from lmtc_assist.formats.taxonomies.unread import Reading, report
from lmtc_assist.taxonomy import Concept

_LINKS = ("parents", "related", "replaced_by")


def folded(name: str) -> str:
    """The same for two typings of a name that differ in case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def with_children(
    file_name: str, concepts: Sequence[Concept], children: Sequence[tuple[str, str]]
) -> Reading:
    """The concepts, then each child again under its parent. A pair has the parent first."""
    yield from concepts
    if children:
        ids, find = {concept.id for concept in concepts}, _finder(concepts)
        found = [(parent, find(name)) for parent, name in children]
        yield from (Concept(child, "", (parent,)) for parent, child in found if child in ids)
        missing = (child for _, child in found if child not in ids)
        yield from report(file_name, "children that are not in the file were ignored", missing)


def resolve_names(concepts: dict[str, Concept]) -> None:
    """Thesauri name a broader term by its label. Put the id in its place."""
    loose = [
        concept
        for concept in concepts.values()
        if not all(n in concepts for n in concept.parents + concept.related + concept.replaced_by)
    ]
    if not loose:
        return
    find = _finder(concepts.values())
    for concept in loose:
        for link in _LINKS:
            found = (n if find(n) == concept.id else find(n) for n in getattr(concept, link))
            ids = tuple(dict.fromkeys(found))
            concepts[concept.id] = replace(concepts[concept.id], **{link: ids})  # type: ignore[arg-type]


def _finder(concepts: Iterable[Concept]) -> Callable[[str], str]:
    """Gives the id for a notation or a label that one concept has, and any other name back."""
    ids: set[str] = set()
    named: dict[str, set[str]] = defaultdict(set)
    for concept in concepts:
        ids.add(concept.id)
        for name in filter(None, (concept.label, concept.notation)):
            named[folded(name)].add(concept.id)

    def find(name: str) -> str:
        found = named.get(folded(name), ())
        return next(iter(found)) if name not in ids and len(found) == 1 else name

    return find
