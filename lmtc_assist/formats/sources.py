"""Find the files that hold documents."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from lmtc_assist.errors import InputError
from lmtc_assist.formats import annif
from lmtc_assist.formats.concept_records import EURLEX_LABELS
from lmtc_assist.formats.files import ARCHIVES, COMPRESSED, File, files_below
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
    found = {File.at(path / name, name): path / name for name in files_below(path)}
    pairs = document_files(list(found))
    if not pairs:
        raise InputError(str(path), "the folder holds no documents in a format that is read.")
    for file, subjects in pairs:
        yield Source(found[file], file.name, found[subjects] if subjects else None)


def document_files(files: Sequence[File]) -> list[tuple[File, File | None]]:
    """The files of a folder or an archive that hold documents, each with its subject file."""
    texts = {file.path.with_suffix("") for file in files if file.suffix == ".txt"}
    subjects: dict[PurePosixPath, File] = {}
    paired = set()
    for file in files:
        if file.suffix in annif.SUBJECT_SUFFIXES and file.path.with_suffix("") in texts:
            with suppress(InputError):  # It is then a source of its own, and reported as one.
                if annif.is_subject_list(file):
                    subjects[file.path.with_suffix("")] = file
                    paired.add(file)
    return [
        (file, subjects.get(file.path.with_suffix("")) if file.suffix == ".txt" else None)
        for file in files
        # Old formats are kept, so that they are refused with advice and not passed over.
        if (file.suffix in DOCUMENT_SUFFIXES or file.suffix in OLD_FORMATS)
        and file not in paired
        and file.path.name != EURLEX_LABELS
    ]
