"""How the metadata of two records with one id combine."""

from collections.abc import Mapping
from typing import Any

from lmtc_assist.documents import Document
from lmtc_assist.formats.documents.document_records import extended

UNKNOWN_LABELS = "unknown_labels"
"""The key that keeps a document's unresolved labels."""


def gathered(metadata: Mapping[str, Any], more: Mapping[str, Any]) -> dict[str, Any]:
    """Every value of both. Those that differ under one key become a list."""
    found = dict(metadata)
    for key, value in more.items():
        if key not in found:
            found[key] = value
        elif found[key] != value:
            found = extended(found, key, value if isinstance(value, list) else [value])
    return found


def unresolved_part(metadata: Mapping[str, Any]) -> dict[str, Any]:
    """The part that goes with a record's labels."""
    labels = metadata.get(UNKNOWN_LABELS)
    return {UNKNOWN_LABELS: labels} if isinstance(labels, list) else {}


def overwritten(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    """The keys whose old value `new` would replace."""
    return [key for key in new if old.get(key) not in (None, "", new[key])]


def updated(old: Document, new: Document) -> dict[str, Any]:
    """Newer values win. Unresolved labels add up, unless the record gives the labels afresh."""
    metadata = dict(old.metadata)
    if new.done or (new.accepted and set(old.accepted) <= set(new.accepted)):
        unresolved = metadata.pop(UNKNOWN_LABELS, None)
        if (
            new.principal
            and isinstance(unresolved, list)
            and metadata.get("principal") in unresolved
        ):
            del metadata["principal"]
    adding = unresolved_part(new.metadata)
    return gathered(metadata | {k: v for k, v in new.metadata.items() if k not in adding}, adding)
