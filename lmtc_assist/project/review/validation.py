"""Refuse a decision that is malformed, or that the document's stage does not allow."""

from collections.abc import Sequence

from lmtc_assist.errors import UserError
from lmtc_assist.store.review.decisions import (
    ABOUT_A_CONCEPT,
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
from lmtc_assist.taxonomy import Taxonomy

KINDS = (*OWN_KINDS, "skip", "hold", "resume", "undo")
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
    if event.kind not in KINDS:
        raise UserError(f"Unknown decision {event.kind!r}. The kinds are: {', '.join(KINDS)}.")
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
        if not can_undo(payload["target"], history):
            raise UserError(
                "Others have built on this decision. Reopen the document to correct it."
            )
    for name in ("comment", "warning", "reason"):
        if not isinstance(payload.get(name), str | None):
            raise UserError(f"A decision's {name} must be text.")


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
    if before.done and event.kind not in ("done", "reopen"):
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
