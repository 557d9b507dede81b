"""Which files in a project's folder are the project's. A user's may lie among them."""

import re
import uuid
from pathlib import Path

from lmtc_assist import scratch
from lmtc_assist.errors import UserError

DATABASE = "project.db"
FOLDERS = ("models", "jobs", "imports", "cache")

_OWN = re.compile(
    rf"project(-after-m\d+_\w+)?\.db(\.partial)?(-wal|-shm|-journal)?|(project|audit)\.lock"
    rf"|{'|'.join(FOLDERS)}|{re.escape(scratch.PREFIX)}\w+",
    re.IGNORECASE,  # As the file systems of Windows and macOS do.
)
_STAGING = re.compile(r"[0-9a-f]{32}")
_THE_SYSTEMS = (".DS_Store", "Thumbs.db", "desktop.ini", "lost+found")


def is_own(name: str) -> bool:
    """Whether an entry of a project's folder has a name that the project uses."""
    return bool(_OWN.fullmatch(name))


def contents(folder: Path) -> list[Path]:
    """What a folder holds, less what the system or an unfinished command put there."""
    found = (path for path in folder.iterdir() if path.name not in _THE_SYSTEMS)
    return sorted(path for path in found if not path.name.startswith(scratch.PREFIX))


def foreign(folder: Path) -> list[Path]:
    """The user's entries in a project's folder."""
    return [path for path in contents(folder) if not is_own(path.name)]


def refuse_own(path: Path) -> None:
    """Refuse to write among any project's own files, by whatever link they are reached."""
    given = path.absolute()
    for entry in (given, *given.parents):
        # Each step in turn, since a project's own folder may be a link that leads out of it.
        real = entry.resolve()
        steps = (entry.parent.resolve() / entry.name, real, *real.parents)
        for step in steps:
            if is_own(step.name) and (step.parent / DATABASE).is_file():
                raise UserError(
                    f"{path} is among the own files of the project in {step.parent}. "
                    "Choose another place."
                )


def staged(imports: Path, *suffixes: str) -> list[Path]:
    """The staging files of imports that end in one of the suffixes."""
    found = (path for suffix in suffixes for path in imports.glob(f"*{suffix}"))
    return [path for path in found if _STAGING.fullmatch(path.stem)]


def snapshotted_jobs(jobs: Path) -> list[Path]:
    """The folders of jobs that have a snapshot."""
    return [path.parent for path in jobs.glob("*/snapshot") if _is_job(path.parent)]


def clear_way_for_job(folder: Path) -> None:
    """A job removes parts of its folder, so a user's folder of that name is moved aside."""
    if folder.exists() and not _is_job(folder):
        folder.rename(folder.with_name(f"{folder.name}-unlisted-{uuid.uuid4().hex[:8]}"))


def _is_job(folder: Path) -> bool:
    return folder.name.isdecimal() and (folder / "order.json").is_file()
