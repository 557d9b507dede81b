"""From the inputs that a user names to documents whose labels are concept ids."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import cast
from unicodedata import normalize

from lmtc_assist import formats
from lmtc_assist.documents import Document
from lmtc_assist.errors import AmbiguousConceptError, InputError, UserError
from lmtc_assist.formats import Columns, Source
from lmtc_assist.formats.cells import WholeNumber
from lmtc_assist.project.data import Release
from lmtc_assist.taxonomy import Taxonomy

Input = str | Path | Document
"""A file, a folder of files, or one document."""
Warn = Callable[[str], None]
Note = Callable[[str, str], None]
"""Takes a kind of finding for the import's report, and an example."""

_NUMBER = re.compile(r"[0-9]+(\.[0-9]+)?")
_PRINTED_NUMBER = re.compile(r"(0|[1-9][0-9]*)(\.0|\.[0-9]*[1-9])?")


def import_plan(
    sources: Sequence[Source],
    columns: Columns | Mapping[str, str] | None,
    columns_by_file: Mapping[Path, Columns],
) -> list[tuple[Source, Columns | None]]:
    """Each source with its columns. Tables of labels come last, to find the texts beside them."""
    planned = []
    # A preview opens a workbook, or meets a limit, at the same cost as reading does.
    needs_guess = len(sources) > 1 or (isinstance(columns, Mapping) and bool(columns))
    for source in formats.with_subjects(sources):
        guess = None
        with suppress(UserError):  # Reading it will report the cause.
            guess = found.guess if needs_guess and (found := formats.preview(source)) else None
        chosen: Columns | None
        if source.path in columns_by_file:
            chosen = columns_by_file[source.path]
        elif isinstance(columns, Mapping):
            chosen = replace(guess, **columns) if guess and columns else None
        else:
            chosen = columns
        planned.append((guess is not None and (chosen or guess).text is None, source, chosen))
    return [(source, chosen) for _, source, chosen in sorted(planned, key=lambda plan: plan[0])]


def records(inputs: Sequence[Input]) -> Iterator[tuple[str, Document]]:
    """Each record as its file has it, with the file's name."""
    for are_documents, group in groupby(inputs, lambda item: isinstance(item, Document)):
        if are_documents:
            yield from ((item.id, item) for item in cast(Iterator[Document], group))
            continue
        paths = map(Path, cast(Iterator[str | Path], group))
        found = [source for path in paths for source in formats.find_sources(path)]
        for source in formats.with_subjects(found):
            yield from ((source.name, record) for record in formats.read_documents(source))


def to_score(
    inputs: Sequence[Input], release: Release, warn: Warn, gold: bool = False
) -> Iterator[Document]:
    """Documents without `labels`, or with `gold`, where one that the taxonomy lacks is a miss."""
    ignored: set[str] = set()
    for source, record in records(inputs):
        record = replace(record, principal=None, machine=())
        unlabelled = replace(record, labels=None)
        document, unknown = resolve_labels(unlabelled, release, source)
        for name in set(unknown) - ignored:
            warn(f"{source}: the taxonomy has no concept {name!r}, so it was ignored.")
            ignored.add(name)
        if not (record.text or record.title):
            warn(f"{source}: {record.id} has no text.")
        if gold:
            only_labels = replace(record, known=(), rejected=())
            labelled, unknown = resolve_labels(only_labels, release, source)
            document = replace(document, labels=(*(labelled.labels or ()), *unknown))
        yield document


def resolve_labels(
    document: Document, release: Release, source: str, note: Note = lambda _kind, _example: None
) -> tuple[Document, list[str]]:
    """The document with ids for labels, and the names that match no concept."""
    unknown: dict[str, None] = {}

    def ids(names: tuple[str, ...]) -> tuple[str, ...]:
        try:
            found = {name: _find(name, release, note) for name in names}
        except AmbiguousConceptError as error:
            raise InputError(source, str(error), document.line) from error
        unknown.update((name, None) for name, concept in found.items() if concept is None)
        return tuple(dict.fromkeys(filter(None, found.values())))

    labels, known = ids(document.labels or ()), ids(document.known)
    principal = ids((document.principal,) if document.principal else ())
    # Hospitals' tables list the principal diagnosis apart from the other codes.
    if document.done and not set(principal) <= set(labels):
        labels = principal + labels
    elif not document.done and not set(principal) <= set(known):
        known = principal + known
    lost = {"principal": document.principal} if document.principal and not principal else {}
    resolved = replace(
        document,
        metadata={**lost, **document.metadata},
        labels=labels if document.done else None,
        known=known,
        rejected=ids(document.rejected),
        principal=principal[0] if principal else None,
        machine=ids(document.machine),
    )
    return resolved, list(unknown)


def _find(name: str, release: Release, note: Note) -> str | None:
    """As the resolver finds it, or else as it was before macOS or a spreadsheet respelled it."""
    find = release.resolver.find
    found = find(name) or find(normalize("NFC", name)) or find(normalize("NFD", name))
    if (found and not isinstance(name, WholeNumber)) or not _PRINTED_NUMBER.fullmatch(name):
        return found
    alike = _by_number(release.taxonomy).get(Decimal(name), [])
    if found and len(alike) > 1:
        raise AmbiguousConceptError(
            f"the spreadsheet holds {name} as a number, which could mean {', '.join(alike)}. "
            "Format the column as text and enter the codes again."
        )
    if found or not alike:
        return found
    note("renumbered" if len(alike) == 1 else "numbered", f"{name} ({' or '.join(alike)})")
    return alike[0] if len(alike) == 1 else None


@lru_cache(maxsize=1)
def _by_number(taxonomy: Taxonomy) -> dict[Decimal, list[str]]:
    """The assignable concepts whose code a spreadsheet would take for a number."""
    found: dict[Decimal, list[str]] = {}
    for concept in map(taxonomy.__getitem__, taxonomy.offered):
        if code := _NUMBER.fullmatch(concept.id) or _NUMBER.fullmatch(concept.notation):
            found.setdefault(Decimal(code[0]), []).append(concept.id)
    return found
