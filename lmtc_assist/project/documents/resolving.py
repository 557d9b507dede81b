"""From the names that a record gives its concepts to their ids."""

import re
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from unicodedata import normalize

from lmtc_assist.documents import Document, Mark
from lmtc_assist.formats.documents.marks import Note, changed_marks, no_note
from lmtc_assist.formats.io.cells import WholeNumber
from lmtc_assist.project.data import Release
from lmtc_assist.store.documents.unresolved import Unresolved
from lmtc_assist.taxonomy import Taxonomy

_JOINED = re.compile(r"[^#]+(?:(?<!\s)#(?!\s)[^#]+)+")
_NUMBER = re.compile(r"[0-9]+(\.[0-9]+)?")
_PRINTED_NUMBER = re.compile(r"(0|[1-9][0-9]*)(\.0|\.[0-9]*[1-9])?")


def resolve_labels(
    record: Document, release: Release, note: Note = no_note, assigning: bool = False
) -> tuple[Document, list[Unresolved]]:
    """The record with ids for labels, and the names that fit no one current concept.

    A grouping node may be a known label, but a record that is `assigning` its labels has none.
    """
    unresolved = []

    def ids(part: str, names: tuple[str, ...]) -> tuple[str, ...]:
        found = []
        for name in dict.fromkeys(one for given in names for one in _parted(given, release)):
            matches = _matches(name, release, note)
            if len(matches) != 1:
                problem = "ambiguous" if matches else "unknown"
            elif (concept := release.taxonomy[matches[0]]).retired and part != "rejected":
                problem, matches = "retired", list(concept.replaced_by)
            elif assigning and not concept.assignable and part != "rejected":
                problem, matches = "grouping", list(release.taxonomy.children(concept.id))
            else:
                found.append(concept.id)
                continue
            place = record.origin.file, record.origin.lines.get(name, record.line), record.id
            candidates = release.resolver.listed(matches)
            unresolved.append(Unresolved(*place, part, str(name), problem, candidates))
        return tuple(dict.fromkeys(found))

    labels, known = ids("labels", record.labels or ()), ids("known", record.known)
    principal = ids("principal", (record.principal,) if record.principal else ())
    resolved = replace(
        record,
        labels=labels if record.done else None,
        known=known,
        rejected=ids("rejected", record.rejected),
        principal=principal[0] if principal else None,
        machine=ids("machine", record.machine),
    )
    return resolved, unresolved


def resolve_marks(record: Document, release: Release, note: Note) -> Document:
    """The record with ids for the concepts of its marks, less those that fit no one concept."""

    def resolve(mark: Mark) -> Mark | str:
        matches = _matches(mark.concept, release, no_note)
        return replace(mark, concept=matches[0]) if len(matches) == 1 else "mark_concept"

    return changed_marks(record, resolve, note)


def _parted(name: str, release: Release) -> list[str]:
    """doccano joins labels with "#", which may also belong to a name or to a URI."""
    if not _JOINED.fullmatch(name) or _matches(name, release, no_note):
        return [name]
    parts = re.split("#(?=https?://)" if "://" in name else "#", name)
    return parts if any(_matches(part, release, no_note) for part in parts) else [name]


def _matches(name: str, release: Release, note: Note) -> list[str]:
    """As the resolver finds them, or else as before macOS or a spreadsheet respelled the name."""
    matches = release.resolver.matches
    found = matches(name) or matches(normalize("NFC", name)) or matches(normalize("NFD", name))
    if (found and not isinstance(name, WholeNumber)) or not _PRINTED_NUMBER.fullmatch(name):
        return found
    alike = _by_number(release.taxonomy).get(Decimal(name), [])
    if not alike or (found and len(alike) == 1):
        return found
    note("renumbered" if len(alike) == 1 else "numbered", f"{name} ({' or '.join(alike)})")
    return alike


@lru_cache(maxsize=1)
def _by_number(taxonomy: Taxonomy) -> dict[Decimal, list[str]]:
    """The assignable concepts whose code a spreadsheet would take for a number."""
    found: dict[Decimal, list[str]] = {}
    for concept in map(taxonomy.__getitem__, taxonomy.offered):
        if code := _NUMBER.fullmatch(concept.id) or _NUMBER.fullmatch(concept.notation):
            found.setdefault(Decimal(code[0]), []).append(concept.id)
    return found
