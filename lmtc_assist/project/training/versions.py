"""A project's model versions: publish, verify, activate, roll back, compare and delete."""

import shutil
import uuid
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sqlite_utils import Database

from lmtc_assist.documents import HELD_OUT_FOLD, Document, fold
from lmtc_assist.errors import StorageError, UserError
from lmtc_assist.jobs import checksums, trained_texts
from lmtc_assist.jobs.comparison import Comparison, compare
from lmtc_assist.jobs.folder import publish, read_json
from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.progress import OnProgress, counting, no_progress
from lmtc_assist.project.training import activation
from lmtc_assist.store import versions
from lmtc_assist.store.database import get_setting, set_setting
from lmtc_assist.store.documents.documents import with_fingerprint
from lmtc_assist.store.versions import Job, Version
from lmtc_assist.suggest.engine import COMBINED, Suggester
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.version import MANIFEST, SCORES, load_version

REMEDY = "Put its folder back from a backup, roll back, or train again."

_PAUSED = "activation_paused"


class AdaptedLists(NamedTuple):
    """The combined engine's first suggestions for one document, as concept ids."""

    document: Document
    labels: list[str]
    before: list[str]
    after: list[str]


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

    @staticmethod
    def gate(version: Version) -> Comparison | None:
        """How a version did against the one that it was scored with, if they shared documents."""
        return Comparison(**gate) if (gate := version.metrics["gate"]) else None

    def adapted_lists(self, version: Version) -> list[AdaptedLists]:
        """For a few held-out documents of an adaptation's task, less any deleted since."""
        with self._data.store.read() as db:
            return [
                AdaptedLists(document, own["labels"], own["before"], own["after"])
                for own in version.metrics["adaptation"].get("lists", ())
                if (document := with_fingerprint(db, own["text"]))
            ]

    def notes(self, name: str) -> list[str]:
        """What a version goes without on this machine, which takes loading it to know."""
        return [*self.load(name).notes]

    def active(self) -> Version | None:
        with self._data.store.read() as db:
            return _active(db)

    def active_name(self) -> str | None:
        with self._data.store.read() as db:
            return versions.active_name(db)

    def activate(self, name: str) -> None:
        """Use a version from now on. To choose an older one is to roll back."""
        if fault := self.fault(name):
            raise UserError(f"{fault} It was not activated.")
        with self._data.store.write() as db:
            chosen, current = _existing(db, name), _active(db)
            older = current is not None and chosen.time < current.time
            versions.activate(db, name, forward=not older)
            if older:
                set_setting(db, _PAUSED, True)

    def roll_back(self) -> str | None:
        """Return to the version before the active one, or to none, and pause the gate."""
        if (current := self.active()) is None:
            raise UserError("No model is active, so there is nothing to roll back.")
        if fault := self.fault(current.previous):
            raise UserError(f"{fault} Delete {current.previous} to roll back past it.")
        with self._data.store.write() as db:
            if _active(db) != current:
                raise UserError("The versions have just changed, so nothing was rolled back.")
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
        return self._compare(self.get(before).name, self.get(after), engine)

    def delete(self, name: str) -> None:
        with self._data.store.write() as db:
            if _existing(db, name).name == versions.active_name(db):
                raise UserError(f"{name} is active, so it cannot be deleted.")
            if versions.unfinished_jobs(db):
                raise UserError("A job may still need that version. Delete it after the job ends.")
            versions.remove_version(db, name)
        shutil.rmtree(self.folder / name, ignore_errors=True)

    def load(self, name: str | None, index: CorpusIndex | None = None) -> Suggester:
        """The suggester of a version, or of none. Raises UserError unless it is as it was saved."""
        if index is None:
            index = CorpusIndex(self._data.release.taxonomy, self._data.language)
        if name is None:
            return load_version(None, index)
        if damage := self.damage(name):
            raise UserError(damage)
        with self._data.store.read() as db:
            upgraded = get_setting(db, "upgraded_at", 0)
        suggester = load_version(self.folder / name, index, upgraded=upgraded)
        if self.get(name).checksums is None:
            suggester.load_engines()
            # A read-only project, or one on a full disk, must suggest all the same.
            with suppress(StorageError, OSError):
                found = checksums.compute(self.folder / name)
                with self._data.store.write() as db:
                    versions.set_checksums(db, name, found)
        return suggester

    def damage(self, name: str | None) -> str | None:
        """How a version's files differ from those that were saved. Nothing is loaded."""
        if name is None:
            return None
        version = self.get(name)
        return checksums.damage(self.folder / name, version.manifest, version.checksums)

    def fault(self, name: str | None) -> str | None:
        """The same, but a version with no checksums yet must also load."""
        if name is None or self.get(name).checksums is not None:
            return self.damage(name)
        try:
            self.load(name)
        except UserError as error:
            return str(error)
        return None

    def faults(self, progress: OnProgress = no_progress) -> list[str]:
        """Why each version that cannot be used cannot, and what the active one lacks here."""
        found = []
        if names := [version.name for version in self.all()]:
            index = CorpusIndex(self._data.release.taxonomy, self._data.language)
            for name in counting(names, "Loading models", len(names), progress):
                try:
                    (suggester := self.load(name, index)).load_engines()
                except UserError as error:
                    found.append(str(error))
                else:
                    found += [f"{name}: {n}" for n in suggester.notes if name == self.active_name()]
        return found

    def trained_on(self, name: str | None) -> set[str]:
        """The fingerprints of the texts that any part of a version may have learned."""
        if name is None:
            return set()
        if (listed := trained_texts.read(self.folder / name)) is not None:
            return listed
        revision = self.get(name).manifest["snapshot"]["revision"]
        with self._data.store.read() as db:
            return {t for t in versions.texts_taught_by(db, revision) if fold(t) != HELD_OUT_FOLD}

    def publish(self, job: Job, made: Path) -> None:
        """Take in a finished job's folder. After a crash halfway, calling it again finishes."""
        checksums.compute(made)  # Nothing is read twice, so no curator waits for it below.
        with self._data.store.write() as db:
            name = versions.next_name(db)
            folder = self.folder / name
            source = made if made.exists() else folder
            manifest = read_json(source / MANIFEST)
            if checksums.damage(source, manifest, manifest.get("files")):
                shutil.rmtree(made, ignore_errors=True)  # Never `folder`, which may be a user's.
                versions.end_job(db, job.id, "failed", "The job's model is missing or damaged.")
                return
            found = checksums.compute(source)
            if source == made:
                self.folder.mkdir(exist_ok=True)
                if folder.exists():  # The database is an older backup.
                    folder.rename(self.folder / f"{name}-unlisted-{uuid.uuid4().hex[:8]}")
                publish(made, folder)
            versions.add_version(db, name, job.id, manifest)
            versions.set_checksums(db, name, found)
            new = _existing(db, name)
            if objection := self._objection(db, job, new):
                message = f"{name} is ready, but was not activated: {objection}."
            else:
                message = f"{name} was activated when its job ended."
                versions.activate(db, name)
            if included := new.builds_on[:-1]:
                message += f" It includes what was adapted in {', '.join(map(str, included))}."
            versions.end_job(db, job.id, "done", message, name)

    def _objection(self, db: Database, job: Job, new: Version) -> str | None:
        active = versions.active_name(db)
        overtaken = active not in new.builds_on
        comparison = self._compare(new.against if new.base == active else active, new, COMBINED)
        paused = get_setting(db, _PAUSED, False)
        validated = new.metrics.get("cross_validated", 0)
        activate = job.request["activate"]
        return activation.objection(activate, comparison, paused, overtaken, validated)

    def _compare(self, before: str | None, new: Version, engine: str) -> Comparison | None:
        if engine == COMBINED and new.against == before and (gate := new.metrics["gate"]):
            return Comparison(**gate)  # Scored side by side, with the same neighbours.
        if before is None:
            return None
        return compare(
            *(read_json(self.folder / name / SCORES).get(engine, {}) for name in (before, new.name))
        )


def _active(db: Database) -> Version | None:
    return versions.version(db, versions.active_name(db))


def _existing(db: Database, name: str) -> Version:
    if (found := versions.version(db, name)) is None:
        raise UserError(f"The project has no model version {name!r}.")
    return found
