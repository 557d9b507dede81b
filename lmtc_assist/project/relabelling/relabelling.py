"""Add, remove or replace a label over many documents, in runs that can be undone."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from sqlite_utils import Database

from lmtc_assist.errors import UserError
from lmtc_assist.project import settings
from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.progress import OnProgress, no_progress
from lmtc_assist.project.relabelling import previews, undoing
from lmtc_assist.project.relabelling.previews import RelabelPreview
from lmtc_assist.project.review import validation
from lmtc_assist.store import relabelling
from lmtc_assist.store.database import now
from lmtc_assist.store.documents.filters import Filter
from lmtc_assist.store.relabelling import RelabelRun
from lmtc_assist.store.review import log
from lmtc_assist.store.review.decisions import Event
from lmtc_assist.wording import counted

A_TRANSACTION = 100
"""Documents. A curator's decision waits for the transaction in progress."""
_PAUSE_SECONDS = 0.004
"""Long enough for a waiting curator to take the lock."""

_Item = TypeVar("_Item")


class Relabelling:
    def __init__(self, data: ProjectData) -> None:
        self._data = data

    def preview(
        self,
        which: Filter,
        add: str | None = None,
        remove: str | None = None,
        progress: OnProgress = no_progress,
    ) -> RelabelPreview:
        """With both concepts, `add` takes the place of `remove`. Nothing is stored."""
        release = self._data.release
        add, remove = (None if c is None else release.resolver.resolve(c) for c in (add, remove))
        if not (add or remove):
            raise UserError("Name a label to add, one to remove, or both to replace one.")
        if add == remove:
            raise UserError("A label cannot be replaced with itself.")
        if add:
            validation.check_concept(release.taxonomy, add, to_assign=True)
        with self._data.store.read() as db:
            folder = self._data.folder
            return previews.preview(db, folder, release.system, which, add, remove, progress)

    def apply(
        self, preview: RelabelPreview, curator: str, progress: OnProgress = no_progress
    ) -> RelabelRun:
        """Change the previewed documents, less those that have changed since.

        What is stored before an interruption stays, and can be undone. Another run does the rest.
        """
        validation.check_name(curator)
        if preview.folder != self._data.folder:
            raise UserError("This preview was made in another project.")
        if not preview.changes:
            raise UserError("No document would change.")
        run: RelabelRun | None = None
        for ids in _in_turns(list(preview.revisions), "Relabelling", progress):
            release = self._data.release
            if preview.add:
                validation.check_concept(release.taxonomy, preview.add, to_assign=True)
            with self._data.store.write() as db:
                run = _run(db, run.id) if run else _new_run(db, preview, curator)
                if run.undone:
                    return run
                changed = _relabel(db, run, preview, ids, release.number)
                run = replace(
                    run, changed=run.changed + changed, skipped=run.skipped + len(ids) - changed
                )
                run = replace(run, complete=run.changed + run.skipped == preview.changes)
                relabelling.save(db, run)
        assert run
        return run

    def runs(self) -> list[RelabelRun]:
        """Newest first."""
        with self._data.store.read() as db:
            return relabelling.runs(db)[::-1]

    def undo(self, run: int, curator: str, progress: OnProgress = no_progress) -> RelabelRun:
        """Take a run back, and stop it if it is going on. It can be repeated for what is left.

        A document keeps the change if a later decision builds on it.
        """
        validation.check_name(curator)
        with self._data.store.write() as db:
            found = replace(_run(db, run), undone=True)
            relabelling.save(db, found)
        with self._data.store.read() as db:
            events = relabelling.events(db, run)
        for some in _in_turns(events, "Undoing", progress):
            with self._data.store.write() as db:
                restored = sum(undoing.take_back(db, *event, curator) for event in some)
                found = _run(db, run)
                found = replace(found, restored=found.restored + restored)
                relabelling.save(db, found)
        return found

    def action(self, change: RelabelPreview | RelabelRun) -> str:
        """Such as `Replace “pear” with “apple”`."""
        release = self._data.release
        names = [release.system.name(release.taxonomy[c]) for c in (change.remove, change.add) if c]
        verb = "Replace" if len(names) == 2 else "Add" if change.add else "Remove"
        return f"{verb} {' with '.join(names)}"

    def summary(self, run: RelabelRun) -> str:
        told = [f"Run {run.id}: {self.action(run)}."]
        if run.undone:
            told.append(f"Undone on {counted(run.restored, 'document')}.")
            if kept := run.changed - run.restored:
                told.append(f"Not undone: {kept:,}, worked on or deleted since.")
            return " ".join(told)
        told.append(f"Changed {counted(run.changed, 'document')}.")
        if run.skipped:
            told.append(f"Left alone: {run.skipped:,} that changed after the preview.")
        if not run.complete:
            told.append("It is still running, or was cut short.")
        return " ".join(told)


def _in_turns(
    items: Sequence[_Item], stage: str, progress: OnProgress
) -> Iterator[Sequence[_Item]]:
    """A transaction's worth at a time."""
    for start in range(0, len(items), A_TRANSACTION):
        progress(stage, start, len(items))
        yield items[start : start + A_TRANSACTION]
        time.sleep(_PAUSE_SECONDS)
    progress(stage, len(items), len(items))


def _new_run(db: Database, preview: RelabelPreview, curator: str) -> RelabelRun:
    return RelabelRun(len(relabelling.runs(db)) + 1, now(), curator, preview.add, preview.remove)


def _run(db: Database, number: int) -> RelabelRun:
    for run in relabelling.runs(db):
        if run.id == number:
            return run
    raise UserError(f"There is no relabelling run {number}.")


def _relabel(
    db: Database, run: RelabelRun, preview: RelabelPreview, ids: Sequence[str], release: int
) -> int:
    """Returns how many of the documents it changed."""
    payload = {"run": run.id, "add": run.add, "remove": run.remove, "release": release}
    blind_share, changed = settings.read(db).blind_share, 0
    for document in filter(None, (relabelling.labelled(db, name) for name in ids)):
        as_previewed = document.revision == preview.revisions[document.id]
        if as_previewed and not previews.why_skipped(
            db, document, run.add, run.remove, blind_share
        ):
            changed += log.append(db, Event("relabel", document.id, run.curator, payload))
    return changed
