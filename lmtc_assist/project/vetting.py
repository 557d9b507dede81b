"""Refuse a decision that is malformed, or that would overwrite what its curator has not seen."""

from collections.abc import Sequence
from typing import Any

from lmtc_assist.errors import UserError
from lmtc_assist.store.decisions import (
    ABOUT_A_CONCEPT,
    AGREED,
    DISPUTED,
    IMPORTER,
    OWN_KINDS,
    SETTLED,
    Event,
    State,
    resolve,
    standing,
)
from lmtc_assist.taxonomy import Taxonomy

KINDS = (*OWN_KINDS, "skip", "hold", "resume", "undo")
_LONGEST_COMMENT = 2_000


def check_name(curator: str) -> None:
    if not curator.strip():
        raise UserError("A decision needs the curator's name.")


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
    payload = event.payload
    if event.kind not in KINDS:
        raise UserError(f"Unknown decision {event.kind!r}. The kinds are: {', '.join(KINDS)}.")
    # Else a curator could end a dispute by reopening, or by trying labels until the two agree.
    if event.kind in (*OWN_KINDS, "undo") and resolve(history).stage == DISPUTED:
        raise UserError(
            f"The two reviews of {event.document} differ, so they stand until a lead settles it."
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
        check_principal(payload.get("concept"), resolve(history).seen_by(event.curator).accepted)
    elif event.kind == "override":
        _check_words(payload.get("warning"), "An override needs the warning that it answers.")
        _check_words(payload.get("reason"), "An override needs a reason.")
    elif event.kind == "hold":
        _check_words(payload.get("comment"), "Say in a comment why the document is on hold.")
        if resolve(history).seen_by(event.curator).done:
            raise UserError(f"{event.document} is done. Reopen it to put it on hold.")
    elif event.kind == "undo":
        own = [earlier.id for earlier in history if earlier.curator == event.curator]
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
    if all(e.curator in (made.curator, IMPORTER) for e in standing(history[place + 1 :])):
        return True
    after = resolve([*history, Event("undo", made.document, made.curator, {"target": target})])
    return (after.stage, after.reviews) == (found.stage, found.reviews)


def check_not_stale(event: Event, history: Sequence[Event], seen: int) -> None:
    """`seen` counts the events that the curator was shown. Work on other labels may go ahead."""
    curator = event.curator
    if event.kind == "done":
        _check_no_unseen_import(event, history, seen)
    unseen = {e.id: e.curator for e in history[seen:] if e.curator not in (curator, IMPORTER)}
    if not unseen:
        return
    believed, actual, wanted = (
        resolve(events).seen_by(curator)
        for events in ([e for e in history if e.id not in unseen], history, [*history, event])
    )
    theirs, mine = _changes(believed, actual), _changes(actual, wanted)
    if event.kind == "order":
        clash = believed.accepted != actual.accepted
    else:
        # Done vouches for the whole set, whichever of the two said it.
        clash = bool(theirs & mine or (theirs and mine and "done" in theirs | mine))
    if clash:
        names = " and ".join(dict.fromkeys(unseen.values()))
        raise UserError(
            f"{names} changed {event.document} meanwhile, so your decision was not saved. "
            "Look at it again, and repeat the decision if you still mean it."
        )


def _check_no_unseen_import(event: Event, history: Sequence[Event], seen: int) -> None:
    known = [*history[:seen], *(e for e in history[seen:] if e.kind != "import")]
    believed, actual = (resolve(events).seen_by(event.curator) for events in (known, history))
    if set(actual.accepted) - set(believed.accepted):
        raise UserError(
            f"An import added labels to {event.document} meanwhile. Look at it again, then finish."
        )


def _changes(old: State, new: State) -> set[Any]:
    fields = {n for n in ("done", "principal", "hold") if getattr(old, n) != getattr(new, n)}
    labels = (set(old.accepted) ^ set(new.accepted)) | (set(old.rejected) ^ set(new.rejected))
    warnings = {key for key, _ in old.overrides.items() ^ new.overrides.items()}
    return fields | {("label", c) for c in labels} | {("warning", key) for key in warnings}


def _check_words(value: object, if_missing: str) -> None:
    if not isinstance(value, str) or not value.strip():
        raise UserError(if_missing)
    if len(value) > _LONGEST_COMMENT:
        raise UserError(f"A comment or reason can have at most {_LONGEST_COMMENT:,} characters.")
