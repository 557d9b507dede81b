"""Put the decisions that a browser hands in on disk."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from lmtc_assist.errors import StorageError
from lmtc_assist.project import Project, UserError
from lmtc_assist.project.review.staleness import Seen
from lmtc_assist.project.review.suggestion_list import SUGGESTIONS
from lmtc_assist.store.review.decisions import IMPORTER, Event
from lmtc_assist.suggest.engine import COMBINED, Request


def record(project: Project, curator: str, events: Iterable[dict[str, Any]]) -> dict[str, Any]:
    """Store decisions in order. One that the disk refuses stays in the browser, with the rest."""
    settled: list[str] = []
    refused: list[dict[str, str]] = []
    for sent in events:
        event = Event(sent["kind"], sent["document"], curator, sent["payload"], sent["id"])
        try:
            if event.kind == "done" and event.payload.get("blind") is True:
                event = replace(event, payload={**event.payload, **_withheld(project, event)})
            project.review.hand_in(event, seen_of(sent))
        except StorageError as error:
            return {"settled": settled, "refused": refused, "blocked": str(error)}
        except UserError as error:
            refused.append({"id": event.id, "document": event.document, "why": str(error)})
        settled.append(event.id)
    return {"settled": settled, "refused": refused}


def seen_of(sent: dict[str, Any]) -> Seen | None:
    """What the tab had on view. A decision that an older page left in the browser does not say."""
    match sent.get("seen"):
        case {"events": int(events), "own": list(own)}:
            return Seen(events, own)
    return None


def _withheld(project: Project, event: Event) -> dict[str, Any]:
    """The list that a blind review would have opened with, before any of its decisions."""
    if (document := project.document(event.document)) is None:
        return {}
    given = project.review.state(document.id, IMPORTER)
    unreviewed = replace(document, labels=None, known=given.accepted, rejected=given.rejected)
    suggester, model = project.suggesting.current(wait=False), project.suggesting.version
    (found,) = suggester.suggest([unreviewed], Request(SUGGESTIONS, evidence=False))
    shown = [{"id": suggestion.id, "score": suggestion.score} for suggestion in found]
    return {"shown": shown, "model": model, "engine": COMBINED}
