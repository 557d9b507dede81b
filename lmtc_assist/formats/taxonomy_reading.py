"""Read a taxonomy from any of its formats, and merge its files."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from lmtc_assist.errors import InputError, UserError
from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.archives import ARCHIVES, files_below, is_archive, unpack
from lmtc_assist.formats.io.files import COMPRESSED, File, within_memory
from lmtc_assist.formats.io.office import refuse_old_format
from lmtc_assist.formats.registry import (
    ICD_INDEX,
    ICD_ORDER,
    ICD_TABULAR,
    MESH,
    SKOS,
    TAXONOMIES,
    IndexFormat,
    TaxonomyFormat,
    format_of,
    listed,
    suffixes,
)
from lmtc_assist.formats.sources import EURLEX_LABELS
from lmtc_assist.formats.taxonomies.code_lists import is_spaced_list
from lmtc_assist.formats.taxonomies.icd_order import NO_NOTES, read_order_file
from lmtc_assist.formats.taxonomies.links import resolve_names
from lmtc_assist.formats.taxonomies.skos import read_skos
from lmtc_assist.taxonomy import Concept, Taxonomy
from lmtc_assist.taxonomy.alphabetic_index import IndexEntry
from lmtc_assist.taxonomy.changes import with_translated

TAXONOMY_SUFFIXES = (*sorted(suffixes(TAXONOMIES)), *ARCHIVES, *COMPRESSED)

_Progress = Callable[[str, int], None]


class ReleaseFiles(NamedTuple):
    """What a taxonomy's files hold."""

    taxonomy: Taxonomy
    warnings: list[str]
    index_parts: list[IndexEntry]
    """Of its alphabetic index, if it came with one."""


def read_taxonomy(
    paths: Sequence[Path], language: str = "en", progress: _Progress = lambda _stage, _count: None
) -> tuple[Taxonomy, list[str]]:
    """The taxonomy that the files make together, in any order, and what had to be mended."""
    taxonomy, warnings, _ = read_release(paths, language, progress)
    return taxonomy, warnings


def read_release(
    paths: Sequence[Path],
    language: str = "en",
    progress: _Progress = lambda _stage, _count: None,
    current: Iterable[Concept] = (),
) -> ReleaseFiles:
    """If the files hold an index and nothing else, it is the index of the `current` concepts."""

    def counted(found: Iterable[Concept | str]) -> Iterator[Concept]:
        for item in found:
            if isinstance(item, str):
                warnings.append(item)
            else:
                progress("Reading concepts", len(concepts))
                yield item

    concepts: dict[str, Concept] = {}
    warnings: list[str] = []
    parts: list[IndexEntry] = []
    together: dict[TaxonomyFormat, list[File]] = defaultdict(list)
    has_tabular = False
    with within_memory(", ".join(path.name for path in paths)), ExitStack() as stack:
        for file in (f for path in sorted(paths) for f in _files(path, language, stack)):
            file.measure(limits.TAXONOMY_BYTES)
            format = _format(file)
            has_tabular |= format is ICD_TABULAR
            if format.read and format is not ICD_ORDER:
                _merge(concepts, file, counted(format.read(file)))
            else:
                together[format].append(file)
        if skos := together.get(SKOS):
            found, told = read_skos(skos, language, partial(progress, "Reading statements"))
            warnings += told
            _merge(concepts, skos[0], found)
        for file in together.get(ICD_ORDER, ()):
            if has_tabular:
                warnings.append(_passed_over(file, concepts))
            else:
                _merge(concepts, file, counted(read_order_file(file)))
                warnings.append(NO_NOTES)
        for format, files in together.items():
            if isinstance(format, IndexFormat):
                concepts = concepts or {c.id: replace(c, index_terms=()) for c in current}
                index = format.read_index(files)
                warnings += _add_terms(concepts, index.terms)
                parts += index.parts
        resolve_names(concepts)
        taxonomy, mended = Taxonomy.build(concepts.values())
    return ReleaseFiles(taxonomy, list(dict.fromkeys(warnings + mended)), parts)


def _files(path: Path, language: str, stack: ExitStack) -> list[File]:
    """A file, or the members of an archive or a folder that are a taxonomy."""
    if path.is_dir():
        members = list(files_below(path, language))
    elif is_archive(file := File.at(path, path.name, language)):
        members = unpack(file, stack)
    else:
        return [file]
    read = suffixes(TAXONOMIES)
    members = [m for m in members if m.suffix in read]
    members = [m for m in members if not _is_readme(m, ICD_ORDER.fits)] or [
        m for m in members if not _is_readme(m, is_spaced_list)
    ]
    # Publishers pack other things beside it: the CDC its addenda, EURLEX57K its acts.
    members = (
        [member for member in members if member.path.name == EURLEX_LABELS]
        or [m for m in members if format_of(m, (ICD_TABULAR, ICD_INDEX, ICD_ORDER))]
        or members
    )
    if not members:
        raise UserError(f"{path.name} holds no taxonomy in a format that is read.")
    return members


def _is_readme(member: File, is_taxonomy: Callable[[File], bool]) -> bool:
    """Beside others, a text file is their README, unless its lines show it to be a taxonomy."""
    try:
        return member.suffix == ".txt" and not is_taxonomy(member)
    except InputError:
        return True


def _passed_over(order_file: File, concepts: dict[str, Concept]) -> str:
    """The tabular list has all that its year's order file has, so that is only compared with it."""
    ordered = {(c.id, c.billable) for c in read_order_file(order_file) if c.assignable}
    known = {(c.id, c.billable) for c in concepts.values() if c.billable is not None}
    told = f"The tabular list was read in place of {order_file.name}"
    if not (codes := sorted({code for code, _ in ordered ^ known})):
        return f"{told}, which has the same codes."
    return (
        f"{told}. They may be of different releases, since they differ in which codes exist or "
        f"are billable ({len(codes):,}): {', '.join(codes[:5])}."
    )


def _format(file: File) -> TaxonomyFormat:
    refuse_old_format(file)
    if format := format_of(file, TAXONOMIES):
        return format
    if not file.suffix and MESH.fits(file):  # The NLM's desc2026.gz.
        return MESH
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
    values["translated_alt_labels"] = first.translated_alt_labels
    return with_translated(Concept(**values), second.translations, second.translated_alt_labels)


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
    if len(missing) == len(terms):
        raise UserError("The ICD-10-CM index leads to none of this taxonomy's concepts.")
    return [
        f"The index leads to codes that are not in the taxonomy ({len(missing)}): "
        f"{', '.join(sorted(missing)[:5])}. Search does not find their terms."
    ]
