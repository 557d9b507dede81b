"""Reopen the documents of a retired concept, and finish them again when it returns."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from sqlite_utils import Database

from lmtc_assist.store import usage
from lmtc_assist.store.review import log
from lmtc_assist.store.review.decisions import IMPORTER, Event, derive, standing


def reopen(db: Database, retiring: Collection[str], retired: Collection[str], release: int) -> int:
    """Reopen the finished documents that lose a concept. `retired` were so before."""
    lost = defaultdict(list)
    for document, done, concept in usage.labelled_with(db, retiring):
        if done:
            lost[document].append(concept)
    finished_with = defaultdict(list)
    for document, _, concept in usage.labelled_with(db, retired if lost else ()):
        finished_with[document].append(concept)
    for document, concepts in lost.items():
        payload = {"reason": "retired", "concepts": concepts, "release": release}
        if document in finished_with:
            payload["already_retired"] = finished_with[document]
        log.append(db, Event("reopen", document, IMPORTER, payload))
    return len(lost)


def restorations(
    db: Database, retired: Collection[str], returning: Collection[str]
) -> tuple[list[Event], int]:
    """The events that finish reopened documents again, if only `retired` are retired.

    Also how many documents of the `returning` concepts stay open for the work done on them since.
    """
    undoings, worked_on = [], 0
    for reopening, accepted in usage.reopened_by_releases(db):
        lost = reopening.payload["concepts"]
        needed = {*lost, *accepted}.difference(reopening.payload.get("already_retired", ()))
        if any(concept in retired for concept in needed):
            continue
        history = log.history(db, reopening.document)
        # Undoing, unlike a new `done`, leaves the document with those who finished it.
        undo = Event("undo", reopening.document, IMPORTER, {"target": reopening.id})
        if reopening not in (events := standing(history)):
            continue
        if _is_untouched(events[events.index(reopening) :]) and _restores(history, undo):
            undoings.append(undo)
        else:
            worked_on += any(concept in returning for concept in lost)
    return undoings, worked_on


def _is_untouched(since: Sequence[Event]) -> bool:
    return all(event.curator == IMPORTER or event.kind == "skip" for event in since)


def _restores(history: Sequence[Event], undo: Event) -> bool:
    """An import since may have replaced the text, or changed the labels."""
    after = derive([*history, undo])
    return after.done and after.accepted == derive(history).accepted
