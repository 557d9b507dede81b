"""Reviews as the log tells them: the list that a curator had, and the labels that they chose."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile

from lmtc_assist.project.insights.review_lists import Shown, shown
from lmtc_assist.store.review.decisions import (
    APART,
    IMPORTER,
    OWN_KINDS,
    Event,
    State,
    person,
    resolve,
    standing,
)


@dataclass(frozen=True, slots=True)
class Reviewed:
    """One curator's first pass over one document."""

    event: str
    """The id of the `done` event."""
    curator: str
    """The same for every spelling of their name."""
    time: datetime
    model: str | None
    engine: str
    blind: bool
    has_list: bool
    """A program's decisions may record none. An empty list is one that missed everything."""
    listed: Mapping[str, float]
    """The scores of the list that was shown, or withheld in a blind review, best first."""
    labels: frozenset[str]
    """As they stand now, less those that came with the document."""
    rejected: frozenset[str]


def reviews_of(history: Sequence[Event]) -> list[Reviewed]:
    """One for a document that a curator finished, and one each after a double review.

    Finishing a reopened document is no new review: its list lacks what was already decided. The
    first list is judged against the corrected labels instead.
    """
    history = [e for e in history if e.kind != "relabel"]  # It is no verdict on a suggestion.
    events, found = standing(history), resolve(history)
    firsts = {e.curator: e for e in reversed(events) if e.kind == "done" and e.curator != IMPORTER}
    if found.stage == APART:  # The figures must not tell one curator what the other chose.
        return []
    if found.stage:
        passes = [(firsts[name], own) for name, own in found.finished.items() if name in firsts]
    else:
        first = next((e for e in events if e is firsts.get(e.curator)), None)
        passes = [(first, found.state)] if first and found.state.done else []
    if not passes or _came_finished(events):
        return []
    chosen = {e.payload["concept"] for e in events if e.kind in ("accept", "add")}
    machine = {c for e in events if e.kind == "machine" for c in e.payload["concepts"]}
    machine.update(c for e in events if e.kind == "import" for c in e.payload.get("machine") or ())
    # Confirming a machine's label is not adding one that the list missed.
    apart = bool(found.stage)
    return [_reviewed(e, state, chosen - machine, shown(e, events, apart)) for e, state in passes]


def _came_finished(events: Sequence[Event]) -> bool:
    """Whether its labels were imported as complete, so that curators only corrected them."""
    before = takewhile(lambda event: event.kind not in OWN_KINDS, events)
    return any(event.kind == "import" and event.payload["done"] for event in before)


def _reviewed(finish: Event, state: State, chosen: set[str], met: Shown) -> Reviewed:
    payload, listed = finish.payload, met.scores
    has_list = isinstance(payload.get("shown"), list)
    return Reviewed(
        finish.id,
        person(finish.curator),
        datetime.fromisoformat(finish.time),
        met.model,
        met.engine,
        payload.get("blind") is True,
        has_list,
        listed,
        frozenset(c for c in state.accepted if c in listed or c in chosen),
        frozenset(state.rejected),
    )
