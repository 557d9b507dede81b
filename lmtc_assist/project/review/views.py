"""What the desk shows a curator."""

import zlib

from lmtc_assist.project import Document, Filter, Project
from lmtc_assist.project.review.cards import Card, Cards
from lmtc_assist.project.review.reviewing import Assignment
from lmtc_assist.project.review.suggestion_list import proposals
from lmtc_assist.suggest.engine import COMBINED, Suggester

_MOST_HELD = 10


def view(
    cards: Cards, suggester: Suggester, engine: str, assignment: Assignment | None, curator: str
) -> Card:
    project = cards.project
    finished = project.count(Filter(done=True))
    frame = {
        "engine": engine,
        "engines": suggester.engines,
        "calibrated": suggester.calibrated,
        "notes": project.suggesting.notes,
        "release": project.data.release.number,
        "language": cards.language,
        "languages": cards.languages,
        "icd": project.checks.is_icd,
        "progress": {"done": finished, "total": project.count()},
    }
    if assignment is None:
        return frame | {"held": _held(project)}
    document, state, blind = assignment.document, assignment.state, assignment.blind
    labels = [cards.full(label) for label in document.accepted]
    if not blind:
        for card in labels:
            card |= cards.evidence(document, card["id"], suggester.explain(document, card["id"]))
    undoable = [] if state.done else project.review.undoable(document.id, curator)
    return frame | {
        "suggestions": [] if blind else proposals(cards, suggester, document, engine, finished),
        "cutOff": project.settings.get().cut_off if engine == COMBINED else 0,
        "labels": labels,
        "rejected": [cards.brief(concept) for concept in document.rejected],
        "warnings": cards.warnings(state),
        "principal": state.principal,
        "hold": state.hold,
        "done": state.done,
        "blind": blind,
        "double": assignment.double,
        "readOnly": _why_read_only(assignment),
        # The graph draws suggestions, and the labels that both curators of a double review chose.
        "graph": not (blind or assignment.double),
        "undoable": [event.id for event in undoable],
        "events": assignment.events,
    }


def document_card(document: Document, have: int | None) -> Card:
    """The text is left out when the browser has it, since it may run to megabytes."""
    stamp = zlib.crc32(f"{document.id}\n{document.title}\n{document.text}".encode())
    return {
        "id": document.id,
        "stamp": stamp,
        "fingerprint": document.fingerprint,
        "title": document.title,
        "text": None if have == stamp else document.text,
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


def _held(project: Project) -> list[Card]:
    return [{"id": s.id, "hold": s.hold} for s in project.page(Filter(held=True), _MOST_HELD)]
