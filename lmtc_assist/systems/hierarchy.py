"""What holds in any taxonomy: a concept implies its ancestors, and inherits their notes."""

from collections.abc import Callable, Iterator, Sequence

from lmtc_assist.systems.findings import ANCESTOR, Finding, Note, key
from lmtc_assist.taxonomy import Concept, Taxonomy


def lineage(taxonomy: Taxonomy, concept: str) -> list[Concept]:
    """A concept and its ancestors, nearest first."""
    found = [concept]
    for member in found:
        found.extend(parent for parent in taxonomy[member].parents if parent not in found)
    return [taxonomy[member] for member in found]


def notes(taxonomy: Taxonomy, concept: str) -> list[Note]:
    return [
        Note(kind, text, node.id)
        for node in lineage(taxonomy, concept)
        for kind, texts in node.notes.items()
        for text in texts
    ]


def redundant_ancestors(
    taxonomy: Taxonomy, labels: Sequence[str], name: Callable[[Concept], str]
) -> Iterator[Finding]:
    """Each pair of a chosen concept and a chosen ancestor of it, the ancestor first."""
    for concept in labels:
        above = taxonomy.ancestors(concept)
        for ancestor in (label for label in labels if label in above):
            broad, narrow = (name(taxonomy[c]) for c in (ancestor, concept))
            message = f"{narrow} is narrower than {broad}. Keep the most specific one that fits."
            yield Finding(key(ANCESTOR, ancestor, concept), ANCESTOR, (ancestor, concept), message)
