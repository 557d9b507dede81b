"""What the Review page shows a curator."""

import zlib
from dataclasses import asdict
from functools import partial
from typing import Any

from lmtc_assist.documents import Document
from lmtc_assist.project.insights.auditing import Audit
from lmtc_assist.project.review.cards import Card, Cards
from lmtc_assist.project.review.evidence.passages import evidence_card
from lmtc_assist.project.review.headings import Headings
from lmtc_assist.project.review.language import language_card
from lmtc_assist.project.review.principal import propose_principal
from lmtc_assist.project.review.reviewing import Assignment, Review
from lmtc_assist.project.review.suggestion_list import extension_card, proposals
from lmtc_assist.project.suggestions.suggesting import Suggesting, unlearned
from lmtc_assist.store.documents import documents
from lmtc_assist.store.documents.documents import Filter
from lmtc_assist.store.review import log
from lmtc_assist.suggest.engine import COMBINED, Suggester
from lmtc_assist.systems import SYSTEMS, CodeSystem
from lmtc_assist.text.languages import language_name, language_of, with_language

_MOST_HELD = 10
_WITHOUT_MODEL = "The model is left out: it may have learned the first review."


class Views:
    def __init__(
        self, review: Review, suggesting: Suggesting, audit: Audit, headings: Headings
    ) -> None:
        self._headings = headings
        self._review = review
        self._suggesting = suggesting
        self._audit = audit

    def view(
        self,
        cards: Cards,
        engine: str | None,
        assignment: Assignment | None,
        curator: str,
        cache: dict[str, Any],
    ) -> Card:
        """The last view is kept in `cache`, since a rerun of the page changes none of it."""
        suggester, model = self._suggesting.current(wait=False), self._suggesting.version
        with cards.data.store.read() as db:
            revision = log.latest(db)
        learned = suggester, revision, suggester.index.blocked, suggester.index.edits
        reading = assignment and self._reading(suggester, assignment)
        chosen = cards.language, cards.settings, suggester.index.never
        inputs = (*learned, engine, assignment, curator, *chosen, reading)
        if cache.get("inputs") != inputs:
            source: Card = {"model": model, "notes": self._suggesting.notes}
            if model and assignment and assignment.without_model:
                suggester = suggester.untrained()
                source = {"model": None, "notes": [_WITHOUT_MODEL]}
            engine = engine if engine and engine in suggester.engines else COMBINED
            if assignment and engine == COMBINED:
                language = language_of(assignment.document, suggester.index.language)
                if not suggester.has_learned(language):
                    notes = [f"{language_name(language)} not learned", unlearned(language)]
                    source = {"model": None, "notes": notes, "calibrated": False}
            view = self._compose(cards, suggester, engine, assignment, curator)
            cache.update(inputs=inputs, view=view | source | {"reading": reading})
        return cache["view"]

    def _reading(self, suggester: Suggester, assignment: Assignment) -> Card:
        document, blind = assignment.document, assignment.blind
        return language_card(suggester.index, self._suggesting.encoder, document, blind)

    def _compose(
        self,
        cards: Cards,
        suggester: Suggester,
        engine: str,
        assignment: Assignment | None,
        curator: str,
    ) -> Card:
        with cards.data.store.read() as db:
            finished, total = documents.count(db, Filter(done=True)), documents.count(db, Filter())
        frame = {
            "engine": engine,
            "engines": suggester.engines,
            "calibrated": suggester.calibrated,
            "release": cards.release.number,
            "language": cards.language,
            "languages": cards.languages,
            "system": _system_card(cards.system),
            "progress": {"done": finished, "total": total},
        }
        if assignment is None:
            return frame | {"held": _held(cards)}
        document, state, blind = assignment.document, assignment.state, assignment.blind
        labels = [cards.full(label) | extension_card(cards, label) for label in document.accepted]
        suggestions: list[Card] = []
        absent: list[Card] = []
        proposed = None
        if not blind:
            read = with_language(document, suggester.index.language)  # Not again for each label.
            for card in labels:
                found = suggester.explain(read, card["id"])
                card |= evidence_card(cards, document, card["id"], found)
            suggestions, absent = proposals(
                cards, suggester, self._audit, document, engine, finished
            )
            if "principal" in cards.system.actions and labels and not state.principal:
                headings = self._headings.of(document)
                mentions = partial(suggester.mentions, read)
                proposed = propose_principal(cards.system, document, headings, mentions)
        undoable = [] if state.done else self._review.undoable(document.id, curator)
        return frame | {
            "suggestions": suggestions,
            "absent": absent,
            "cutOff": cards.settings.cut_off if engine == COMBINED else 0,
            "labels": labels,
            "rejected": [cards.brief(concept) for concept in document.rejected],
            "marks": [mark.to_record() for mark in state.marks],
            "wrongMarks": [mark.to_record() for mark in state.wrong_marks],
            "warnings": cards.warnings(state),
            "principal": state.principal,
            "proposedPrincipal": proposed,
            "hold": state.hold,
            "done": state.done,
            "blind": blind,
            "double": assignment.double,
            "readOnly": _why_read_only(assignment),
            # The graph draws suggestions, and the labels of both curators of a double review.
            "graph": not (blind or assignment.double),
            "undoable": [event.id for event in undoable],
            "events": assignment.events,
            "lastEvent": assignment.last_event,
        }


def document_card(document: Document, have: int | None, headings: Headings) -> Card:
    """The text and its headings are left out when the browser has them: it may be megabytes."""
    stamp = zlib.crc32(f"{document.id}\n{document.title}\n{document.text}".encode())
    return {
        "id": document.id,
        "stamp": stamp,
        "fingerprint": document.fingerprint,
        "title": document.title,
        "text": None if have == stamp else document.text,
        "headings": None if have == stamp else headings.cards(document),
        "fictional": document.metadata.get("fictional") is True,
    }


def _why_read_only(assignment: Assignment) -> str | None:
    if assignment.disputed:
        return "Its two reviews differ, so you can only read it until a lead settles it."
    if assignment.recused:
        return "You have read its first review, so someone else must give the second."
    if assignment.taken_by:
        return f"{assignment.taken_by} is working on this document, so you can only read it."
    return None


def _system_card(system: CodeSystem) -> Card:
    note_kinds = {name: kind for other in SYSTEMS for name, kind in other.note_kinds.items()}
    return {
        "actions": dict(system.actions),
        "noteKinds": [{"kind": name, **asdict(kind)} for name, kind in note_kinds.items()],
        "showsContext": system.shows_context,
        "longLabels": system.long_labels,
    }


def _held(cards: Cards) -> list[Card]:
    with cards.data.store.read() as db:
        held = documents.page(db, Filter(held=True), _MOST_HELD, 0)
    return [{"id": summary.id, "hold": summary.hold} for summary in held]
