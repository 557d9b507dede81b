"""Log one document's machine-assigned labels, and take them back.

A run's event has the `concepts` that it assigned. Under `also` it has those that it would have
assigned alone, but that another run's labels repeated or ruled out. They are assigned if that
run is undone.
"""

from collections.abc import Mapping
from dataclasses import replace
from itertools import dropwhile

from sqlite_utils import Database

from lmtc_assist.documents import Document
from lmtc_assist.project.preindexing.screening import passing
from lmtc_assist.store import never_suggested
from lmtc_assist.store.documents import documents
from lmtc_assist.store.review import log, machine
from lmtc_assist.store.review.decisions import Event, standing
from lmtc_assist.store.review.machine import Run
from lmtc_assist.systems import CodeSystem

_FINISHED = ("done", "settle", "reopen")


def assign(
    db: Database,
    system: CodeSystem,
    run: Run,
    document: Document,
    scores: Mapping[str, float],
    model: str | None,
) -> Run:
    """Give a document the concepts that pass the checks. Returns the run with its new counts."""
    decided = {*document.accepted, *document.rejected}
    alone = passing(
        system, {c: s for c, s in scores.items() if c not in decided}, document.accepted
    )
    beside = passing(system, alone, (*document.accepted, *document.machine))
    added = {c: scores[c] for c in beside}
    also = {c: scores[c] for c in alone if c not in beside}
    is_first = not any(event.payload["concepts"] for event in _events(db, run.id, document.id))
    if alone:
        payload = {"run": run.id, "concepts": added, "also": also, "model": model}
        log.append(db, Event("machine", document.id, run.curator, payload))
    return replace(
        run,
        documents=run.documents + bool(added and is_first),
        labels=run.labels + len(added),
        withheld=run.withheld + len(scores.keys() - decided - {*added, *document.machine}),
    )


def take_back(
    db: Database, system: CodeSystem, run: Run, event_id: str, document_id: str, curator: str
) -> Run:
    """Undo one of a run's events. Returns the run with its new counts."""
    if (before := documents.get(db, document_id)) is None:
        return run
    since = list(dropwhile(lambda e: e.id != event_id, standing(log.history(db, document_id))))
    # An id made from the target's lets an interrupted undo be run again.
    log.append(db, Event("undo", document_id, curator, {"target": event_id}, f"undo-{event_id}"))
    if not since or before.done or any(event.kind in _FINISHED for event in since):
        return run  # Finishing a document drops every run's labels.
    for other in machine.runs(db):
        if other.id != run.id and not other.undone:
            _fill_in(db, system, other, since[0])
    own = since[0].payload["concepts"].keys() & before.machine
    left = own.intersection((documents.get(db, document_id) or before).machine)
    return replace(run, removed=run.removed + len(own - left), kept=run.kept + len(left))


def _fill_in(db: Database, system: CodeSystem, run: Run, undone: Event) -> None:
    """Assign what `run` left out for the sake of an event that is now undone."""
    events = _events(db, run.id, undone.document)
    scores = {
        concept: score
        for event in events
        for concept, score in (event.payload["concepts"] | event.payload.get("also", {})).items()
    }
    reached = events or (run.complete and machine.is_in_batch(db, undone.document, run.batch))
    if not run.logs_repeats and run.id > undone.payload["run"] and reached:
        scores |= {c: s for c, s in undone.payload["concepts"].items() if s >= run.threshold}
    document = documents.get(db, undone.document)
    if document and scores.keys() - {*document.machine, *document.accepted, *document.rejected}:
        model = events[0].payload["model"] if events else run.model
        never = never_suggested.covered(db)
        scores = {c: score for c, score in scores.items() if c not in never}
        filled = assign(db, system, run, document, scores, model)
        machine.save(db, replace(filled, withheld=run.withheld))


def _events(db: Database, run: int, document: str) -> list[Event]:
    events = standing(log.history(db, document))
    return [e for e in events if e.kind == "machine" and e.payload.get("run") == run]
