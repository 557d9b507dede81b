"""Hand documents to curators, and record their decisions."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

from sqlite_utils import Database

from lmtc_assist.documents import Document, Mark
from lmtc_assist.errors import StorageError, UserError
from lmtc_assist.project import settings
from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.review import language, sampling, staleness, validation
from lmtc_assist.project.review.staleness import Seen
from lmtc_assist.store.documents import documents
from lmtc_assist.store.review import concealing, log, queue
from lmtc_assist.store.review.decisions import (
    ABOUT_A_CONCEPT,
    ABOUT_WORDS,
    APART,
    DISPUTED,
    IMPORTER,
    UNRESOLVED,
    Event,
    State,
    derive,
    person,
    resolve,
    reviewers,
    same_person,
    standing,
)
from lmtc_assist.suggest.index import Hidden

_LEAVING = ("done", "skip", "hold")


@dataclass(frozen=True, slots=True)
class Assignment:
    """A document as one curator should see it: in a double review, with only their decisions."""

    document: Document
    state: State
    blind: bool
    """Whether to show no suggestions."""
    double: bool
    taken_by: str | None
    """Who else is at work on it, if that leaves no room for this curator."""
    disputed: bool = False
    """Whether its two reviews differ, so that it can only be read until a lead settles it."""
    recused: bool = False
    """Whether this curator has read its first review, and so cannot give the second."""
    events: int = 0
    """How many events of the document's log this shows."""
    without_model: bool = False
    """Whether a trained model may have learned the first review, and would give it away."""
    last_event: str | None = None
    """The id of the last of those `events`."""


