"""What a record's labels, metadata and hold comment would make of a stored document."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from lmtc_assist.documents import Document
from lmtc_assist.formats.io.cells import HOLD
from lmtc_assist.project.documents.metadata import gathered, updated
from lmtc_assist.store.review.decisions import IMPORTER, Event, State, derive, standing


@dataclass(frozen=True, slots=True)
class Outcome:
    events: list[Event]
    """What the log gains."""
    state: State
    metadata: dict[str, Any]


def outcome(
    old: Document, new: Document, history: Sequence[Event], batch: int, may_finish: bool = True
) -> Outcome:
    """A comment that cannot be the document's hold, or no longer is, goes to the metadata."""
    event = import_event(new, batch, old, may_finish)
    state, metadata = derive([*history, event]), updated(old, new)
    events = [event] if state != derive(history) else []
    if old.hold and state.done:
        metadata = gathered(metadata, {HOLD: old.hold})
    if new.hold and new.hold != state.hold:
        holds = [earlier for earlier in standing(history) if earlier.kind == "hold"]
        # Importing a file again must not bring back a hold that someone has ended.
        is_new = all(hold.payload.get("comment") != new.hold for hold in holds)
        if state.hold is None:
            takes_hold = is_new and not state.done
        else:
            takes_hold = holds[-1].curator == IMPORTER
        if takes_hold:
            events.append(hold_event(new))
            state = replace(state, hold=new.hold)
        elif is_new:
            metadata = gathered(metadata, {HOLD: new.hold})
    return Outcome(events, state, metadata)


def import_event(
    new: Document, batch: int, old: Document | None = None, may_finish: bool = True
) -> Event:
    # A complete set clears earlier verdicts, so the rejections that it leaves alone are repeated.
    kept = (c for c in old.rejected if c not in new.accepted) if old and new.done else ()
    rejected = tuple(dict.fromkeys((*kept, *new.rejected)))
    payload = {"done": new.done and may_finish, "accepted": new.accepted, "rejected": rejected}
    if new.done and not may_finish:
        payload["complete"] = True
    if new.principal:
        payload["principal"] = new.principal
    if new.machine:
        payload["machine"] = new.machine
    return Event("import", new.id, IMPORTER, {**payload, "batch": batch})


def hold_event(new: Document) -> Event:
    return Event("hold", new.id, IMPORTER, {"comment": new.hold})
