"""A document's events in plain words."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from lmtc_assist.store.review.decisions import Event, standing
from lmtc_assist.wording import counted

_VERBS = {
    "import": "Imported",
    "replace": "Replaced the text",
    "amend": "Set the title, or a missing text",
    "accept": "Accepted",
    "add": "Added",
    "reject": "Rejected",
    "order": "Ordered the labels",
    "principal": "Marked as principal",
    "override": "Overrode a warning",
    "done": "Marked done",
    "reopen": "Reopened",
    "skip": "Skipped",
    "hold": "Put on hold",
    "resume": "Released",
    "undo": "Undid",
    "double": "Sent to double review",
    "recuse": "Gave up the second review to read the first",
    "settle": "Settled",
    "machine": "Pre-indexed",
    "delete": "Deleted",
}


class Entry(NamedTuple):
    time: str
    curator: str
    action: str
    details: str


def describe(events: Sequence[Event], name: Callable[[str], str]) -> Iterator[Entry]:
    """`name` gives the words for a concept's id."""
    by_id = {event.id: event for event in events}
    counting = {event.id for event in standing([e for e in events if e.kind != "delete"])}
    for event in events:
        verb, details = _verb(event), _details(event, name)
        if event.kind == "undo" and (target := by_id.get(event.payload["target"])):
            details = ": ".join(filter(None, (_verb(target), _details(target, name))))
        if event.id not in counting and event.kind not in ("undo", "delete"):
            verb += " (undone)"
        yield Entry(event.time, event.curator, verb, details)


def _verb(event: Event) -> str:
    return _VERBS.get(event.kind, event.kind)


def _details(event: Event, name: Callable[[str], str]) -> str:
    payload = event.payload
    named = [payload["concept"]] if payload.get("concept") else []
    named += [*payload.get("concepts", ()), *payload.get("accepted", ())]
    parts = ["; ".join(map(name, named)), payload.get("comment"), payload.get("warning")]
    if replaced := payload.get("instead_of"):
        parts.append(f"instead of {name(replaced)}")
    if principal := payload.get("principal"):
        parts.append(f"principal: {name(principal)}")
    if reason := payload.get("reason"):
        parts.append(f"reason: {reason}")
    parts += [f"{key} overridden: {why}" for key, why in payload.get("overrides", {}).items()]
    if isinstance(score := payload.get("score"), int | float):
        parts.append(f"suggested at {score:.0%}")
    if event.kind == "import":
        parts.append(f"as {'done' if payload['done'] else 'open'}")
    if payload.get("blind"):
        parts.append("reviewed blind")
    elif shown := payload.get("shown"):
        parts.append(f"{counted(len(shown), 'suggestion')} shown")
    if share := payload.get("share"):
        parts.append(f"drawn in the sample of {100 * share:g}%")
    if model := payload.get("model"):
        parts.append(f"model {model}")
    return " · ".join(filter(None, parts))
