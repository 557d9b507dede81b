"""Find the files that hold documents."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from lmtc_assist.errors import InputError
from lmtc_assist.formats import annif, registry
from lmtc_assist.formats.io.archives import ARCHIVES, files_below
from lmtc_assist.formats.io.files import COMPRESSED, File, plain_path
from lmtc_assist.formats.io.office import OLD_FORMATS

EURLEX_LABELS = "eurovoc_en.json"
"""The taxonomy that lies among EURLEX57K's documents."""
_XML = (".xml", ".rdf")


@dataclass(frozen=True, slots=True)
class Source:
    """A file or an archive, imported whole or not at all."""

    path: Path
    name: str
    """Relative to the folder that was given. It tells the format, and gives a text its id."""
    subjects: Path | None = None
    """The file beside a text that lists its labels, as in Annif's folder corpus."""
    shares_name: bool = False
    """Whether a file given with it differs only in its extension, which its id then keeps."""
    passed_over: tuple[str, ...] = ()
    """A folder's files in other formats. Its first source carries them, for the report."""
    language: str = "en"
    """The project's."""

    def file(self) -> File:
        return File.at(self.path, self.name, self.language)


def find_sources(path: Path, language: str = "en") -> Iterator[Source]:
    """The source that a file is, or those below a folder, sorted by name."""
    if not path.is_dir():
        yield Source(path, path.name, language=language)
        return
    found = files_below(path, language)
    pairs = document_files(list(found))
    if not pairs:
        raise InputError(str(path), "the folder holds no documents in a format that is read.")
    others = passed_over(found)
    for number, (file, subjects) in enumerate(pairs):
        beside = found[subjects] if subjects else None
        unread = () if number else others
        yield Source(found[file], file.name, beside, passed_over=unread, language=language)


def passed_over(files: Iterable[File]) -> tuple[str, ...]:
    """The names of those in a format that is not read."""
    read = {*_suffixes(), *annif.SUBJECT_SUFFIXES}
    return tuple(file.name for file in files if not _is_read(file, read))


def with_subjects(sources: Sequence[Source]) -> list[Source]:
    """Pair texts with subject files that were given one by one, as `corpus/*` gives them.

    Texts that would share an id are told apart.
    """
    given = {source.path for source in sources}
    paired = []
    for source in sources:
        if source.path.suffix == ".txt" and not source.subjects:
            beside = (source.path.with_suffix(suffix) for suffix in annif.SUBJECT_SUFFIXES)
            lists = (p for p in beside if p in given and p.is_file())
            language = source.language
            found = next((p for p in lists if _lists_subjects(File.at(p, p.name, language))), None)
            source = replace(source, subjects=found)
        paired.append(source)
    used = {source.subjects for source in paired}
    paired = _named_apart(paired)
    shared = shared_names(plain_path(source.name) for source in paired)
    return [
        replace(source, shares_name=plain_path(source.name) in shared)
        for source in paired
        if source.path not in used
    ]


def _named_apart(sources: list[Source]) -> list[Source]:
    """Name texts such as 2023/minutes.pdf and 2024/minutes.pdf from the folder that holds both."""
    places, prose = defaultdict(set), _text_suffixes()
    for source in sources:
        if plain_path(source.name).suffix.lower() in prose:
            places[source.name].add(os.path.normpath(source.path.absolute()))
    tops = {name: os.path.commonpath(paths) for name, paths in places.items() if len(paths) > 1}
    return [
        replace(s, name=Path(os.path.relpath(s.path, tops[s.name])).as_posix())
        if s.name in tops
        else s
        for s in sources
    ]


def shared_names(paths: Iterable[PurePosixPath]) -> set[PurePosixPath]:
    """The files of one document each that would have another's id, but for their extension."""
    prose = _text_suffixes()
    texts = {path for path in paths if path.suffix.lower() in prose}
    stems = Counter(path.with_suffix("") for path in texts)
    return {path for path in texts if stems[path.with_suffix("")] > 1}


def document_files(files: Sequence[File]) -> list[tuple[File, File | None]]:
    """The files of a folder or an archive that hold documents, each with its subject file."""
    texts = {file.path.with_suffix("") for file in files if file.suffix == ".txt"}
    subjects: dict[PurePosixPath, File] = {}
    paired, read = set(), _suffixes()
    for file in files:
        stem = file.path.with_suffix("")
        if file.suffix in annif.SUBJECT_SUFFIXES and stem in texts and _lists_subjects(file):
            subjects[stem] = file
            paired.add(file)
    return [
        (file, subjects.get(file.path.with_suffix("")) if file.suffix == ".txt" else None)
        for file in files
        if _is_read(file, read) and file not in paired and file.path.name != EURLEX_LABELS
    ]


def _is_read(file: File, suffixes: set[str]) -> bool:
    """XML of other kinds lies beside records, such as the manifest of an archive."""
    if file.suffix not in _XML:
        return file.suffix in suffixes
    try:
        return registry.format_of(file, registry.DOCUMENTS) is not None
    except InputError:  # Reading it reports the cause.
        return True


def _suffixes() -> set[str]:
    """Old formats are among them, so that they are refused with advice and not passed over."""
    return {*registry.suffixes(registry.DOCUMENTS), *ARCHIVES, *COMPRESSED, *OLD_FORMATS}


def _text_suffixes() -> set[str]:
    return registry.suffixes(registry.DOCUMENTS, registry.TextFormat)


def _lists_subjects(file: File) -> bool:
    try:
        return annif.is_subject_list(file)
    except InputError:  # It is then a source of its own, and reported as one.
        return False
