"""What a record does to the stored document with its id. What would lose something waits."""

from dataclasses import dataclass, replace
from typing import Any

from sqlite_utils import Database

from lmtc_assist.documents import Document
from lmtc_assist.project.documents.report import ImportReport
from lmtc_assist.project.documents.staging import UNKNOWN_LABELS, merge_metadata
from lmtc_assist.store.documents import batches, documents
from lmtc_assist.store.documents.analyses import Analysis
from lmtc_assist.store.review import log
from lmtc_assist.store.review.decisions import IMPORTER, Event, derive, reviewers, standing

TEXT, TITLE, LABELS = "text", "title", "labels"
"""The parts of a document for which a replacement can wait."""
_FINDINGS = {TEXT: "conflict", TITLE: "title", LABELS: "removal"}


@dataclass(frozen=True, slots=True)
class Change:
    """What a yes would do to one part of a document."""

    part: str
    old: Document
    new: Document
    removed: tuple[str, ...]
    added: tuple[str, ...]
    """The labels that it would lose, and gain."""
    batch: int
    source: str
    """The import that brought it, by number and by name."""


def update(
    db: Database, old: Document, new: Document, batch: int, language: str, report: ImportReport
) -> None:
    """Apply what loses nothing, and set the rest aside."""
    history = log.history(db, old.id)
    if _has_new_text(old, new) and (old.text or reviewers(standing(history))):
        _set_aside(db, new, TEXT, batch, report)
        report.waiting += 1
        return
    waits = not batches.titles_agree(old.title, new.title)
    if waits:
        _set_aside(db, Document(new.id, "", new.title), TITLE, batch, report)
    filled = replace(old, text=old.text or new.text, title=old.title or new.title)
    if changed := filled != old:
        _rewrite(db, filled, "amend", batch, language)
    after = derive([*history, import_event(new, batch, old)])
    if not set(new.accepted) <= set(after.accepted) or (new.done and not after.done):
        report.note("curated", new.id)
    if set(old.accepted) - set(after.accepted):
        _set_aside(db, replace(new, text="", title=""), LABELS, batch, report)
        waits = True
    else:
        changed |= _relabel(db, old, new, batch)
        if new.done:
            for key in batches.replacements(db, new.id, LABELS):
                batches.drop_replacement(db, key)
                report.note("superseded", new.id)
    report.waiting += waits
    report.updated += changed
    report.unchanged += not (waits or changed)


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


def changes(db: Database, document_id: str, part: str, after_batch: int) -> list[Change]:
    if not (old := documents.get(db, document_id)):
        return []
    waiting = batches.replacements(db, document_id, part, after_batch).values()
    return [_change(db, old, new, part, batch) for new, batch in waiting]


def _change(db: Database, old: Document, new: Document, part: str, batch: int) -> Change:
    event = import_event(new if part == LABELS else _as_partial(new, old), batch, old)
    after = derive([*log.history(db, old.id), event]).accepted
    removed = tuple(concept for concept in old.accepted if concept not in after)
    added = tuple(concept for concept in after if concept not in old.accepted)
    return Change(part, old, new, removed, added, batch, batches.source(db, batch))


def accept(db: Database, new: Document, part: str, batch: int, language: str) -> None:
    """Apply a replacement that waited. A new text reopens its document, whose labels stay."""
    if not (old := documents.get(db, new.id)):
        return
    if part != LABELS:
        rewritten = replace(old, text=new.text or old.text, title=new.title or old.title)
        reopens = rewritten.fingerprint != old.fingerprint
        _rewrite(db, rewritten, "replace" if reopens else "amend", batch, language)
        if new.origin.path:
            batches.record_file(db, new.id, new.origin.path)
        new = _as_partial(new, old)
    _relabel(db, old, new, batch)


def import_event(new: Document, batch: int, old: Document | None = None) -> Event:
    # A complete set clears earlier verdicts, so the rejections that it leaves alone are repeated.
    kept = (c for c in old.rejected if c not in new.accepted) if old and new.done else ()
    rejected = tuple(dict.fromkeys((*kept, *new.rejected)))
    payload = {"done": new.done, "accepted": new.accepted, "rejected": rejected}
    if new.principal:
        payload["principal"] = new.principal
    if new.machine:
        payload["machine"] = new.machine
    return Event("import", new.id, IMPORTER, {**payload, "batch": batch})


def _has_new_text(old: Document, new: Document) -> bool:
    return bool(new.text) and new.text.split() != old.text.split()


def _rewrite(db: Database, document: Document, kind: str, batch: int, language: str) -> None:
    documents.replace_text(db, document, Analysis.of(document, language))
    log.append(db, Event(kind, document.id, IMPORTER, {"batch": batch}))


def _relabel(db: Database, old: Document, new: Document, batch: int) -> bool:
    """Attach a record's labels and metadata to its document. Says whether anything changed."""
    history, event = log.history(db, old.id), import_event(new, batch, old)
    relabelled = derive([*history, event]) != derive(history)
    if relabelled:
        log.append(db, event)
    metadata = merge_metadata(_uncorrected(old, new), new.metadata)
    if metadata != old.metadata:
        documents.set_metadata(db, old.id, metadata)
    return relabelled or metadata != old.metadata


def _uncorrected(old: Document, new: Document) -> dict[str, Any]:
    """The old metadata, less the unresolved labels of a list that the record gives afresh."""
    metadata = dict(old.metadata)
    if new.done or (new.accepted and set(old.accepted) <= set(new.accepted)):
        unresolved = metadata.pop(UNKNOWN_LABELS, None)
        if (
            new.principal
            and isinstance(unresolved, list)
            and metadata.get("principal") in unresolved
        ):
            del metadata["principal"]
    return metadata


def _as_partial(new: Document, old: Document) -> Document:
    """The record, so that it adds labels and removes none."""
    rejected = tuple(concept for concept in new.rejected if concept not in old.accepted)
    return replace(new, labels=None, known=new.accepted, rejected=rejected)
