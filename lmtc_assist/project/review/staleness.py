"""Refuse a decision that would overwrite, or vouch for, what its curator has not seen."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from lmtc_assist.errors import UserError
from lmtc_assist.store.review.decisions import (
    ABOUT_A_CONCEPT,
    IMPORTER,
    Event,
    State,
    resolve,
    same_person,
)
from lmtc_assist.store.review.marks import same_since
from lmtc_assist.taxonomy import Taxonomy


@dataclass(frozen=True, slots=True)
class Seen:
    """How much of a document's log one browser tab, or one program, has on view."""

    events: int
    own: Collection[str] | None = None
    """The ids of the decisions that a tab has made since. None for all under the curator's name."""
    last: str | None = None
    """The id of the last of those `events`. A restored log may grow to the same length again."""

    def is_lost(self, history: Sequence[Event]) -> bool:
        """Whether the log lacks something that is on view, as it may after a restore."""
        ids = [event.id for event in history]
        if len(ids) < self.events or (self.last and self.last not in ids):
            return True
        return any(made not in ids for made in self.own or ())

    def missed(self, history: Sequence[Event], curator: str) -> list[Event]:
        later = [event for event in history[self.events :] if event.curator != IMPORTER]
        if self.own is None:
            return [event for event in later if not same_person(event.curator, curator)]
        return [event for event in later if event.id not in self.own]


def check_not_lost(event: Event, history: Sequence[Event], seen: Seen) -> None:
    """A verdict on one concept stands by itself. Any other decision builds on what is on view."""
    if event.kind not in ABOUT_A_CONCEPT and seen.is_lost(history):
        raise UserError(f"{_lost(event.document)} Your last decision was not saved.")


def replaced_fields(
    event: Event, history: Sequence[Event], seen: Seen | None, fingerprint: str
) -> set[str]:
    """The fields that have changed since the event's marks were made, as far as can be told."""
    stated = event.payload.get("fingerprint")
    if stated not in (None, fingerprint):
        return {"title", "text"}
    # The fingerprint vouches for the text, but says nothing of the title above it.
    unsure = ("title",) if stated else ("title", "text")
    return {field for field in unsure if seen and same_since(history, field) > seen.events}


def check(event: Event, history: Sequence[Event], seen: Seen, taxonomy: Taxonomy) -> None:
    """Work on other labels than those that changed may go ahead."""
    curator = event.curator
    if event.kind == "done":
        _check_no_unseen_import(event, history, seen.events)
    if not (missed := seen.missed(history, curator)):
        return
    believed, actual = _states(history, missed, curator)
    theirs = _changes(believed, actual)
    mine = _changes(actual, resolve([*history, event]).seen_by(curator))
    reordered = believed.accepted != actual.accepted
    if event.kind == "order":
        clash = reordered
    elif event.kind == "done":
        clash = bool(theirs - {"done"} or theirs & mine or (reordered and seen.own is not None))
    else:
        # Done vouches for the whole set, whichever of the two said it.
        clash = bool(theirs & mine or (theirs and mine and "done" in theirs | mine))
    if clash:
        raise UserError(
            f"{news(history, seen, curator, taxonomy)} Your last decision was not saved, and your "
            "earlier ones stand. Look at it again, and repeat the decision if you still mean it."
        )


def news(history: Sequence[Event], seen: Seen, curator: str, taxonomy: Taxonomy) -> str | None:
    """Who has changed what since, if anything has changed."""
    if history and seen.is_lost(history):
        return _lost(history[0].document)
    if not (missed := seen.missed(history, curator)):
        return None
    if not (what := "; ".join(_described(*_states(history, missed, curator), taxonomy))):
        return None
    names = dict.fromkeys(
        f"{curator}, in another tab or browser," if same_person(e.curator, curator) else e.curator
        for e in missed
    )
    return f"{' and '.join(names)} changed {missed[0].document} meanwhile: {what}."


def _lost(document: str) -> str:
    return (
        f"The project no longer has some decisions on {document} that this page showed: it may "
        "have been restored from a backup. Check its labels, now shown as they are stored."
    )


def _states(history: Sequence[Event], missed: Sequence[Event], curator: str) -> tuple[State, State]:
    """As the curator believes it to be, and as it is."""
    ids = {event.id for event in missed}
    known = [event for event in history if event.id not in ids]
    return resolve(known).seen_by(curator), resolve(history).seen_by(curator)


def _check_no_unseen_import(event: Event, history: Sequence[Event], seen: int) -> None:
    imports = [later for later in history[seen:] if later.kind == "import"]
    believed, actual = _states(history, imports, event.curator)
    if set(actual.accepted) - set(believed.accepted):
        raise UserError(
            f"An import added labels to {event.document} meanwhile. Look at it again, then finish."
        )


def _changes(old: State, new: State) -> set[Any]:
    fields = {n for n in ("done", "principal", "hold") if getattr(old, n) != getattr(new, n)}
    labels = (set(old.accepted) ^ set(new.accepted)) | (set(old.rejected) ^ set(new.rejected))
    warnings = {key for key, _ in old.overrides.items() ^ new.overrides.items()}
    return fields | {("label", c) for c in labels} | {("warning", key) for key in warnings}


def _described(old: State, new: State, taxonomy: Taxonomy) -> Iterator[str]:
    def name(concept: str) -> str:
        return taxonomy[concept].notation or taxonomy[concept].label

    decided_before, decided = {*old.accepted, *old.rejected}, {*new.accepted, *new.rejected}
    concepts = {
        "added": [c for c in new.accepted if c not in old.accepted],
        "removed": [c for c in old.accepted if c not in new.accepted],
        "rejected": [c for c in new.rejected if c not in decided_before],
        "took back the rejection of": [c for c in old.rejected if c not in decided],
    }
    yield from (f"{verb} {', '.join(map(name, ids))}" for verb, ids in concepts.items() if ids)
    if old.accepted != new.accepted and set(old.accepted) == set(new.accepted):
        yield "reordered the labels"
    if old.principal != new.principal:
        yield f"made {name(new.principal)} principal" if new.principal else "cleared the principal"
    if old.overrides != new.overrides:
        yield "changed the overrides"
    if old.hold != new.hold:
        yield "ended the hold" if new.hold is None else "put it on hold"
    if old.done != new.done:
        yield "marked it done" if new.done else "reopened it"
