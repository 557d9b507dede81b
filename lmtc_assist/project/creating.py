"""Create a project's folder from taxonomy files, which may have to be downloaded first."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from lmtc_assist.errors import UserError
from lmtc_assist.formats import read_release
from lmtc_assist.formats.taxonomy_reading import ReleaseFiles
from lmtc_assist.project import own_files, privacy
from lmtc_assist.project.downloads import Published, download
from lmtc_assist.project.own_files import DATABASE
from lmtc_assist.project.progress import OnProgress, counting
from lmtc_assist.scratch import ScratchFolder
from lmtc_assist.store import alphabetic_index, concepts
from lmtc_assist.store.database import Store, set_setting
from lmtc_assist.taxonomy import Concept, Taxonomy

FLAT = (
    "The taxonomy is flat: it has no hierarchy to follow, so it makes one task and suggestions "
    "cannot use paths. If its publisher gives a hierarchy, use a file that states it, such as a "
    "table with a 'parent' column."
)
ONE_LEVEL = (
    "The taxonomy has one top concept and one level below it, so it makes one task, as a flat "
    "vocabulary does."
)


def create_folder(
    folder: Path,
    sources: Sequence[Path | Published],
    language: str,
    name: str,
    progress: OnProgress,
) -> None:
    """The database is published by rename, so a failure leaves no half-made project."""
    _check_free(folder)
    if not re.fullmatch(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})*", language):
        raise UserError(f"{language!r} is not a language code such as en, es or pt-BR.")
    taxonomy, warnings, index = _read(sources, language, progress)
    if not taxonomy.offered:
        raise UserError("The taxonomy has no concept that can be assigned.")
    if taxonomy.is_flat:
        warnings.insert(0, ONE_LEVEL if any(c.parents for c in taxonomy) else FLAT)
    _check_free(folder)  # Again, since a download may take minutes.
    privacy.new_folder(folder)
    with ScratchFolder(folder) as scratch:
        (scratch / DATABASE).touch()
        with closing(Store(scratch / DATABASE)) as store, store.write() as db:
            set_setting(db, "name", name)
            set_setting(db, "language", language)
            set_setting(db, "taxonomy_warnings", warnings)
            names = (s.name if isinstance(s, Path) else s.file_name for s in sources)
            concepts.save_release(db, _counted(taxonomy, progress), ", ".join(names))
            if index:
                alphabetic_index.replace(db, alphabetic_index.rows(index))
        store.path.rename(folder / DATABASE)
    (folder / "models").mkdir(exist_ok=True)


def _check_free(folder: Path) -> None:
    if (folder / DATABASE).exists():
        raise UserError(f"{folder} is already a project.")
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file; a project is a folder.")
    own_files.refuse_own(folder)
    if folder.exists() and (held := own_files.contents(folder)):
        raise UserError(
            f"{folder} is not empty: it holds {held[0].name}. A project needs a folder of its own, "
            f"so name a new one, such as {folder / 'project'}."
        )


def _read(sources: Sequence[Path | Published], language: str, progress: OnProgress) -> ReleaseFiles:
    def read(paths: Sequence[Path]) -> ReleaseFiles:
        return read_release(paths, language, lambda stage, n: progress(stage, n, None))

    files = [source for source in sources if isinstance(source, Path)]
    if not (published := [source for source in sources if isinstance(source, Published)]):
        return read(files)
    with ScratchFolder() as scratch:
        fetched = [download(source, scratch, progress) for source in published]
        progress("Reading the taxonomy", 0, None)
        try:
            release = read([*fetched, *files])
        except UserError as error:
            if files and not str(error).startswith(published[0].file_name):
                raise  # The fault is in one of the user's own files.
            raise published[0].error(str(error)) from None
    release.warnings.extend(
        f"The download of {source.title} had no alphabetic index. Get it from {source.page}, and "
        "add it as a new release of the taxonomy."
        for source in published
        if source.has_index and not release.index_parts
    )
    return release


def _counted(taxonomy: Taxonomy, progress: OnProgress) -> Iterator[Concept]:
    yield from counting(taxonomy, "Storing concepts", len(taxonomy), progress)
    progress("Building the search index", 0, None)