class Review:
    def __init__(self, data: ProjectData) -> None:
        self._data = data

    def decide(self, document: str, kind: str, curator: str, **payload: Any) -> Event:
        """Record one decision, such as `decide("note-1", "accept", "ana", concept="E11.9")`."""
        event = Event(kind, document, curator, payload)
        return replace(event, payload=self._record(event, None, in_review=False).payload)

    def mark_words(self, document: str, curator: str, concept: str, words: str) -> Event:
        """Mark every place that has these words as support for one of the document's labels."""
        with self._data.store.read() as db:
            found = _stored(db, document)
        if not (marks := Mark.find(found, concept, words)):
            raise UserError(f"{document} does not have these words.")
        return self.decide(
            document, "mark", curator, concept=concept, marks=marks, fingerprint=found.fingerprint
        )

    def record(self, event: Event) -> None:
        """Check an event and put it on disk. Replaying its id changes nothing.

        It is refused if it goes against what another curator did since this one's last `open`.
        """
        self._record(event, None, in_review=False)

    def hand_in(self, event: Event, seen: Seen | None) -> None:
        """`record`, for the Review page, where a finished document must be reopened first.

        It is refused if it goes against anything that its tab has not `seen`, under whatever name.
        """
        self._record(event, seen, in_review=True)

    def news(self, document: str, curator: str, seen: Seen) -> str | None:
        """What has changed in a document since a tab drew it, in a sentence."""
        return staleness.news(self.history(document), seen, curator, self._data.release.taxonomy)

    def _record(self, event: Event, seen: Seen | None, in_review: bool) -> Event:
        validation.check_name(event.curator)
        release, document = self._data.release, event.document
        with self._data.store.write() as db:
            history = log.history(db, document)
            if any(earlier.id == event.id for earlier in history):
                return event
            if (text := documents.fingerprint_of(db, document)) is None:
                raise UserError(f"The project has no document {document!r}.")
            if event.kind == "done" and event.payload.get("fingerprint", text) != text:
                raise UserError(f"The text of {document} was replaced meanwhile, so it stays open.")
            if seen:
                staleness.check_not_lost(event, history, seen)
            validation.check_decision(event, history, release.taxonomy)
            event = replace(event, curator=resolve(history).spelling(event.curator))
            if not seen and (shown := queue.claim_of(db, document, event.curator).seen) is not None:
                seen = Seen(shown)
            if "marks" in event.payload or event.kind in ABOUT_WORDS:
                replaced = staleness.replaced_fields(event, history, seen, text)
                event = validation.with_checked_marks(event, _stored(db, document), replaced)
            if seen:
                staleness.check(event, history, seen, release.taxonomy)
            if in_review:
                validation.check_open(event, history)
                event = _with_decided(event, history)
            if event.kind == validation.LANGUAGE:
                event = language.correct(db, event, _stored(db, document), self._data.language)
            _draw_for_double(db, document)
            log.append(db, replace(event, payload={"release": release.number, **event.payload}))
            if event.kind in _LEAVING:
                queue.release(db, event.curator, document)
        return event

    def next(self, curator: str) -> str | None:
        """Claim a curator's next document: the one that they already have, or the first free."""
        validation.check_name(curator)
        # On a full disk the documents must still be readable.
        with suppress(StorageError), self._data.store.write(durable=False) as db:
            found = _upcoming(db, curator, 1)
            if found:
                _claim(db, found[0], curator)
            return found[0] if found else None
        return next(iter(self.upcoming(curator, 1)), None)

    def upcoming(self, curator: str, limit: int = 1) -> list[str]:
        """What `next` would give this curator, in turn. Nothing is claimed."""
        with self._data.store.read() as db:
            return _upcoming(db, curator, limit)

    def open(self, document_id: str, curator: str) -> Assignment | None:
        """Show a curator a document, and claim it for them if it is free."""
        validation.check_name(curator)
        with self._data.store.read() as db:
            assignment, seen = _assign(db, document_id, curator)
            claim = queue.claim_of(db, document_id, curator)
            to_claim = not claim.fresh and queue.is_free(db, document_id, curator)
        if assignment and (to_claim or claim.seen != seen):
            with suppress(StorageError), self._data.store.write(durable=False) as db:
                if queue.is_free(db, document_id, curator):
                    _claim(db, document_id, curator)
                assignment, seen = _assign(db, document_id, curator)
                if assignment:
                    queue.mark_seen(db, document_id, curator, seen)
        return assignment

    def peek(self, document_id: str, curator: str) -> Assignment | None:
        """`open`, without claiming the document or noting that it was seen."""
        with self._data.store.read() as db:
            return _assign(db, document_id, curator)[0]

    def release(self, curator: str) -> None:
        """Give up a curator's claim without waiting for it to lapse."""
        with self._data.store.write(durable=False) as db:
            queue.release(db, curator)

    def queue(self, limit: int = 1) -> list[str]:
        """The ids of the next documents to review, whoever may have claimed them."""
        with self._data.store.read() as db:
            return queue.waiting(db, limit)

    def history(self, document: str) -> list[Event]:
        with self._data.store.read() as db:
            return log.history(db, document)

    def state(self, document: str, curator: str | None = None) -> State:
        """A document's labels as one curator left them or, by default, resolved over all."""
        return derive(self.history(document), curator)

    def undoable(self, document: str, curator: str) -> list[Event]:
        """A curator's standing decisions on a document, oldest first."""
        history = self.history(document)
        own = [e for e in standing(history) if same_person(e.curator, curator)]
        return [e for e in own if e.kind in validation.KINDS and validation.can_undo(e.id, history)]

    def visible_history(self, document: str, curator: str) -> tuple[list[Event], bool]:
        """Its log less what would spoil this curator's review, and whether that is anything."""
        with self._data.store.read() as db:
            history, (found, _) = log.history(db, document), _assign(db, document, curator)
        visible = _visible(history, curator, blind=found is not None and found.blind)
        return visible, len(visible) < len(history)

    def conceals(self, document: str, curator: str, lead: bool) -> bool:
        """Whether showing its labels outside Review would spoil a blind or a double review."""
        with self._data.store.read() as db:
            found, _ = _assign(db, document, curator)
            hidden = resolve(log.history(db, document)).hides_from(curator)
        return found is not None and (found.blind or hidden or (found.double and not lead))

    def blind_sample(self) -> Hidden:
        """Tells the documents whose blind review may not have ended."""
        share = settings.Settings(self._data).get().blind_share
        return lambda d: not d.done and sampling.in_blind_sample(d.fingerprint, share)

    def events(self) -> Iterator[Event]:
        """The whole decision log, oldest first."""
        with self._data.store.read() as db:
            yield from log.all_events(db)


