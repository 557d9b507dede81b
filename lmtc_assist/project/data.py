"""A project's folder, database and taxonomy: what every part of a `Project` works on."""

import threading
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from lmtc_assist.errors import StorageError, UserError
from lmtc_assist.project.own_files import DATABASE
from lmtc_assist.project.privacy import make_private
from lmtc_assist.store import concepts, lexicon_edits
from lmtc_assist.store.database import Store, get_setting, set_setting
from lmtc_assist.store.documents import analyses
from lmtc_assist.systems import CodeSystem, Resolver, system_of
from lmtc_assist.systems.lexicon import Edit, Lexicon
from lmtc_assist.taxonomy import Task, Taxonomy, find_tasks


class Release:
    """One state of the taxonomy, with what is worked out from it."""

    def __init__(self, number: int, taxonomy: Taxonomy) -> None:
        self.number = number
        self.taxonomy = taxonomy
        self._tasks: dict[int, list[Task]] = {}

    @cached_property
    def resolver(self) -> Resolver:
        return Resolver(self.taxonomy)

    @cached_property
    def system(self) -> CodeSystem:
        return system_of(self.taxonomy)

    def tasks(self, level: int) -> list[Task]:
        if level not in self._tasks:
            self._tasks[level] = find_tasks(self.taxonomy, level)
        return self._tasks[level]


class ProjectData:
    def __init__(self, folder: Path) -> None:
        try:
            exists = (folder / DATABASE).is_file()
        except PermissionError:
            raise UserError(f"{folder} is private to its owner: permission was denied.") from None
        if not exists:
            raise UserError(f"{folder} is not a project. Create one with `lmtc-assist init`.")
        self.folder = folder.resolve()
        self.cache = self.folder / "cache"
        self.store = Store(self.folder / DATABASE)
        if not self.store.read_only:
            make_private(self.folder)
        self.language: str = self.setting("language")
        with suppress(StorageError):  # Old terms serve a read-only project, or one on a full disk.
            analyses.refresh(self.store, self.language)
        self._release: Release | None = None
        self._loading = threading.Lock()

    @property
    def release(self) -> Release:
        """The current taxonomy, read again if any process has changed it."""
        with self._loading, self.store.read() as db:
            number = concepts.release(db)
            if self._release is None or self._release.number != number:
                self._release = Release(number, concepts.load_taxonomy(db, self.cache))
            return self._release

    @property
    def edits(self) -> tuple[Edit, ...]:
        """The project's changes to the lexicon."""
        with self.store.read() as db:
            return tuple(map(Edit._make, lexicon_edits.every(db)))

    @property
    def lexicon(self) -> Lexicon | None:
        return self.release.system.lexicon(self.language, self.edits)

    @property
    def task_level(self) -> int:
        return self.setting("task_level", 1)

    def setting(self, key: str, default: Any = None) -> Any:
        with self.store.read() as db:
            return get_setting(db, key, default)

    def set_setting(self, key: str, value: object) -> None:
        with self.store.write() as db:
            set_setting(db, key, value)
