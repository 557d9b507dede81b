"""From the inputs that a user names to documents whose labels are concept ids."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import cast

from lmtc_assist import formats
from lmtc_assist.documents import Document
from lmtc_assist.errors import UserError
from lmtc_assist.formats import Chosen, Source
from lmtc_assist.formats.documents.columns import choices
from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.documents.headings import with_labels
from lmtc_assist.project.documents.report import LEFT_OUT
from lmtc_assist.project.documents.resolving import resolve_labels

Input = str | Path | Document
"""A file, a folder of files, or one document."""
Warn = Callable[[str], None]

_PROBLEMS = {
    "unknown": "the taxonomy has no concept {0.label!r}",
    "ambiguous": "{0.label!r} could mean {0.candidates}",
    "retired": "the concept {0.label!r} is retired",
}
_UNREAD = {
    "format": "{} was not read: its format is not one of documents.",
    "sheet": "{} was not read: its headings are not those of documents.",
    "above": "{} was not read: it is above the table.",
    **{kind: f"{finding}: {{}}" for kind, finding in LEFT_OUT.items()},
}


def import_plan(
    sources: Sequence[Source], columns: Chosen, columns_by_file: Mapping[Path, Chosen]
) -> list[tuple[Source, Chosen]]:
    """Each source with its columns. Tables of labels come last, to find the texts beside them."""
    planned = [(s, columns_by_file.get(s.path, columns)) for s in formats.with_subjects(sources)]
    # A preview opens a workbook, or meets a limit, at the same cost as reading does.
    return sorted(planned, key=lambda plan: len(planned) > 1 and _lacks_text(*plan))


def _lacks_text(source: Source, chosen: Chosen) -> bool:
    with suppress(UserError):  # Reading it will report the cause.
        found = formats.previews(source, rows=1)
        texts = (choices(chosen, table.sheet).get("text", table.guess.text) for table in found)
        return bool(found) and not any(texts) and not any(table.format for table in found)
    return False


def records(
    inputs: Sequence[Input], language: str, warn: Warn = lambda _: None
) -> Iterator[tuple[str, Document]]:
    """Each record as its file has it, with the file's name."""

    def note(kind: str, place: str) -> None:
        if kind in _UNREAD:  # The others are about marks, which only an import reads.
            warn(_UNREAD[kind].format(place))

    for are_documents, group in groupby(inputs, lambda item: isinstance(item, Document)):
        if are_documents:
            yield from ((item.id, item) for item in cast(Iterator[Document], group))
            continue
        paths = map(Path, cast(Iterator[str | Path], group))
        found = [source for path in paths for source in formats.find_sources(path, language)]
        for source in formats.with_subjects(found):
            yield from ((source.name, r) for r in formats.read_documents(source, note=note))


def _with_gold(
    found: Iterator[tuple[str, Document]], data: ProjectData
) -> Iterator[tuple[str, Document]]:
    """A catalogue record's headings are gold only if they are its complete labels."""
    for source, group in groupby(found, lambda pair: pair[0]):
        for record in with_labels((record for _, record in group), data):
            yield source, record


def to_score(
    inputs: Sequence[Input], data: ProjectData, warn: Warn, gold: bool = False
) -> Iterator[Document]:
    """Documents without `labels`, or with `gold`, where one that is left unresolved is a miss."""
    told: set[str] = set()
    release = data.release
    found_in = records(inputs, data.language, warn)
    for source, record in _with_gold(found_in, data) if gold else found_in:
        labels = (record.labels or ()) if gold else None
        record = replace(
            record, labels=labels, principal=None, machine=(), marks=(), wrong_marks=()
        )
        document, unresolved = resolve_labels(record, release)
        missed = tuple(found.label for found in unresolved if found.part == "labels")
        for found in unresolved:
            if found.label not in told and (found.part, found.problem) != ("labels", "unknown"):
                fate = "counts as missed" if found.part == "labels" else "was ignored"
                warn(f"{source}: {_PROBLEMS[found.problem].format(found)}, so it {fate}.")
                told.add(found.label)
        if not (record.text or record.title):
            warn(f"{source}: {record.id} has no text.")
        yield replace(document, labels=(*(document.labels or ()), *missed)) if gold else document
