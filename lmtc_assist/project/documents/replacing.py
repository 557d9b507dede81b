"""What a record does to the stored document with its id. What would lose something waits."""

from dataclasses import dataclass, replace
from typing import Any

from sqlite_utils import Database

from lmtc_assist.documents import Document, Mark
from lmtc_assist.formats.documents.marks import placed
from lmtc_assist.formats.io.cells import HOLD
from lmtc_assist.project.documents import imported_marks
from lmtc_assist.project.documents.metadata import overwritten, unresolved_part
from lmtc_assist.project.documents.outcomes import Outcome, outcome
from lmtc_assist.project.documents.report import ImportReport
from lmtc_assist.store.database import get_setting
from lmtc_assist.store.documents import batches, documents, marc_records
from lmtc_assist.store.documents.analyses import Analysis
from lmtc_assist.store.review import log
from lmtc_assist.store.review.decisions import (
    IMPORTER,
    UNRESOLVED,
    Event,
    derive,
    resolve,
    reviewers,
    standing,
)
from lmtc_assist.store.review.marks import rewritten_fields
from lmtc_assist.text.languages import stated_language

TEXT, TITLE, LABELS, METADATA = "text", "title", "labels", "metadata"
"""The parts of a document for which a replacement can wait."""
_FINDINGS = {TEXT: "conflict", TITLE: "title", LABELS: "removal", METADATA: "metadata"}


@dataclass(frozen=True, slots=True)
class Change:
    """What a yes would do to one part of a document, and to all that comes with that part."""

    part: str
    old: Document
    new: Document
    removed: tuple[str, ...]
    added: tuple[str, ...]
    """The labels that it would lose, and gain."""
    kept: tuple[str, ...]
    """The labels that a new text would keep, although its record lacks them."""
    values: tuple[tuple[str, Any, Any], ...]
    """The name, old value and new value of the metadata, principal or hold that it overwrites."""
    batch: int
    source: str
    """The import that brought it, by number and by name."""
    marks_lost: int = 0
    marks_gained: int = 0
    """How many marks, right or wrong, would go, and how many would come."""


def update(
    db: Database, old: Document, new: Document, batch: int, language: str, report: ImportReport
) -> None:
    """Apply what loses nothing, and set the rest aside."""
    waiting: dict[str, Document] = {}
    changed = False
    if new.marks or new.wrong_marks:
        new = imported_marks.without_stale(new, log.history(db, old.id), report.note)
        own = replace(new, text=new.text or old.text, title=new.title or old.title)
        new = imported_marks.for_labels(placed(new, own, report.note), old, report.note)
    if _has_new_text(old, new) and (old.text or reviewers(standing(log.history(db, old.id)))):
        waiting[TEXT] = new
    else:
        if not batches.titles_agree(old.title, new.title):
            # Under another title, it may be the record of another work.
            titled = Document(new.id, "", new.title, marc=new.marc)
            waiting[TITLE] = _with_marks_of(titled, new, "title")
            new = _with_marks_of(replace(new, marc=None), new, "text")
        filled = replace(old, text=old.text or new.text, title=old.title or new.title)
        if changed := filled != old:
            _rewrite(db, filled, _rewriting(old, filled, batch, reopens=False), language)
        changed |= marc_records.put(db, new)
        changed |= _update_labels(db, old, new, batch, report, waiting)
        if new.marks or new.wrong_marks:
            changed |= _update_marks(db, placed(new, filled, report.note), filled, batch)
            if LABELS not in waiting:
                state = derive(log.history(db, old.id))
                imported_marks.note_overruled(placed(new, filled), state, report.note)
        if new.metadata or new.hold:
            changed |= _update_metadata(db, new, batch, report, waiting)
    for part, record in waiting.items():
        _set_aside(db, record, part, batch, report)
    report.waiting += bool(waiting)
    report.updated += changed
    report.unchanged += not (waiting or changed)


def changes(db: Database, document_id: str, part: str, after_batch: int) -> list[Change]:
    if not (old := documents.get(db, document_id)):
        return []
    waiting = batches.replacements(db, document_id, part, after_batch).values()
    return [_change(db, old, new, part, batch) for new, batch in waiting]


def accept(db: Database, new: Document, part: str, batch: int, language: str) -> None:
    """Apply a replacement that waited. A new text reopens its document."""
    if not (old := documents.get(db, new.id)):
        return
    rewritten = _rewritten(old, new)
    if part in (TEXT, TITLE):
        reopens = rewritten.fingerprint != old.fingerprint
        _rewrite(db, rewritten, _rewriting(old, rewritten, batch, reopens), language)
        marc_records.put(db, new)
        if new.origin.path:
            batches.record_file(db, new.id, new.origin.path)
    _apply(db, old, outcome(old, new, log.history(db, old.id), batch, may_finish=part != TEXT))
    _update_marks(db, placed(new, rewritten), rewritten, batch)


def _update_labels(
    db: Database,
    old: Document,
    new: Document,
    batch: int,
    report: ImportReport,
    waiting: dict[str, Document],
) -> bool:
    record = replace(new, text="", title="", hold=None, metadata=unresolved_part(new.metadata))
    record = replace(record, marks=(), wrong_marks=(), marc=None)
    found = outcome(old, record, log.history(db, old.id), batch)
    after = found.state
    if not set(new.accepted) <= set(after.accepted) or (new.done and not after.done):
        report.note("curated", new.id)
    if set(old.accepted) - set(after.accepted) or old.principal not in (None, after.principal):
        waiting[LABELS] = record
        return False
    if new.done:
        for key in batches.replacements(db, new.id, LABELS):
            batches.drop_replacement(db, key)
            report.note("superseded", new.id)
    if old.hold and after.done:
        report.note("comment", new.id)
    return _apply(db, old, found)


