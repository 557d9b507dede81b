"""Create a project's folder from taxonomy files."""

import re
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from lmtc_assist.errors import UserError
from lmtc_assist.formats import read_release
from lmtc_assist.project import own_files, privacy
from lmtc_assist.project.own_files import DATABASE
from lmtc_assist.project.progress import OnProgress, counting
from lmtc_assist.scratch import ScratchFolder
from lmtc_assist.store import alphabetic_index, concepts
from lmtc_assist.store.database import Store, set_setting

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
    folder: Path, files: Sequence[Path], language: str, name: str, progress: OnProgress
) -> None:
    """The database is published by rename, so a failure leaves no half-made project."""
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
    if not re.fullmatch(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})*", language):
        raise UserError(f"{language!r} is not a language code such as en, es or pt-BR.")
    taxonomy, warnings, index = read_release(
        files, language, lambda stage, n: progress(stage, n, None)
    )
    if not taxonomy.offered:
        raise UserError("The taxonomy has no concept that can be assigned.")
    if taxonomy.is_flat:
        warnings.insert(0, ONE_LEVEL if any(c.parents for c in taxonomy) else FLAT)
    privacy.new_folder(folder)
    with ScratchFolder(folder) as scratch:
        (scratch / DATABASE).touch()
        with closing(Store(scratch / DATABASE)) as store, store.write() as db:
            set_setting(db, "name", name)
            set_setting(db, "language", language)
            set_setting(db, "taxonomy_warnings", warnings)
            indexed = counting(taxonomy, "Indexing the taxonomy", len(taxonomy), progress)
            concepts.save_release(db, indexed, ", ".join(file.name for file in files))
            if index:
                alphabetic_index.replace(db, alphabetic_index.rows(index))
        store.path.rename(folder / DATABASE)
    (folder / "models").mkdir(exist_ok=True)
