"""A project's model versions: publish, activate, roll back, compare and delete."""

import shutil
import uuid
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from lmtc_assist.errors import UserError
from lmtc_assist.jobs.comparison import Comparison, compare
from lmtc_assist.jobs.folder import publish, read_json
from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.importing import OnProgress, counting, no_progress
from lmtc_assist.store import versions
from lmtc_assist.store.database import get_setting, set_setting
from lmtc_assist.store.versions import Job, Version
from lmtc_assist.suggest.engine import COMBINED
from lmtc_assist.suggest.knowledge import Knowledge
from lmtc_assist.suggest.version import MANIFEST, SCORES, load_version

ENOUGH_HELD_OUT = 20
"""With fewer held-out documents, a version is never activated by itself."""

_PAUSED = "activation_paused"


class Versions:
    def __init__(self, data: ProjectData) -> None:
        self._data = data
        self.folder = data.folder / "models"

    def all(self) -> list[Version]:
        """Newest first."""
        with self._data.store.read() as db:
            return versions.all_versions(db)

    def get(self, name: str) -> Version:
        with self._data.store.read() as db:
            return _existing(db, name)

    def find(self, name: str | None) -> Version | None:
        with self._data.store.read() as db:
            return versions.version(db, name)

    def active(self) -> Version | None:
        with self._data.store.read() as db:
            return _active(db)

    def active_name(self) -> str | None:
        with self._data.store.read() as db:
            return versions.active_name(db)

    def activate(self, name: str) -> None:
        """Use a version from now on. To choose an older one is to roll back."""
        with self._data.store.write() as db:
            chosen, current = _existing(db, name), _active(db)
            older = current is not None and chosen.time < current.time
            versions.activate(db, name, forward=not older)
            if older:
                set_setting(db, _PAUSED, True)

    def roll_back(self) -> str | None:
        """Return to the version before the active one, or to none, and pause the gate."""
        with self._data.store.write() as db:
            if (current := _active(db)) is None:
                raise UserError("No model is active, so there is nothing to roll back.")
            versions.activate(db, current.previous, forward=False)
            set_setting(db, _PAUSED, True)
        return current.previous

    @property
    def paused(self) -> bool:
        """Whether new versions wait to be activated by hand, even if they pass the gate."""
        return self._data.setting(_PAUSED, False)

    def pause(self, paused: bool = True) -> None:
        self._data.set_setting(_PAUSED, paused)

    def compare(self, before: str, after: str, engine: str = COMBINED) -> Comparison | None:
        """On the held-out documents that both were scored on. None if there are none."""
        old, new = self.get(before), self.get(after)
        if engine == COMBINED and new.base == old.name and (gate := new.metrics["gate"]):
            return Comparison(**gate)  # Scored side by side, with the same neighbours.
        return compare(
            *(read_json(self.folder / v.name / SCORES).get(engine, {}) for v in (old, new))
        )

    def delete(self, name: str) -> None:
        with self._data.store.write() as db:
            if _existing(db, name).name == versions.active_name(db):
                raise UserError(f"{name} is active, so it cannot be deleted.")
            if versions.unfinished_jobs(db):
                raise UserError("A job may still need that version. Delete it after the job ends.")
            versions.remove_version(db, name)
        shutil.rmtree(self.folder / name, ignore_errors=True)

    def faults(self, progress: OnProgress = no_progress) -> list[str]:
        """Why each version that cannot be used cannot."""
        found = []
        if names := [version.name for version in self.all()]:
            knowledge = Knowledge(self._data.release.taxonomy, self._data.language)
            for name in counting(names, "Loading models", len(names), progress):
                try:
                    load_version(self.folder / name, knowledge)
                except UserError as error:
                    found.append(str(error))
        return found

    def publish(self, job: Job, made: Path) -> None:
        """Take in a finished job's folder. After a crash halfway, calling it again finishes."""
        with self._data.store.write() as db:
            name = versions.next_name(db)
            if made.exists():
                self.folder.mkdir(exist_ok=True)
                if (stray := self.folder / name).exists():  # The database is an older backup.
                    stray.rename(self.folder / f"{name}-unlisted-{uuid.uuid4().hex[:8]}")
                publish(made, self.folder / name)
            if not (manifest := read_json(self.folder / name / MANIFEST)):
                versions.end_job(db, job.id, "failed", "The job's model folder has gone missing.")
                return
            versions.add_version(db, name, job.id, manifest)
            if objection := _objection(db, job.request["activate"], manifest):
                message = f"{name} is ready, but was not activated: {objection}."
            else:
                message = f"{name} was activated when its job ended."
                versions.activate(db, name)
            versions.end_job(db, job.id, "done", message, name)


def _active(db: Database) -> Version | None:
    return versions.version(db, versions.active_name(db))


def _existing(db: Database, name: str) -> Version:
    if (found := versions.version(db, name)) is None:
        raise UserError(f"The project has no model version {name!r}.")
    return found


def _objection(db: Database, activate: bool | None, manifest: dict[str, Any]) -> str | None:
    """The gate: why a new version must wait for a person, unless one has already decided."""
    if activate is not None:
        return None if activate else "the request was to leave it inactive"
    if get_setting(db, _PAUSED):
        return "automatic activation is paused"
    if manifest["snapshot"]["base"] != versions.active_name(db):
        return "the active version changed while it trained"
    gate = manifest["metrics"]["gate"]
    if (count := gate["documents"] if gate else 0) < ENOUGH_HELD_OUT:
        return f"it takes {ENOUGH_HELD_OUT} held-out documents to judge it, and it had {count}"
    if (comparison := Comparison(**gate)).difference < 0:
        return f"it did worse, by {comparison}"
    return None
