"""Which of a record's marks a document can take. The report names the others."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from lmtc_assist.documents import Document, Mark
from lmtc_assist.formats.documents.marks import Note, changed_marks
from lmtc_assist.store.review.decisions import IMPORTER, Event, State, derive
from lmtc_assist.store.review.marks import logged_marks, same_since


def for_labels(new: Document, old: Document | None, note: Note) -> Document:
    """The record, less the marks that neither its labels nor those already stored allow."""
    accepted = {*new.accepted, *(old.accepted if old and not new.done else ())}
    rejected = {*new.rejected, *(old.rejected if old else ())}
    right, wrong = set(new.marks), set(new.wrong_marks)
    both = {mark.own for mark in right} & {mark.own for mark in wrong}

    def check(mark: Mark) -> Mark | str:
        if mark.own in both:
            return "mark_both"
        if mark in right:
            return mark if mark.concept in accepted else "mark_unlabelled"
        return mark if not mark.suggested or mark.concept in rejected else "mark_unrejected"

    return changed_marks(new, check, note)


def without_stale(new: Document, history: Sequence[Event], note: Note) -> Document:
    """An export with no text may be older than the text. Its marks then are those that went."""
    gone: set[Mark] = set()
    for field in (field for field in ("title", "text") if not getattr(new, field)):
        since = same_since(history, field, deletions=False)
        before, after = (
            {mark.own for event in events for mark in logged_marks(event) if mark.field == field}
            for events in (history[:since], history[since:])
        )
        gone |= before - after
    return changed_marks(
        new, lambda mark: "mark_stale" if mark.own in gone and not mark.quoted else mark, note
    )


def marks_payload(new: Document, fingerprint: str) -> dict[str, Any]:
    lists = {"marks": new.marks, "wrong_marks": new.wrong_marks}
    payload = {key: [mark.to_record() for mark in marks] for key, marks in lists.items() if marks}
    return {**payload, "fingerprint": fingerprint} if payload else {}


def marks_events(
    new: Document, fingerprint: str, history: Sequence[Event], batch: int
) -> list[Event]:
    """What the log gains from the marks of a record for a stored document.

    A mark whose label still waits for a yes is logged too, and counts once the label does.
    """
    if not (payload := marks_payload(new, fingerprint)):
        return []
    payload |= {"done": False, "accepted": (), "rejected": (), "batch": batch}
    event = Event("import", new.id, IMPORTER, payload)
    before = derive(history)
    logged = {mark.own for mark in (*before.marks, *before.wrong_marks)}
    for field in ("title", "text"):
        later = history[same_since(history, field) :]
        imported = (mark for e in later if e.kind == "import" for mark in logged_marks(e))
        logged.update(mark.own for mark in imported if mark.field == field)
    is_new = any(mark.own not in logged for mark in (*new.marks, *new.wrong_marks))
    return [event] if is_new or derive([*history, event]) != before else []


def note_overruled(new: Document, state: State, note: Note) -> None:
    """Name the record's marks that a document lacks although they were imported."""
    for given, taken in ((new.marks, state.marks), (new.wrong_marks, state.wrong_marks)):
        own = {mark.own for mark in taken}
        lacking = tuple(mark for mark in given if mark.own not in own)
        changed_marks(replace(new, marks=lacking, wrong_marks=()), lambda _: "mark_curated", note)
