"""The home folder, which holds several projects."""

import gc
import getpass
import os
import re
import threading
import time
import unicodedata
import weakref
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from lmtc_assist.errors import UserError
from lmtc_assist.formats import TAXONOMY_SUFFIXES
from lmtc_assist.project.downloads import Published
from lmtc_assist.project.overview import Overview, settled_state
from lmtc_assist.project.own_files import DATABASE
from lmtc_assist.project.progress import OnProgress, no_progress
from lmtc_assist.project.project import Project

MOST_KEPT = 8
IDLE_SECONDS = 15 * 60

_SCHEDULE_SECONDS = 60


def default_home() -> Path:
    return Path(os.environ.get("LMTC_HOME") or Path.home() / "lmtc-assist-projects")


def system_user() -> str | None:
    """The login name, if there is one: a container's user may have none."""
    try:
        return getpass.getuser()
    except (KeyError, OSError, ImportError):
        return None


class Home:
    """Projects by folder name. A project's own folder is a home of one.

    It keeps the most recently used open. Any other closes as soon as nothing refers to it, so a
    request, a tab or a thread never has a project closed under it.
    """

    taxonomy_suffixes = TAXONOMY_SUFFIXES
    """Of the files that `create` reads."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self._was_one_project = False
        self._open = weakref.WeakValueDictionary[str, Project]()
        self._kept: dict[str, tuple[Project, float]] = {}
        """With the time of their last use, oldest first."""
        self._overviews: dict[str, tuple[object, Overview]] = {}
        self._scheduled: dict[str, tuple[Overview, float]] = {}
        self._being_made: set[str] = set()
        self._freed = threading.Event()
        self._lock = threading.RLock()

    @property
    def is_one_project(self) -> bool:
        """It stays so while the folder is being replaced."""
        self._was_one_project = self._was_one_project or (self.folder / DATABASE).is_file()
        return self._was_one_project

    def names(self) -> list[str]:
        if self.is_one_project:
            return [self.folder.name]
        found = (path.parent.name for path in self.folder.glob(f"*/{DATABASE}"))
        return sorted(name for name in found if not name.startswith("."))

    def open(self, name: str) -> Project:
        """The project that is in the folder now. Ask again for each piece of work."""
        with self._lock:
            project = self.peek(name)
            if self._kept.pop(name, None) is None:
                weakref.finalize(project, self._freed.set)
            self._kept[name] = project, time.monotonic()
            for oldest in list(self._kept)[:-MOST_KEPT]:
                del self._kept[oldest]
            return project

    def peek(self, name: str) -> Project:
        """As `open`, for a short look that does not count as use."""
        with self._lock:
            project = self._open.get(name)
            if project is None or self._drop_if_replaced(name):
                project = self._open[name] = Project(self._folder_of(name))
                weakref.finalize(project, project.data.store.close)
            return project

    def overview(self, name: str) -> Overview:
        """What a list of projects shows. A project is read again only once it has changed."""
        state = settled_state(self._folder_of(name) / DATABASE)
        known = self._overviews.get(name)
        if state is None or known is None or known[0] != state:
            found = Overview.of(self.peek(name))
            known = self._overviews[name] = state, found
        return known[1]

    def with_work(self) -> Iterator[str]:
        """The projects that are open, have a job, or have a schedule that may have come due."""
        for name in self.names():
            try:
                wanted = name in self._open or self._has_work(name)
            except Exception:  # Whoever opens it meets the same error, and can report it.
                wanted = True
            if wanted:
                yield name

    def close_idle(self, seconds: float = IDLE_SECONDS) -> None:
        """Let go of the projects unused for so long, and free the memory of those that closed."""
        with self._lock:
            for name in list(self._open):
                self._drop_if_replaced(name)
            since = time.monotonic() - seconds
            self._kept = {name: kept for name, kept in self._kept.items() if kept[1] > since}
        if self._freed.is_set():
            self._freed.clear()
            # A project's indexes refer to each other, and the app hides them from collections.
            frozen = gc.get_freeze_count()
            gc.unfreeze()
            gc.collect()
            if frozen:
                gc.freeze()

    def create(
        self,
        title: str,
        taxonomy: Sequence[Path | Published],
        language: str,
        progress: OnProgress = no_progress,
    ) -> str:
        """Make a project in a folder named after its title, and return the folder's name."""
        if not title.strip():
            raise UserError("Give the project a name.")
        plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower()
        stem = re.sub(r"[^a-z0-9]+", "-", plain)[:60].strip("-") or "project"
        names = (stem if n == 1 else f"{stem}-{n}" for n in count(1))
        with self._lock:
            free = (name for name in names if name not in self._being_made)
            name = next(name for name in free if not (self.folder / name).exists())
            self._being_made.add(name)
        try:
            Project.create(self.folder / name, taxonomy, language, title.strip(), progress).close()
        finally:
            self._being_made.discard(name)
        return name

    def _folder_of(self, name: str) -> Path:
        if self.is_one_project:
            if name == self.folder.name:
                return self.folder
        elif name and name == Path(name).name and not name.startswith("."):
            with suppress(OSError):
                if (self.folder / name / DATABASE).is_file():
                    return self.folder / name
        raise UserError(f"There is no project {name!r} in {self.folder}.")

    def _drop_if_replaced(self, name: str) -> bool:
        if (project := self._open.get(name)) is None:
            return True
        store, place = project.data.store, self.folder / ("" if self.is_one_project else name)
        with suppress(OSError):
            # The name may be a link, which now leads to another folder.
            if not store.outdated and place.resolve() == project.folder:
                return False
        del self._open[name]
        self._kept.pop(name, None)
        store.abandon()
        return True

    def _has_work(self, name: str) -> bool:
        overview, now = self.overview(name), time.monotonic()
        if overview.has_jobs or not overview.scheduled:
            return overview.has_jobs
        seen, then = self._scheduled.get(name, (None, now))
        if seen is overview and now - then < _SCHEDULE_SECONDS:
            return False
        self._scheduled[name] = overview, now
        return True
