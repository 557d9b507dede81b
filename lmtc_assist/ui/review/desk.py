"""The server's half of the desk.

The browser owns the focus and sends a request with every decision not yet acknowledged, the
document that it wants and what its picker asks. Each reply answers one request in full, so a
lost reply, a repeated request or a restarted server does no harm.
"""

import zlib
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import streamlit as st

from lmtc_assist.documents import fingerprint
from lmtc_assist.errors import StorageError
from lmtc_assist.project import Document, Filter, Project, UserError
from lmtc_assist.store.decisions import Event
from lmtc_assist.suggest.engine import COMBINED
from lmtc_assist.ui import session
from lmtc_assist.ui.review import cards
from lmtc_assist.ui.widgets import component

_SCRIPTS = ("outbox", "text", "rows", "picker", "layout", "desk")
_AHEAD = 3
_preparing = ThreadPoolExecutor(1, "prepare")


@st.fragment
def desk(project: Project) -> None:
    key = f"desk-{zlib.crc32(bytes(project.folder))}"
    request = (st.session_state.get(key) or {}).get("request") or {}
    reply = {
        "project": key,
        "folder": project.folder.name,
        "turn": request.get("turn"),
        **_record(project, request),
    }
    if request.get("leave") in ("documents", "taxonomy", "training") and "blocked" not in reply:
        on_graph = {"document": request["document"]} if request["leave"] == "taxonomy" else {}
        session.go(request["leave"], **on_graph)
    reply |= _view(project, request)
    if query := request.get("query"):  # Under `streamlit run`, which has no lookup route.
        reply["choices"] = cards.choices(project, query)
    scripts = ("dom.js", *(f"review/{name}.js" for name in _SCRIPTS))
    mount = component("review_desk", scripts, ("review/desk.css",))
    mount(key=key, data=reply, on_request_change=lambda: None)


def _record(project: Project, request: dict[str, Any]) -> dict[str, Any]:
    """Store decisions in order. One that the disk refuses stays in the browser, with the rest."""
    settled: list[str] = []
    refused = None
    for sent in request.get("events", ()):
        event = Event(
            sent["kind"], sent["document"], session.curator(), sent["payload"], sent["id"]
        )
        try:
            project.review.record(event)
        except StorageError as error:
            return {"settled": settled, "refused": refused, "blocked": str(error)}
        except UserError as error:
            refused = str(error)
        settled.append(event.id)
    return {"settled": settled, "refused": refused}


def _view(project: Project, request: dict[str, Any]) -> dict[str, Any]:
    wanted = request.get("document") if request else st.query_params.get("document")
    document = project.document(wanted) if wanted else None
    missing = f"The project has no document {wanted!r}." if wanted and not document else None
    if document is None and (waiting := project.review.queue()):
        document = project.document(waiting[0])
    if document is None:
        st.query_params.pop("document", None)
    elif st.query_params.get("document") != document.id:
        st.query_params["document"] = document.id

    suggester = project.suggesting.current(wait=False)
    engine = request["engine"] if request.get("engine") in suggester.engines else COMBINED
    # Typing in the picker changes none of this, and must not wait for it.
    state = (suggester, engine, document and document.id, project.revision(), session.curator())
    remembered = st.session_state.get("desk_view")
    if remembered is None or remembered[0] != state:
        view = {
            "engine": engine,
            "engines": suggester.engines,
            "calibrated": suggester.calibrated,
            "model": project.suggesting.version,
            "notes": project.suggesting.notes,
            "release": project.data.release.number,
            "progress": {"done": project.count(Filter(done=True)), "total": project.count()},
        }
        if document is not None:
            view |= cards.decisions_and_suggestions(project, suggester, document, engine)
            view["undoable"] = [
                e.id for e in project.review.undoable(document.id, session.curator())
            ]
            if request.get("document") != document.id:
                _preparing.submit(_prepare_next, project)
        remembered = st.session_state["desk_view"] = (state, view)
    shown = document and _document_card(document, request.get("have"))
    return {**remembered[1], "document": shown, "missing": missing}


def _document_card(document: Document, have: int | None) -> dict[str, Any]:
    """The text is left out when the browser has it, since it may run to megabytes."""
    stamp = zlib.crc32(f"{document.id}\n{document.title}\n{document.text}".encode())
    return {
        "id": document.id,
        "stamp": stamp,
        "fingerprint": fingerprint(document.text),
        "title": document.title,
        "text": None if have == stamp else document.text,
        "fictional": document.metadata.get("fictional") is True,
    }


def _prepare_next(project: Project) -> None:
    suggester = project.suggesting.current()
    for document_id in project.review.queue(_AHEAD):
        if document := project.document(document_id):
            suggester.prepare(document)
