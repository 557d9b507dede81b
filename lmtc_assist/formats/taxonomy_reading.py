"""Read a taxonomy from any of its formats, and merge its files."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any

from lmtc_assist.errors import UserError
from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.archives import ARCHIVES, files_below, is_archive, unpack
from lmtc_assist.formats.io.files import COMPRESSED, File, within_memory
from lmtc_assist.formats.io.office import refuse_old_format
from lmtc_assist.formats.io.xml_trees import read_xml
from lmtc_assist.formats.registry import (
    ICD_INDEX,
    ICD_TABULAR,
    SKOS,
    TAXONOMIES,
    TaxonomyFormat,
    format_of,
    listed,
    suffixes,
)
from lmtc_assist.formats.sources import EURLEX_LABELS
from lmtc_assist.formats.taxonomies.icd_index import read_index_terms
from lmtc_assist.formats.taxonomies.skos import read_skos
from lmtc_assist.taxonomy import Concept, Taxonomy

TAXONOMY_SUFFIXES = (*sorted(suffixes(TAXONOMIES)), *ARCHIVES, *COMPRESSED)


def read_taxonomy(
    paths: Sequence[Path],
    language: str = "en",
    progress: Callable[[str, int], None] = lambda _stage, _count: None,
) -> tuple[Taxonomy, list[str]]:
    """The taxonomy that the files make together, in any order, and what had to be mended."""

    def counted(found: Iterable[Concept]) -> Iterator[Concept]:
        for concept in found:
            progress("Reading concepts", len(concepts))
            yield concept

    concepts: dict[str, Concept] = {}
    warnings: list[str] = []
    skos, indexes = [], []
    with within_memory(", ".join(path.name for path in paths)), ExitStack() as stack:
        for file in (f for path in sorted(paths) for f in _files(path, language, stack)):
            file.measure(limits.TAXONOMY_BYTES)
            format = _format(file)
            if format.read:
                _merge(concepts, file, counted(format.read(file)))
            elif format is SKOS:
                skos.append(file)
            else:
                indexes.append(read_xml(file))
        if skos:
            found, warnings = read_skos(skos, language, partial(progress, "Reading statements"))
            _merge(concepts, skos[0], found)
        if indexes:
            warnings += _add_terms(concepts, read_index_terms(indexes))
        taxonomy, mended = Taxonomy.build(concepts.values())
    return taxonomy, warnings + mended


def _files(path: Path, language: str, stack: ExitStack) -> list[File]:
    """A file, or the members of an archive or a folder that are a taxonomy."""
    if path.is_dir():
        members = list(files_below(path, language))
    elif is_archive(file := File.at(path, path.name, language)):
        members = unpack(file, stack)
    else:
        return [file]
    read = suffixes(TAXONOMIES) - {".txt"}  # Beside others, a text file is their README.
    members = [member for member in members if member.suffix in read]
    # Publishers pack other things beside it: the CDC its addenda, EURLEX57K its acts.
    members = (
        [member for member in members if member.path.name == EURLEX_LABELS]
        or [m for m in members if format_of(m, (ICD_TABULAR, ICD_INDEX))]
        or members
    )
    if not members:
        raise UserError(f"{path.name} holds no taxonomy in a format that is read.")
    return members


def _format(file: File) -> TaxonomyFormat:
    refuse_old_format(file)
    if format := format_of(file, TAXONOMIES):
        return format
    raise file.error(f"this is not a taxonomy format that is read: {listed(TAXONOMIES)}.")


def _merge(concepts: dict[str, Concept], file: File, found: Iterable[Concept]) -> None:
    """Add a file's concepts. One that is stated again gains the new parents and synonyms."""
    ids = []
    for concept in found:
        ids.append(concept.id)
        first = concepts.setdefault(concept.id, concept)
        if first is concept:
            continue
        if first.label and concept.label and first.label != concept.label:
            raise file.error(
                f"the id {concept.id!r} has two labels: {first.label!r} and {concept.label!r}."
            )
        concepts[concept.id] = _united(first, concept)
    if not ids:
        raise file.error("it holds no concepts.")
    if unlabelled := next((i for i in ids if not concepts[i].label), None):
        raise file.error(f"the concept {unlabelled!r} has no label.")


def _united(first: Concept, second: Concept) -> Concept:
    values: dict[str, Any] = {}
    for field in fields(Concept):
        one, other = getattr(first, field.name), getattr(second, field.name)
        if isinstance(one, tuple):
            values[field.name] = tuple(dict.fromkeys(one + other))
        elif isinstance(one, dict):
            values[field.name] = other | one
        else:
            values[field.name] = other if one in ("", field.default) else one
    return Concept(**values)


def _add_terms(concepts: dict[str, Concept], terms: dict[str, list[str]]) -> list[str]:
    if not concepts:
        raise UserError("The ICD-10-CM index only adds terms to codes. Add the tabular list too.")
    missing = []
    for code, found in terms.items():
        # The index pads a code that awaits its seventh character, as in T50.5X or W19.XXX.
        if concept := concepts.get(code) or concepts.get(code.rstrip("X").rstrip(".")):
            united = tuple(dict.fromkeys((*concept.index_terms, *found)))
            concepts[concept.id] = replace(concept, index_terms=united)
        else:
            missing.append(code)
    if not missing:
        return []
    return [
        f"The index leads to codes that are not in the tabular list ({len(missing)}): "
        f"{', '.join(sorted(missing)[:5])}. Their terms were left out."
    ]
