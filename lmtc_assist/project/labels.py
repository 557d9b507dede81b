"""Turn the names that a file gives its labels into concept ids."""

from dataclasses import replace

from lmtc_assist.documents import Document
from lmtc_assist.errors import AmbiguousConceptError, InputError
from lmtc_assist.taxonomy import Resolver


def resolve_labels(
    document: Document, resolver: Resolver, source: str
) -> tuple[Document, list[str]]:
    """The document with ids for labels, and the names that match no concept."""
    unknown: dict[str, None] = {}

    def ids(names: tuple[str, ...]) -> tuple[str, ...]:
        try:
            found = {name: resolver.find(name) for name in names}
        except AmbiguousConceptError as error:
            raise InputError(source, str(error), document.line) from error
        unknown.update((name, None) for name, concept in found.items() if concept is None)
        return tuple(dict.fromkeys(filter(None, found.values())))

    resolved = replace(
        document,
        labels=None if document.labels is None else ids(document.labels),
        known=ids(document.known),
        rejected=ids(document.rejected),
    )
    return resolved, list(unknown)
