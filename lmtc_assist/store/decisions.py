"""Events of the decision log, and the state that derives from them."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from lmtc_assist.store.database import now

IMPORTER = ""
"""The curator of events that come from a file. No person has an empty name."""


@dataclass(frozen=True, slots=True)
class Event:
    """One entry of the log. Kinds are open-ended; those unknown here leave the state alone."""

    kind: str
    document: str
    curator: str
    payload: Mapping[str, Any] = field(default_factory=dict)
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    time: str = field(default_factory=now)


@dataclass(frozen=True, slots=True)
class State:
    done: bool = False
    accepted: tuple[str, ...] = ()
    rejected: tuple[str, ...] = ()


def standing(events: Sequence[Event]) -> list[Event]:
    """The events that have not been undone, oldest first, less the undos themselves."""
    undone: set[str] = set()
    for event in reversed(events):
        if event.kind == "undo" and event.id not in undone:
            undone.add(event.payload["target"])
    return [event for event in events if event.kind != "undo" and event.id not in undone]


def derive(events: Sequence[Event], curator: str | None = None) -> State:
    """A document's state as one curator left it or, by default, resolved over all of them.

    The latest decision on a concept stands. An import never overrides a curator: once one has
    worked on the document it only adds undecided labels, and once one has finished it, nothing.
    """
    verdicts: dict[str, bool] = {}
    decided: set[str] = set()
    done = curated = False
    for event in standing(events):
        if curator is not None and event.curator not in (curator, IMPORTER):
            continue
        payload = event.payload
        match event.kind:
            case "import" if not (curated and done):
                if payload["done"] and not curated:
                    verdicts, done = {}, True
                verdicts.update({c: False for c in payload["rejected"] if c not in decided})
                verdicts.update({c: True for c in payload["accepted"] if c not in decided})
            case "accept" | "add" | "reject":
                if replaced := payload.get("instead_of"):
                    verdicts[replaced] = False
                    decided.add(replaced)
                verdicts[payload["concept"]] = event.kind != "reject"
                decided.add(payload["concept"])
                curated = True
            case "done" | "reopen":
                done, curated = event.kind == "done", True
            case "replace":
                done = False
    return State(
        done,
        accepted=tuple(concept for concept, verdict in verdicts.items() if verdict),
        rejected=tuple(concept for concept, verdict in verdicts.items() if not verdict),
    )
