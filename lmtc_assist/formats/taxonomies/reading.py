"""Read a taxonomy from any of its formats, and merge its files."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any

from lmtc_assist.errors import UserError
from lmtc_assist.formats import annif
from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.archives import ARCHIVES, files_below, is_archive, unpack
from lmtc_assist.formats.io.files import COMPRESSED, File, within_memory
from lmtc_assist.formats.io.json_records import JSON_SUFFIXES
from lmtc_assist.formats.io.office import refuse_old_format
from lmtc_assist.formats.io.tables import TABLE_SUFFIXES
from lmtc_assist.formats.io.xml_trees import read_xml
from lmtc_assist.formats.taxonomies.concept_records import EURLEX_LABELS, read_concept_records
from lmtc_assist.formats.taxonomies.concept_tables import read_concept_table, read_mesh_trees
from lmtc_assist.formats.taxonomies.icd_index import read_index_terms
from lmtc_assist.formats.taxonomies.icd_tabular import read_tabular
from lmtc_assist.formats.taxonomies.rdf import RDF_SUFFIXES
from lmtc_assist.formats.taxonomies.skos import read_skos
from lmtc_assist.taxonomy import Concept, Taxonomy

_FORMATS = (*JSON_SUFFIXES, *RDF_SUFFIXES, *TABLE_SUFFIXES, ".xml", ".bin")
TAXONOMY_SUFFIXES = (*_FORMATS, ".txt", *ARCHIVES, *COMPRESSED)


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
        for file in (f for path in sorted(paths) for f in _files(path, stack)):
            file.measure(limits.TAXONOMY_BYTES)
            kind = _kind(file)
            if kind == "skos":
                skos.append(file)
            elif kind == "index":
                indexes.append(read_xml(file))
            else:
                _merge(concepts, file, counted(_read(file, kind, language)))
        if skos:
            found, warnings = read_skos(skos, language, partial(progress, "Reading statements"))
            _merge(concepts, skos[0], found)
        if indexes:
            warnings += _add_terms(concepts, read_index_terms(indexes))
        taxonomy, mended = Taxonomy.build(concepts.values())
    return taxonomy, warnings + mended


def _files(path: Path, stack: ExitStack) -> list[File]:
    """A file, or the members of an archive or a folder that are a taxonomy."""
    if path.is_dir():
        members = list(files_below(path))
    elif is_archive(file := File.at(path, path.name)):
        members = unpack(file, stack)
    else:
        return [file]
    members = [member for member in members if member.suffix in _FORMATS]
    # Publishers pack other things beside it: the CDC its addenda, EURLEX57K its acts.
    members = (
        [member for member in members if member.path.name == EURLEX_LABELS]
        or [m for m in members if m.suffix == ".xml" and _kind(m) in ("tabular", "index")]
        or members
    )
    if not members:
        raise UserError(f"{path.name} holds no taxonomy in a format that is read.")
    return members


def _kind(file: File) -> str:
    refuse_old_format(file)
    if file.suffix in (".xml", ".json"):
        with file.open_text() as stream:
            start = stream.read(2**16)
        if icd := re.search(r"<ICD10CM\.(tabular|index)\b", start):
            return icd[1]
        if re.search(r'rdf-syntax-ns#|"@(context|graph|id)"', start):
            return "skos"
    return "skos" if file.suffix in RDF_SUFFIXES else file.suffix


def _read(file: File, kind: str, language: str) -> Iterator[Concept]:
    if kind == "tabular":
        return read_tabular(file, read_xml(file))
    if kind in JSON_SUFFIXES:
        return read_concept_records(file)
    if kind == ".bin":
        return read_mesh_trees(file)
    if kind in (".tsv", ".txt") and annif.is_vocabulary(file):
        return annif.read_vocabulary(file)
    if kind in (*TABLE_SUFFIXES, ".txt"):
        return read_concept_table(file, language)
    raise file.error(
        "this is not a taxonomy format that is read: SKOS (.ttl, .rdf, .nt, .jsonld), ICD-10-CM "
        "XML, a table (.csv, .tsv, .xlsx), JSON Lines (.jsonl) or MeSH trees (.bin)."
    )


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
