"""Record a curator's decisions."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sqlite_utils import Database

from lmtc_assist.errors import UserError
from lmtc_assist.project.data import ProjectData, Release
from lmtc_assist.store import documents, log
from lmtc_assist.store.decisions import Event, State, derive, standing

_ABOUT_A_CONCEPT = ("accept", "add", "reject")
_KINDS = (*_ABOUT_A_CONCEPT, "done", "reopen", "skip", "undo")


class Review:
    def __init__(self, data: ProjectData) -> None:
        self._data = data

    def decide(self, document: str, kind: str, curator: str, **payload: Any) -> Event:
        """Record one decision, such as `decide("note-1", "accept", "ana", concept="E11.9")`."""
        event = Event(kind, document, curator, payload)
        self.record(event)
        return event

    def record(self, event: Event) -> None:
        """Check an event and put it on disk. Replaying its id changes nothing."""
        release = self._data.release
        with self._data.store.write() as db:
            history = log.history(db, event.document)
            if all(earlier.id != event.id for earlier in history):
                _check(db, event, history, release)
                log.append(db, replace(event, payload={"release": release.number, **event.payload}))

    def queue(self, limit: int = 1) -> list[str]:
        """The ids of the next documents to review."""
        with self._data.store.read() as db:
            return documents.queue(db, limit)

    def history(self, document: str) -> list[Event]:
        with self._data.store.read() as db:
            return log.history(db, document)

    def state(self, document: str, curator: str | None = None) -> State:
        """A document's labels as one curator left them or, by default, resolved over all."""
        return derive(self.history(document), curator)

    def undoable(self, document: str, curator: str) -> list[Event]:
        """A curator's standing decisions on a document, oldest first."""
        return [event for event in standing(self.history(document)) if event.curator == curator]

    def events(self) -> Iterator[Event]:
        """The whole decision log, oldest first."""
        with self._data.store.read() as db:
            yield from log.all_events(db)


def _check(db: Database, event: Event, history: list[Event], release: Release) -> None:
    if not event.curator.strip():
        raise UserError("A decision needs the curator's name.")
    if event.kind not in _KINDS:
        raise UserError(f"Unknown decision {event.kind!r}. The kinds are: {', '.join(_KINDS)}.")
    if (text := documents.fingerprint_of(db, event.document)) is None:
        raise UserError(f"The project has no document {event.document!r}.")
    if event.kind == "done" and event.payload.get("fingerprint", text) != text:
        raise UserError(f"The text of {event.document} was replaced meanwhile, so it stays open.")
    if event.kind in _ABOUT_A_CONCEPT:
        concept = event.payload.get("concept", "")
        for named in (concept, event.payload.get("instead_of") or concept):
            if named not in release.taxonomy:
                raise UserError(f"The taxonomy has no concept {named!r}.")
        chosen = release.taxonomy[concept]
        if event.kind != "reject" and not chosen.offered:
            why = "is retired" if chosen.retired else "only groups other concepts"
            raise UserError(f"{chosen.label} {why}, so it cannot be assigned.")
    if event.kind == "undo":
        own = {earlier.id for earlier in history if earlier.curator == event.curator}
        if event.payload.get("target") not in own:
            raise UserError("Only your own decisions on this document can be undone.")
