"""The home folder, which holds several projects."""

import getpass
import os
import re
import threading
import unicodedata
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from lmtc_assist.errors import UserError
from lmtc_assist.project.data import DATABASE
from lmtc_assist.project.importing import OnProgress, no_progress
from lmtc_assist.project.project import Project


def default_home() -> Path:
    return Path(os.environ.get("LMTC_HOME") or Path.home() / "lmtc-assist-projects")


def system_user() -> str | None:
    """The login name, if there is one: a container's user may have none."""
    try:
        return getpass.getuser()
    except (KeyError, OSError, ImportError):
        return None


class Home:
    """Projects by folder name, each opened once. A project's own folder is a home of one."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.is_one_project = (self.folder / DATABASE).is_file()
        self._open: dict[str, Project] = {}
        self._lock = threading.Lock()

    def names(self) -> list[str]:
        if self.is_one_project:
            return [self.folder.name]
        found = (path.parent.name for path in self.folder.glob(f"*/{DATABASE}"))
        return sorted(name for name in found if not name.startswith("."))

    def open(self, name: str) -> Project:
        if name not in self.names():
            raise UserError(f"There is no project {name!r} in {self.folder}.")
        with self._lock:
            if name not in self._open:
                self._open[name] = Project(self.folder / ("" if self.is_one_project else name))
            return self._open[name]

    def create(
        self,
        title: str,
        taxonomy: Sequence[Path],
        language: str,
        progress: OnProgress = no_progress,
    ) -> str:
        """Make a project in a folder named after its title, and return the folder's name."""
        if not title.strip():
            raise UserError("Give the project a name.")
        plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower()
        stem = re.sub(r"[^a-z0-9]+", "-", plain)[:60].strip("-") or "project"
        names = (stem if n == 1 else f"{stem}-{n}" for n in count(1))
        name = next(name for name in names if not (self.folder / name).exists())
        Project.create(self.folder / name, taxonomy, language, title.strip(), progress).close()
        return name
