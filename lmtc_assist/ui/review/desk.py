"""The server's half of the desk.

The browser owns the focus and sends a request with the document that it wants. Where the HTTP
routes do not answer, the request also holds every decision not yet acknowledged and what the
picker asks. Each reply answers one request in full, so a lost reply, a repeated request or a
restarted server does no harm.
"""

import zlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import streamlit as st

from lmtc_assist.project import Project
from lmtc_assist.project.review import views
from lmtc_assist.project.review.cards import Cards
from lmtc_assist.project.review.choices import choices
from lmtc_assist.project.review.recording import record, seen_of
from lmtc_assist.project.review.reviewing import Assignment
from lmtc_assist.suggest.engine import COMBINED
from lmtc_assist.ui import session
from lmtc_assist.ui.auth import access, identity
from lmtc_assist.ui.insights import ordering
from lmtc_assist.ui.widgets import component

_SCRIPTS = (
    *("outbox", "connection", "line", "sheet", "text", "rows", "details", "picker"),
    *("searches", "prompt", "checklist", "keys", "layout", "desk"),
)
_AHEAD = 3
_WITHOUT_MODEL = "The model is left out: it may have learned the first review."
_preparing = ThreadPoolExecutor(1, "prepare")


@st.fragment
def desk(project: Project) -> None:
    session.follow(project)
    curator = _curator(project)
    # The browser keeps unsent decisions under this key, and must not hand them to the next person.
    owner = curator.encode() if access.has_sign_in() else b""
    key = f"desk-{zlib.crc32(bytes(project.folder) + owner)}"
    request = (st.session_state.get(key) or {}).get("request") or {}
    reply = {
        "project": key,
        "folder": project.folder.name,
        "curator": curator,
        "turn": request.get("turn"),
        **record(project, curator, request.get("events", ())),
    }
    if request.get("leave") in ("documents", "taxonomy", "training") and "blocked" not in reply:
        on_graph = {"document": request["document"]} if request["leave"] == "taxonomy" else {}
        session.go(request["leave"], **on_graph)
    cards = Cards(project, request.get("language"))
    reply |= _answer(cards, curator, request)
    if query := request.get("query"):
        reply["choices"] = choices(cards, query)
    scripts = ("dom.js", *(f"review/{name}.js" for name in _SCRIPTS))
    mount = component("review_desk", scripts, ("review/desk.css",))
    mount(key=key, data=reply, on_request_change=lambda: None)


def _curator(project: Project) -> str:
    """Someone who gives their name must not find the document claimed under their last one."""
    curator = identity.curator()
    if (before := st.session_state.get("desk_curator", curator)) != curator:
        project.review.release(before)
    st.session_state["desk_curator"] = curator
    return curator


def _answer(cards: Cards, curator: str, request: dict[str, Any]) -> dict[str, Any]:
    project, auditing = cards.project, st.query_params.get("queue") == "missing"
    wanted = request.get("document") if request else st.query_params.get("document")
    assignment = project.review.open(wanted, curator) if wanted else None
    missing = f"The project has no document {wanted!r}." if wanted and not assignment else None
    passed = request.get("passed", ())
    if assignment is None:
        chosen = _doubted(project, passed, 1) if auditing else _claim(project, curator, request)
        assignment = project.review.open(chosen[0], curator) if chosen else None
    document = assignment.document if assignment else None
    _address(request, document.id if document else None)
    news = None
    if document and document.id == request.get("onView") and (seen := seen_of(request)):
        news = project.review.news(document.id, curator, seen)

    answer = _view(cards, curator, request.get("engine"), assignment)
    if document and request.get("document") != document.id:
        ahead = (
            _doubted(project, passed, _AHEAD)
            if auditing
            else project.review.upcoming(curator, _AHEAD)
        )
        _preparing.submit(_prepare, project, ahead)
        ordering.refresh(project)
    return answer | {
        "document": document and views.document_card(document, request.get("have")),
        "missing": missing,
        "news": news,
        "auditing": auditing,
        "doubted": project.audit.count() if auditing else None,
    }


def _address(request: dict[str, Any], document: str | None) -> None:
    """Name the document in the address, which adds an entry to the browser's history.

    Back reruns the page with the last request, whose document must not overwrite the address.
    """
    repeated = request and st.session_state.get("desk_turn") == request.get("turn")
    st.session_state["desk_turn"] = request.get("turn")
    if repeated or request.get("addressed") or st.query_params.get("document") == document:
        return
    if document is None:
        del st.query_params["document"]
    else:
        st.query_params["document"] = document


def _claim(project: Project, curator: str, request: dict[str, Any]) -> list[str]:
    # A request still on its way when a document was skipped may have claimed it again.
    if project.review.upcoming(curator) == [request.get("onView")]:
        project.review.release(curator)
    return [claimed] if (claimed := project.review.next(curator)) else []


def _doubted(project: Project, passed: Sequence[str], limit: int) -> list[str]:
    return [d for d in project.audit.queue(len(passed) + limit) if d not in passed][:limit]


def _view(
    cards: Cards, curator: str, engine: str | None, assignment: Assignment | None
) -> dict[str, Any]:
    """Remembered, since a rerun of the page or typing in the picker changes none of it."""
    project = cards.project
    suggester, model = project.suggesting.current(wait=False), project.suggesting.version
    settings = cards.language, project.settings.get()
    state = (suggester, engine, assignment, project.revision(), curator, settings)
    remembered = st.session_state.get("desk_view")
    if remembered is None or remembered[0] != state:
        source: dict[str, Any] = {"model": model}
        if model and assignment and assignment.without_model:
            suggester, source = suggester.untrained(), {"model": None, "notes": [_WITHOUT_MODEL]}
        engine = engine if engine and engine in suggester.engines else COMBINED
        view = views.view(cards, suggester, engine, assignment, curator) | source
        remembered = st.session_state["desk_view"] = (state, view)
    return remembered[1]


def _prepare(project: Project, ids: list[str]) -> None:
    suggester = project.suggesting.current()
    for document_id in ids:
        if document := project.document(document_id):
            suggester.prepare(document)
