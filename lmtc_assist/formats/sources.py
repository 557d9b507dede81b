"""Find the files that hold documents."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from lmtc_assist.errors import InputError
from lmtc_assist.formats import annif
from lmtc_assist.formats.archives import ARCHIVES, files_below
from lmtc_assist.formats.concept_records import EURLEX_LABELS
from lmtc_assist.formats.files import COMPRESSED, File
from lmtc_assist.formats.json_records import JSON_SUFFIXES
from lmtc_assist.formats.office import OLD_FORMATS
from lmtc_assist.formats.prose import PROSE_SUFFIXES
from lmtc_assist.formats.tables import TABLE_SUFFIXES

DOCUMENT_SUFFIXES = (*PROSE_SUFFIXES, *TABLE_SUFFIXES, *JSON_SUFFIXES, *ARCHIVES, *COMPRESSED)


@dataclass(frozen=True, slots=True)
class Source:
    """A file or an archive, imported whole or not at all."""

    path: Path
    name: str
    """Relative to the folder that was given. It tells the format, and gives a text its id."""
    subjects: Path | None = None
    """The file beside a text that lists its labels, as in Annif's folder corpus."""


def find_sources(path: Path) -> Iterator[Source]:
    """The source that a file is, or those below a folder, sorted by name."""
    if not path.is_dir():
        yield Source(path, path.name)
        return
    found = files_below(path)
    pairs = document_files(list(found))
    if not pairs:
        raise InputError(str(path), "the folder holds no documents in a format that is read.")
    for file, subjects in pairs:
        yield Source(found[file], file.name, found[subjects] if subjects else None)


def with_subjects(sources: Sequence[Source]) -> list[Source]:
    """Pair texts with subject files that were given one by one, as `corpus/*` gives them."""
    given = {source.path for source in sources}
    paired = []
    for source in sources:
        if source.path.suffix == ".txt" and not source.subjects:
            beside = (source.path.with_suffix(suffix) for suffix in annif.SUBJECT_SUFFIXES)
            lists = (p for p in beside if p in given and p.is_file())
            found = next((p for p in lists if _lists_subjects(File.at(p, p.name))), None)
            source = replace(source, subjects=found)
        paired.append(source)
    used = {source.subjects for source in paired}
    return [source for source in paired if source.path not in used]


def document_files(files: Sequence[File]) -> list[tuple[File, File | None]]:
    """The files of a folder or an archive that hold documents, each with its subject file."""
    texts = {file.path.with_suffix("") for file in files if file.suffix == ".txt"}
    subjects: dict[PurePosixPath, File] = {}
    paired = set()
    for file in files:
        stem = file.path.with_suffix("")
        if file.suffix in annif.SUBJECT_SUFFIXES and stem in texts and _lists_subjects(file):
            subjects[stem] = file
            paired.add(file)
    return [
        (file, subjects.get(file.path.with_suffix("")) if file.suffix == ".txt" else None)
        for file in files
        # Old formats are kept, so that they are refused with advice and not passed over.
        if (file.suffix in DOCUMENT_SUFFIXES or file.suffix in OLD_FORMATS)
        and file not in paired
        and file.path.name != EURLEX_LABELS
    ]


def _lists_subjects(file: File) -> bool:
    try:
        return annif.is_subject_list(file)
    except InputError:  # It is then a source of its own, and reported as one.
        return False
