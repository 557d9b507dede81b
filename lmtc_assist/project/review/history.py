"""A document's events in plain words."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from lmtc_assist.documents import Document, Mark, marks_of, quotes
from lmtc_assist.store.review.decisions import Event, standing
from lmtc_assist.store.review.marks import logged_marks, same_since
from lmtc_assist.text.languages import language_name
from lmtc_assist.wording import counted

_VERBS = {
    "import": "Imported",
    "replace": "Replaced the text",
    "amend": "Set the title, or a missing text",
    "accept": "Accepted",
    "add": "Added",
    "reject": "Rejected",
    "mark": "Marked words",
    "unmark": "Removed a mention",
    "order": "Ordered the labels",
    "principal": "Marked as principal",
    "override": "Overrode a warning",
    "done": "Marked done",
    "reopen": "Reopened",
    "skip": "Skipped",
    "hold": "Put on hold",
    "resume": "Released",
    "language": "Set the language",
    "undo": "Undid",
    "double": "Sent to double review",
    "recuse": "Gave up the second review to read the first",
    "settle": "Settled",
    "relabel": "Relabelled",
    "machine": "Pre-indexed",
    "delete": "Deleted",
}


class Entry(NamedTuple):
    time: str
    curator: str
    action: str
    details: str


def describe(
    events: Sequence[Event], name: Callable[[str], str], document: Document | None = None
) -> Iterator[Entry]:
    """`name` gives the words for a concept's id. Marks are quoted from the `document`, if it still
    has the text on which they were made."""
    since = {field: same_since(events, field) for field in ("title", "text")}
    marked = {
        event.id: _marked(event, name, document, [f for f in since if place >= since[f]])
        for place, event in enumerate(events)
    }
    by_id = {event.id: event for event in events}
    counting = {event.id for event in standing([e for e in events if e.kind != "delete"])}
    for event in events:
        verb, details = _verb(event), _details(event, name, marked[event.id])
        if event.kind == "undo" and (target := by_id.get(event.payload["target"])):
            undone = _details(target, name, marked[target.id])
            details = ": ".join(filter(None, (_verb(target), undone)))
        if event.id not in counting and event.kind not in ("undo", "delete"):
            verb += " (undone)"
        yield Entry(event.time, event.curator, verb, details)


def quoted_words(marks: Iterable[Mark], document: Document) -> dict[str, str]:
    """For each concept, a person's words, and then the evidence that was only shown."""
    marks = list(marks)
    own = quotes((mark for mark in marks if not mark.suggested), document)
    shown = quotes((mark for mark in marks if mark.suggested), document)
    shown = {concept: f"evidence shown: {words}" for concept, words in shown.items()}
    return {c: ", ".join(filter(None, (own.get(c), shown.get(c)))) for c in own | shown}


def _verb(event: Event) -> str:
    return "Imported marks" if _only_marks(event) else _VERBS.get(event.kind, event.kind)


def _only_marks(event: Event) -> bool:
    if event.kind != "import" or not logged_marks(event):
        return False
    return not any(event.payload.get(key) for key in ("done", "accepted", "rejected", "machine"))


def _marked(
    event: Event, name: Callable[[str], str], document: Document | None, current: list[str]
) -> list[str]:
    """An event's marks in words. `current` are the fields that are still as they were then."""
    marks = logged_marks(event)
    if not marks or document is None:
        return [counted(len(marks), "mark")] if marks else []
    right = marks_of(event.payload.get("marks", ()))
    parts = []
    for heading, group in (("", right), ("not ", marks[len(right) :])):
        quoted = quoted_words((mark for mark in group if mark.field in current), document)
        for concept, words in quoted.items():
            parts.append(f"{heading}{name(concept)}: {words}" if event.kind == "import" else words)
    if earlier := sum(mark.field not in current for mark in marks):
        parts.append(f"{counted(earlier, 'mark')} on an earlier text or title")
    return parts


def _details(event: Event, name: Callable[[str], str], marked: list[str]) -> str:
    payload = event.payload
    if event.kind == "relabel":
        verbs = {"remove": "removed", "add": "added"}
        changes = [f"{verb} {name(payload[key])}" for key, verb in verbs.items() if payload[key]]
        return " · ".join([*changes, f"run {payload['run']}"])
    named = [payload["concept"]] if payload.get("concept") else []
    named += [*payload.get("concepts", ()), *payload.get("accepted", ())]
    parts = ["; ".join(map(name, named)), payload.get("comment"), payload.get("warning")]
    parts += [*marked, language_name(payload["language"]) if event.kind == "language" else None]
    if replaced := payload.get("instead_of"):
        parts.append(f"instead of {name(replaced)}")
    if principal := payload.get("principal"):
        parts.append(f"principal: {name(principal)}")
    if reason := payload.get("reason"):
        parts.append(f"reason: {reason}")
    parts += [f"{key} overridden: {why}" for key, why in payload.get("overrides", {}).items()]
    if isinstance(score := payload.get("score"), int | float):
        parts.append(f"suggested at {score:.0%}")
    if event.kind == "import" and not _only_marks(event):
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
