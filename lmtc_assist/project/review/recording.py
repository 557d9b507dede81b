"""Put the decisions that a browser hands in on disk."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

from lmtc_assist.errors import StorageError, UserError
from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.review.reviewing import Review
from lmtc_assist.project.review.staleness import Seen
from lmtc_assist.project.review.suggestion_list import SUGGESTIONS
from lmtc_assist.project.suggestions.suggesting import Suggesting
from lmtc_assist.store.documents import documents
from lmtc_assist.store.review.decisions import IMPORTER, Event
from lmtc_assist.suggest.engine import COMBINED, Request


class Recorder:
    def __init__(self, data: ProjectData, review: Review, suggesting: Suggesting) -> None:
        self._data = data
        self._review = review
        self._suggesting = suggesting

    def record(self, curator: str, events: Iterable[dict[str, Any]]) -> dict[str, Any]:
        """Store them in order. One that the disk refuses stays in the browser, with the rest."""
        settled: list[str] = []
        refused: list[dict[str, str]] = []
        for sent in events:
            event = Event(sent["kind"], sent["document"], curator, sent["payload"], sent["id"])
            try:
                if event.kind == "done" and event.payload.get("blind") is True:
                    event = replace(event, payload={**event.payload, **self._withheld(event)})
                self._review.hand_in(event, seen_of(sent, [r["id"] for r in refused]))
            except StorageError as error:
                return {"settled": settled, "refused": refused, "blocked": str(error)}
            except UserError as error:
                refused.append({"id": event.id, "document": event.document, "why": str(error)})
            settled.append(event.id)
        return {"settled": settled, "refused": refused}

    def _withheld(self, event: Event) -> dict[str, Any]:
        """The list that a blind review would have opened with, before any of its decisions."""
        with self._data.store.read() as db:
            document = documents.get(db, event.document)
        if document is None:
            return {}
        given = self._review.state(document.id, IMPORTER)
        unreviewed = replace(document, labels=None, known=given.accepted, rejected=given.rejected)
        suggester, model = self._suggesting.current(wait=False), self._suggesting.version
        (found,) = suggester.suggest([unreviewed], Request(SUGGESTIONS, evidence=False))
        shown = [{"id": own.id, "score": own.score} for own in found if not own.demoted]
        model = model if suggester.has_learned_to_read(document) else None
        return {"shown": shown, "model": model, "engine": COMBINED}


def seen_of(sent: dict[str, Any], refused: Collection[str] = ()) -> Seen | None:
    """What the tab had on view. A decision that an older page left in the browser does not say.

    Its `refused` decisions were never in the log, so they must not count as lost from it.
    """
    match sent.get("seen"):
        case {"events": int(events), "own": list(own), **rest}:
            last = rest.get("last")
            made = [event for event in own if event not in refused]
            return Seen(events, made, last if isinstance(last, str) else None)
    return None