def _stored(db: Database, document: str) -> Document:
    if (found := documents.get(db, document)) is None:
        raise UserError(f"The project has no document {document!r}.")
    return found


def _visible(history: Sequence[Event], curator: str, blind: bool = False) -> list[Event]:
    found = resolve(history)
    # The first reviewer is not shown the second's work either: they can still change their own.
    apart = found.stage == APART and person(curator) not in found.recused

    def is_hidden(event: Event) -> bool:
        if blind and (event.kind == "machine" or event.payload.get("machine")):
            return True
        return apart and concealing.is_anothers(event.kind, event.curator, curator)

    return [event for event in history if not is_hidden(event)]


def _with_decided(event: Event, history: Sequence[Event]) -> Event:
    """Complete the list in a `done`: a tab knows only the suggestions that it showed itself."""
    shown = event.payload.get("shown")
    if event.kind != "done" or not isinstance(shown, list) or event.payload.get("blind"):
        return event
    listed = [entry.get("id") for entry in shown if isinstance(entry, dict)]
    decided = {
        e.payload["concept"]: e.payload["score"]
        for e in standing(_visible(history, event.curator))
        if e.kind in ABOUT_A_CONCEPT and "score" in e.payload
    }
    earlier = [{"id": c, "score": score} for c, score in decided.items() if c not in listed]
    return replace(event, payload={**event.payload, "shown": [*earlier, *shown]})


def _upcoming(db: Database, curator: str, limit: int) -> list[str]:
    return queue.upcoming(db, curator, limit, settings.read(db).queue_order == "informative")


def _claim(db: Database, document_id: str, curator: str) -> None:
    _draw_for_double(db, document_id)
    queue.claim(db, document_id, curator)


def _draw_for_double(db: Database, document_id: str) -> None:
    """The draw is logged, so that a later change of the share cannot alter what it led to."""
    share, text = settings.read(db).double_share, documents.fingerprint_of(db, document_id)
    if share and text and sampling.is_due_for_double(text, share, log.history(db, document_id)):
        log.append(db, Event("double", document_id, IMPORTER, {"share": share}))


def _assign(db: Database, document_id: str, curator: str) -> tuple[Assignment | None, int]:
    """With how many events it takes to cover everything that others have done."""
    stored, text = documents.get(db, document_id), documents.fingerprint_of(db, document_id)
    if stored is None or text is None:
        return None, 0
    history = log.history(db, document_id)
    found = resolve(history)
    state, double = found.seen_by(curator), found.stage in UNRESOLVED
    if blind := sampling.is_blind(text, settings.read(db).blind_share, history, found, curator):
        state = replace(state, machine=())  # They are suggestions too.
    document = replace(
        stored,
        labels=state.accepted if state.done else None,
        known=() if state.done else state.accepted,
        rejected=state.rejected,
        principal=state.principal,
        machine=state.machine,
        marks=state.marks,
        wrong_marks=state.wrong_marks,
    )
    seated = [*queue.holders(db, document_id), *(found.finished if double else ())]
    others = list({person(n): n for n in seated if not same_person(n, curator)}.values())
    disputed = found.stage == DISPUTED
    taken_by = others[0] if len(others) > double and not (state.done or disputed) else None
    recused = person(curator) in found.recused
    theirs = (n for n, event in enumerate(history, 1) if not same_person(event.curator, curator))
    # Training skips a lone first review, but it had what was decided before the double review.
    before = reviewers(takewhile(lambda event: event.kind != "double", standing(history)))
    learned = found.hides_from(curator) and any(not same_person(n, curator) for n in before)
    last = history[-1].id if history else None
    shown = Assignment(
        document, state, blind, double, taken_by, disputed, recused, len(history), learned, last
    )
    return shown, max(theirs, default=0)
