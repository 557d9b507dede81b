"""Mount Review's browser component, and answer its requests for a view.

The browser owns the focus and sends a request with the document that it wants. Each reply answers
one request in full, so a lost reply, a repeated request or a restarted server does no harm.
Decisions and the picker's queries come by `routes`.
"""

import zlib
from typing import Any

import streamlit as st

from lmtc_assist.project import Project
from lmtc_assist.project.background import queue_order
from lmtc_assist.ui import session
from lmtc_assist.ui.auth import access, identity
from lmtc_assist.ui.widgets import component

_SCRIPTS = (
    *("outbox", "connection", "client", "state", "rows", "details", "picker", "labelling"),
    *("absent", "language", "text/sections"),
    *("text/field", "text/view", "text/ticks", "text/marks", "text/mentions", "text/selection"),
    *("text/meanings", "text/find", "text/bar", "text/phrases"),
    *("alphabetic_index", "searches", "prompt", "checklist", "keys", "splitter", "layout"),
    "component",
)


@st.fragment
def review_component(project: Project) -> None:
    session.follow(project)
    curator = _curator(project)
    # The browser keeps unsent decisions under this key, and must not hand them to the next person.
    # Spelled otherwise, it would not find those that it kept before an upgrade.
    owner = curator.encode() if access.has_sign_in() else b""
    key = f"desk-{zlib.crc32(bytes(project.folder) + owner)}"
    request = (st.session_state.get(key) or {}).get("request") or {}
    if request.get("leave") in ("documents", "taxonomy", "training"):
        on_graph = {"document": request["document"]} if request["leave"] == "taxonomy" else {}
        session.go(request["leave"], **on_graph)
    _answer_offer(project, request)
    view = project.review_page.view(
        curator,
        request.get("document") if request else st.query_params.get("document"),
        request,
        auditing=st.query_params.get("queue") == "missing",
        cache=st.session_state.setdefault("review_cache", {}),
    )
    document = view["document"] and view["document"]["id"]
    _address(request, document)
    if document and request.get("document") != document:
        queue_order.refresh(project)
    reply = view | {
        "project": key,
        "folder": project.folder.name,
        "curator": curator,
        "lead": session.is_lead(),
        "turn": request.get("turn"),
    }
    scripts = ("dom.js", *(f"review/{name}.js" for name in _SCRIPTS))
    styles = ("review/component.css", "review/text/text.css", "review/alphabetic_index.css")
    mount = component("review_component", scripts, styles)
    mount(key=key, data=reply, on_request_change=lambda: None)


def _answer_offer(project: Project, request: dict[str, Any]) -> None:
    """Once, although the browser repeats its last answer with each request."""
    answer = request.get("encoder")
    if answer and st.session_state.get("review_encoder") != answer and session.is_lead():
        st.session_state["review_encoder"] = answer
        if answer["download"]:
            project.encoder.start_download()
        else:
            project.encoder.decline()


def _curator(project: Project) -> str:
    """Someone who gives their name must not find the document claimed under their last one."""
    curator = identity.curator()
    if (before := st.session_state.get("review_curator", curator)) != curator:
        project.review.release(before)
    st.session_state["review_curator"] = curator
    return curator


def _address(request: dict[str, Any], document: str | None) -> None:
    """Name the document in the address, which adds an entry to the browser's history.

    Back reruns the page with the last request, whose document must not overwrite the address.
    """
    repeated = request and st.session_state.get("review_turn") == request.get("turn")
    st.session_state["review_turn"] = request.get("turn")
    if repeated or request.get("addressed") or st.query_params.get("document") == document:
        return
    if document is None:
        del st.query_params["document"]
    else:
        st.query_params["document"] = document