def _update_marks(db: Database, new: Document, stored: Document, batch: int) -> bool:
    history = log.history(db, stored.id)
    return log.append(db, *imported_marks.marks_events(new, stored.fingerprint, history, batch))


def _with_marks_of(record: Document, marked: Document, field: str) -> Document:
    return replace(
        record,
        marks=tuple(mark for mark in marked.marks if mark.field == field),
        wrong_marks=tuple(mark for mark in marked.wrong_marks if mark.field == field),
    )


def _update_metadata(
    db: Database, new: Document, batch: int, report: ImportReport, waiting: dict[str, Document]
) -> bool:
    old = documents.get(db, new.id)
    assert old
    given = {k: v for k, v in new.metadata.items() if k not in unresolved_part(new.metadata)}
    differing = {key: given.pop(key) for key in overwritten(old.metadata, given)}
    history, record = log.history(db, old.id), Document(new.id, "", metadata=given, hold=new.hold)
    found = outcome(old, record, history, batch)
    if replaces_hold := old.hold not in (None, found.state.hold):
        found = outcome(old, replace(record, hold=None), history, batch)
    if differing or replaces_hold:
        hold = new.hold if replaces_hold else None
        waiting[METADATA] = Document(new.id, "", metadata=differing, hold=hold)
    if new.hold and found.metadata.get(HOLD) != old.metadata.get(HOLD):
        report.note("comment", new.id)
    return _apply(db, old, found)


def _set_aside(db: Database, new: Document, part: str, batch: int, report: ImportReport) -> None:
    """It waits beside any others, and takes the place only of a copy of itself."""
    report.note(_FINDINGS[part], new.id)
    earlier = batches.replacements(db, new.id, part)
    copies = [key for key, (record, _) in earlier.items() if record == new]
    for key in copies:
        batches.drop_replacement(db, key)
    if len(earlier) > len(copies):
        report.note("several", new.id)
    batches.propose_replacement(db, new, part, batch)


def _change(db: Database, old: Document, new: Document, part: str, batch: int) -> Change:
    history, rewritten = log.history(db, old.id), _rewritten(old, new)
    marks = staying_marks = _all_marks(history)
    if part in (TEXT, TITLE):
        history.append(_rewriting(old, rewritten, batch, rewritten.fingerprint != old.fingerprint))
        staying_marks = {m for m in marks if m.field not in rewritten_fields(history[-1])}
    found = outcome(old, new, history, batch, may_finish=part != TEXT)
    history += found.events
    history += imported_marks.marks_events(placed(new, rewritten), "", history, batch)
    marks_after = _all_marks(history)
    after = found.state
    values = [(key, value, found.metadata.get(key)) for key, value in old.metadata.items()]
    values += [("principal", old.principal, after.principal)]
    values += [(HOLD, old.hold, after.hold or old.hold)]
    staying = (c for c in old.accepted if c in after.accepted and c not in new.accepted)
    return Change(
        part,
        old,
        new,
        removed=tuple(c for c in old.accepted if c not in after.accepted),
        added=tuple(c for c in after.accepted if c not in old.accepted),
        kept=tuple(staying) if part == TEXT else (),
        values=tuple((name, was, now) for name, was, now in values if was not in (None, "", now)),
        batch=batch,
        source=batches.source(db, batch),
        marks_lost=len(marks - (staying_marks & marks_after)),
        marks_gained=len(marks_after - staying_marks),
    )


def _all_marks(history: list[Event]) -> set[Mark]:
    """With those that a double review still keeps apart."""
    found = resolve(history)
    states = [found.state, *(found.reviews.values() if found.stage in UNRESOLVED else ())]
    return {mark.own for state in states for mark in (*state.marks, *state.wrong_marks)}


def _has_new_text(old: Document, new: Document) -> bool:
    return bool(new.text) and new.text.split() != old.text.split()


def _rewritten(old: Document, new: Document) -> Document:
    """What differs only in its white space stays as it is, since marks count its characters."""
    text = new.text if _has_new_text(old, new) else old.text
    same_title = new.title.split() in ([], old.title.split())
    return replace(old, text=text, title=old.title if same_title else new.title)


def _rewriting(old: Document, new: Document, batch: int, reopens: bool) -> Event:
    same_title = {"same_title": True} if not reopens and old.title == new.title else {}
    return Event("replace" if reopens else "amend", old.id, IMPORTER, {"batch": batch} | same_title)


def _rewrite(db: Database, document: Document, event: Event, language: str) -> None:
    documents.replace_text(db, document, Analysis.of(document, language))
    log.append(db, event)


def _apply(db: Database, old: Document, found: Outcome) -> bool:
    """Says whether anything changed."""
    log.append(db, *found.events)
    if found.metadata != old.metadata:
        documents.set_metadata(db, old.id, found.metadata)
        _follow_language(db, old)
    return bool(found.events) or found.metadata != old.metadata


def _follow_language(db: Database, old: Document) -> None:
    """Analyse a document again if an import has changed the language that it states."""
    if (new := documents.get(db, old.id)) and stated_language(new) != stated_language(old):
        event = Event("language", new.id, IMPORTER, {"language": stated_language(new)})
        _rewrite(db, new, event, get_setting(db, "language"))
