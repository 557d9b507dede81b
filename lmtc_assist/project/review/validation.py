"""Refuse a decision that is malformed, or that the document's stage does not allow."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise

from lmtc_assist.documents import Document, Mark
from lmtc_assist.errors import UserError
from lmtc_assist.formats.documents.marks import read_mark, trimmed
from lmtc_assist.formats.io.json_records import RecordError
from lmtc_assist.store.review.decisions import (
    ABOUT_A_CONCEPT,
    ABOUT_WORDS,
    AGREED,
    APART,
    DISPUTED,
    IMPORTER,
    OWN_KINDS,
    SETTLED,
    Event,
    person,
    resolve,
    same_person,
    standing,
)
from lmtc_assist.store.review.marks import MARKED_KINDS
from lmtc_assist.taxonomy import Taxonomy

KINDS = (*OWN_KINDS, "skip", "hold", "resume", "undo")
LANGUAGE = "language"
"""A correction of the document and not of its labels. Only another one takes it back."""
_LONGEST_COMMENT = 2_000


def check_name(curator: str) -> None:
    if not curator.strip():
        raise UserError("A decision needs the curator's name. In the app, give yours under You.")


def check_concept(taxonomy: Taxonomy, concept: object, to_assign: bool = False) -> None:
    if not isinstance(concept, str) or concept not in taxonomy:
        raise UserError(f"The taxonomy has no concept {concept!r}.")
    if to_assign and not (chosen := taxonomy[concept]).offered:
        why = "is retired" if chosen.retired else "only groups other concepts"
        raise UserError(f"{chosen.label} {why}, so it cannot be assigned.")


def check_principal(concept: object, labels: Sequence[str]) -> None:
    if concept is not None and concept not in labels:
        raise UserError("Only one of the document's labels can be the principal one.")


def check_decision(event: Event, history: Sequence[Event], taxonomy: Taxonomy) -> None:
    payload, found = event.payload, resolve(history)
    if event.kind not in (kinds := (*KINDS, LANGUAGE)):
        raise UserError(f"Unknown decision {event.kind!r}. The kinds are: {', '.join(kinds)}.")
    # Else a curator could end a dispute by reopening, or by trying labels until the two agree.
    if event.kind in (*OWN_KINDS, "undo") and found.stage == DISPUTED:
        raise UserError(
            f"The two reviews of {event.document} differ, so they stand until a lead settles it."
        )
    if event.kind in OWN_KINDS and found.stage == APART and person(event.curator) in found.recused:
        raise UserError(
            f"You have read the first review of {event.document}, so you cannot give the second."
        )
    if event.kind in ABOUT_A_CONCEPT:
        check_concept(taxonomy, payload.get("concept", ""), to_assign=event.kind != "reject")
        if replaced := payload.get("instead_of"):
            check_concept(taxonomy, replaced)
    elif event.kind in ABOUT_WORDS:
        check_concept(taxonomy, concept := payload.get("concept", ""))
        if event.kind == "mark" and concept not in found.seen_by(event.curator).accepted:
            raise UserError(
                f"{taxonomy[concept].label} is not one of the labels of {event.document}. "
                "Add it before you mark words for it."
            )
    elif event.kind == "order":
        if not isinstance(payload.get("concepts"), list | tuple):
            raise UserError("An order needs a list of concepts.")
        for concept in payload["concepts"]:
            check_concept(taxonomy, concept)
    elif event.kind == "principal":
        check_principal(payload.get("concept"), found.seen_by(event.curator).accepted)
    elif event.kind == "override":
        _check_words(payload.get("warning"), "An override needs the warning that it answers.")
        check_reason(payload.get("reason"))
    elif event.kind == "hold":
        _check_words(payload.get("comment"), "Say in a comment why the document is on hold.")
        if found.seen_by(event.curator).done:
            raise UserError(f"{event.document} is done. Reopen it to put it on hold.")
    elif event.kind == "undo":
        own = [earlier.id for earlier in history if same_person(earlier.curator, event.curator)]
        if payload.get("target") not in own:
            raise UserError("Only your own decisions on this document can be undone.")
        if any(e.id == payload["target"] and e.kind == LANGUAGE for e in history):
            raise UserError("Choose the earlier language again to take this back.")
        if not can_undo(payload["target"], history):
            raise UserError(
                "Others have built on this decision. Reopen the document to correct it."
            )
    for name in ("comment", "warning", "reason"):
        if not isinstance(payload.get(name), str | None):
            raise UserError(f"A decision's {name} must be text.")


def with_checked_marks(event: Event, document: Document, replaced: Collection[str]) -> Event:
    """The event as it is logged: with offsets and the text's fingerprint, and with no words.

    `replaced` are the fields that have changed since its marks were made. A verdict outlives the
    evidence that was shown with it, but a curator's own marks are never dropped in silence.
    """
    payload = dict(event.payload)
    given = payload.pop("marks", None) or ()
    if event.kind not in MARKED_KINDS:
        raise UserError(f"Only these decisions can have marks: {', '.join(MARKED_KINDS)}.")
    if not isinstance(given, list | tuple) or (event.kind in ABOUT_WORDS and not given):
        raise UserError(f"The marks of a decision to {event.kind} must be a list of one or more.")
    try:
        marks = [read_mark(mark) for mark in given]
    except RecordError as error:
        raise UserError(f"A mark is malformed: {error}.") from None
    if any(mark.concept != payload["concept"] for mark in marks):
        raise UserError(f"Every mark of this decision must be for {payload['concept']}.")
    for mark in marks:
        if mark.field in replaced and (event.kind in ABOUT_WORDS or not mark.suggested):
            raise UserError(
                f"The {mark.field} of {document.id} was replaced meanwhile, so your last decision "
                "was not saved. Open the document again, and mark the words there."
            )
    # Taking a mention away is the curator's own act, even if it was only suggested.
    marks = [m.own if event.kind == "unmark" else m for m in marks if m.field not in replaced]
    if marks := list(dict.fromkeys(_on_words(mark, document) for mark in marks)):
        payload["marks"] = [mark.to_record() for mark in marks]
        payload["fingerprint"] = document.fingerprint
    return replace(event, payload=payload)


def _on_words(mark: Mark, document: Document) -> Mark:
    text, where = getattr(document, mark.field), f"the {mark.field} of {document.id}"
    for start, end in mark.spans:
        if end > len(text):
            raise UserError(
                f"The span [{start}, {end}] lies outside {where}, "
                f"which has {len(text):,} characters."
            )
        if not trimmed(((start, end),), text):
            raise UserError(f"The span [{start}, {end}] covers no words in {where}.")
    # Evidence is put in order instead, so that its form never costs a curator their verdict.
    if not mark.suggested and any(start < end for (_, end), (start, _) in pairwise(mark.spans)):
        raise UserError("The spans of a mark must be in order, and must not overlap.")
    return replace(mark, spans=trimmed(mark.spans, text))


def can_undo(target: str, history: Sequence[Event]) -> bool:
    """Not in a dispute, nor if it unpicks an ended double review that others have built on."""
    found = resolve(history)
    if found.stage not in (AGREED, SETTLED):
        return found.stage != DISPUTED
    place, made = next((n, e) for n, e in enumerate(history) if e.id == target)
    later = {person(event.curator) for event in standing(history[place + 1 :])}
    if later <= {person(made.curator), IMPORTER}:
        return True
    after = resolve([*history, Event("undo", made.document, made.curator, {"target": target})])
    return (after.stage, after.reviews) == (found.stage, found.reviews)


def check_open(event: Event, history: Sequence[Event]) -> None:
    """For Review, where a finished document changes only once it is reopened."""
    before = resolve(history).seen_by(event.curator)
    if before.done and event.kind not in ("done", "reopen", LANGUAGE):
        undoes_done = not resolve([*history, event]).seen_by(event.curator).done
        if not undoes_done:
            raise UserError(f"{event.document} is done. Reopen it to change it.")


def check_reason(reason: object) -> None:
    _check_words(reason, "An override needs a reason.")


def _check_words(value: object, if_missing: str) -> None:
    if not isinstance(value, str) or not value.strip():
        raise UserError(if_missing)
    if len(value) > _LONGEST_COMMENT:
        raise UserError(f"A comment or reason can have at most {_LONGEST_COMMENT:,} characters.")
