"""Take one document's relabelling back, unless a later decision builds on it."""

from collections.abc import Collection
from itertools import dropwhile

from sqlite_utils import Database

from lmtc_assist.store.review import log
from lmtc_assist.store.review.decisions import UNRESOLVED, Event, State, resolve, standing

_ABOUT_ALL_LABELS = ("done", "settle", "double")


def take_back(db: Database, event_id: str, document: str, curator: str) -> bool:
    """Says whether it did."""
    history = log.history(db, document)
    if not (since := list(dropwhile(lambda event: event.id != event_id, standing(history)))):
        return False
    concepts = set(_concepts(since[0]))
    if any(e.kind in _ABOUT_ALL_LABELS or concepts.intersection(_concepts(e)) for e in since[1:]):
        return False
    undo = Event("undo", document, curator, {"target": event_id})
    now, then = resolve(history), resolve([*history, undo])
    # Without a person's decision before it, a later import would count for more than it did.
    if now.stage in UNRESOLVED or _rest(now.state, concepts) != _rest(then.state, concepts):
        return False
    return log.append(db, undo)


def _concepts(event: Event) -> list[str]:
    """Those that it decides on, marks words for, or puts in order."""
    named = [event.payload.get(key) for key in ("concept", "instead_of", "add", "remove")]
    return [*filter(None, named), *(event.payload["concepts"] if event.kind == "order" else ())]


def _rest(state: State, concepts: Collection[str]) -> tuple[object, ...]:
    return (
        state.done,
        {*state.accepted}.difference(concepts),
        {*state.rejected}.difference(concepts),
    )
