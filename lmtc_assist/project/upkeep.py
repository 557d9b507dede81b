"""Back a project up while it is in use, restore it, and check it."""

import shutil
import sqlite3
import zlib
from collections import defaultdict
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from pathlib import Path, PurePosixPath
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from lmtc_assist.errors import InputError, UserError, needing_room
from lmtc_assist.jobs.folder import flush, publish
from lmtc_assist.project import own_files, privacy
from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.documents.export_targets import check_place
from lmtc_assist.project.documents.file_names import format_for
from lmtc_assist.project.own_files import DATABASE
from lmtc_assist.project.progress import OnProgress, counting, no_progress
from lmtc_assist.project.project import Project
from lmtc_assist.scratch import ScratchFolder, named_when_whole
from lmtc_assist.store import upkeep, versions
from lmtc_assist.store.database import explaining, unnamed_copy

_MODELS = "models"
_EXAMPLES = 3


def backup(project: Project, file: str | Path, progress: OnProgress = no_progress) -> None:
    """Write the database and the model versions to a new zip file, as they were at one moment.

    Curators can go on. An import that is under way is waited for.
    """
    file = Path(file)
    check_place(file)
    format_for(file, "backup", ["backup"])
    if file.exists() or file.is_symlink():
        raise UserError(f"{file} exists, and a backup never replaces a file.")
    with needing_room(file), ScratchFolder(file.parent) as scratch, ExitStack() as copying:
        progress("Copying the database", 0, None)
        with (
            _no_import(project),
            project.data.store.read() as db,
            explaining(f"{file} could not be written", file.parent),
        ):
            names = [version.name for version in versions.all_versions(db)]
            database = copying.enter_context(unnamed_copy(db, scratch))
        members = {
            path.relative_to(project.folder).as_posix(): path
            for name in names
            for path in sorted((project.folder / _MODELS / name).rglob("*"))
        }
        with named_when_whole(archive := scratch / "backup.zip") as stream:
            try:
                _pack(database, members, stream, progress)
            finally:
                # A version's files go after its row, so one that is still listed was packed whole.
                if gone := [name for name in names if not project.training.versions.find(name)]:
                    raise UserError(f"{gone[0]} was deleted during the backup. Back up again.")
        publish(archive, file)
    if faults := " ".join(filter(None, map(project.training.versions.fault, names))):
        raise UserError(f"{file} holds every document and decision, but not every model. {faults}")


def _no_import(project: Project) -> AbstractContextManager[None]:
    if not project.data.store.read_only:
        return project.imports.idle()
    if own_files.staged(project.folder / "imports", ".ready"):
        raise UserError(
            "An import is only half in, and the project is read-only. "
            "Open it once as someone who can write to it, then back it up."
        )
    return nullcontext()


def restore(file: str | Path, folder: str | Path, progress: OnProgress = no_progress) -> Project:
    """Unpack a backup as a new project. The folder appears only when it is whole and opens."""
    file, folder = Path(file), Path(folder)
    own_files.refuse_own(folder)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} is not empty. Restore into a new folder.")
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with needing_room(folder), ScratchFolder(folder.parent) as scratch:
        unpacked = scratch / folder.name
        try:
            _unpack(file, unpacked, progress)
        except (BadZipFile, EOFError, zlib.error, RuntimeError) as error:
            raise InputError(str(file), "this is not a backup, or it is damaged") from error
        if folder.exists():
            privacy.copy_permissions(folder, unpacked)
        try:
            with closing(ProjectData(unpacked).store) as store, store.write() as db:
                for job in versions.unfinished_jobs(db):
                    versions.end_job(db, job.id, "cancelled", "It had not ended at the backup.")
        except UserError as error:
            raise UserError(str(error).replace(str(unpacked), str(file))) from error
        flush(unpacked)
        if folder.exists():
            folder.rmdir()
        publish(unpacked, folder)
    return Project(folder)


def check(project: Project, progress: OnProgress = no_progress) -> list[str]:
    """What is wrong with a project, which is left as it is. Nothing, if the list is empty."""
    data = project.data
    unsound: dict[str, list[str]] = defaultdict(list)
    try:
        with data.store.read() as db:
            if damage := upkeep.damage(db):
                return [f"The database is damaged: {line}." for line in damage]
            verdicts = upkeep.unsound_documents(db)
            for document, fault in counting(verdicts, "Checking", project.count(), progress):
                if fault:
                    unsound[fault].append(document)
    except (sqlite3.DatabaseError, ValueError) as error:
        return [f"The database is damaged: {type(error).__name__}."]
    faults = [
        f"{len(ids):,} documents {fault}, such as {', '.join(ids[:_EXAMPLES])}."
        for fault, ids in unsound.items()
    ]
    faults += project.training.versions.faults(progress)
    return faults


def _pack(
    database: BinaryIO, members: dict[str, Path], stream: BinaryIO, progress: OnProgress
) -> None:
    with ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as packed:
        progress("Packing the database", 0, None)
        with packed.open(DATABASE, "w", force_zip64=True) as member:
            shutil.copyfileobj(database, member)
        for name in counting(members, "Packing", len(members), progress):
            packed.write(members[name], name)


def _unpack(file: Path, folder: Path, progress: OnProgress) -> None:
    with ZipFile(file) as packed:
        members = packed.infolist()
        paths = [PurePosixPath(member.filename).parts for member in members]
        ours = all(p == (DATABASE,) or (p[:1] == (_MODELS,) and ".." not in p) for p in paths)
        if (DATABASE,) not in paths or not ours:
            raise InputError(str(file), "this is not a backup made by `lmtc-assist backup`")
        size = sum(member.file_size for member in members)
        if size > shutil.disk_usage(folder.parent).free:
            raise InputError(str(file), f"it unpacks to {size / 1e6:,.1f} MB, more than is free")
        privacy.new_folder(folder)
        (folder / _MODELS).mkdir()
        for member in counting(members, "Unpacking", len(members), progress):
            packed.extract(member, folder)
