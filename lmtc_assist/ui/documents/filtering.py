"""The filters, order and page of the list of documents, which outlast Back and a reload."""

import re
import secrets
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Literal

import streamlit as st

from lmtc_assist.project import Filter, Project
from lmtc_assist.ui import session
from lmtc_assist.ui.auth import identity

_STATUSES = {
    "All": Filter(),
    "Open": Filter(done=False),
    "Done": Filter(done=True),
    "On hold": Filter(held=True),
    "Machine-assigned": Filter(machine=True),
}
ORDERS = {
    "Oldest first": ("added", False),
    "Newest first": ("added", True),
    "Id, A to Z": ("id", False),
    "Id, Z to A": ("id", True),
    "Title, A to Z": ("title", False),
    "Title, Z to A": ("title", True),
    "Open first": ("status", False),
    "Done first": ("status", True),
    "Fewest labels": ("labels", False),
    "Most labels": ("labels", True),
}
_PARAMETER = "list"
_TOKEN = re.compile(r"[0-9a-f]{16}")


@dataclass
class View:
    """What one browser tab lists.

    Its URL holds only the token: a URL reaches the browser's history and any proxy's log, and
    what is typed here may be a patient's name.
    """

    token: str
    search: str = ""
    label: str = ""
    concept: str | None = None
    status: str = "All"
    order: str = "Oldest first"
    page: int = 1
    which: Filter | None = None
    """What `page` is a page of."""

    @property
    def parameters(self) -> dict[str, str]:
        return {_PARAMETER: self.token}

    def key(self, field: str) -> str:
        """The key of the widget for a field. One that is new on the page starts at its value."""
        st.session_state.setdefault(key := f"{field}-{self.token}", getattr(self, field))
        return key


@lru_cache(maxsize=10_000)
def _stored(_project: Path, token: str) -> View:
    return View(token)


def current_view(project: Project) -> View:
    """The view that the URL names, or else this session's last. A link to a concept starts anew."""
    last = f"list of {project.folder}"
    concept = st.query_params.get("concept")
    token = st.query_params.get(_PARAMETER) or st.session_state.get(last, "")
    if concept or not _TOKEN.fullmatch(token):
        token = secrets.token_hex(8)
    st.session_state[last] = token
    view = _stored(project.folder, token)
    if concept:
        known = concept in project.taxonomy
        view.label = project.taxonomy[concept].label if known else concept
        view.concept = concept
    if st.query_params.get(_PARAMETER) != token:
        st.query_params.from_dict({"project": st.session_state["project"], **view.parameters})
    return view


def filters(project: Project, view: View) -> Filter:
    with st.container(horizontal=True, vertical_alignment="center"):
        view.search = st.text_input(
            "Search documents",
            placeholder="Search titles, text and ids",
            icon=":material/search:",
            label_visibility="collapsed",
            key=view.key("search"),
        ).strip()
        view.concept = _concept(project, view)
        view.status = (
            st.segmented_control(
                "Status",
                list(_STATUSES),
                required=True,
                label_visibility="collapsed",
                key=view.key("status"),
            )
            or "All"
        )
        view.order = st.selectbox(
            "Order", list(ORDERS), label_visibility="collapsed", width=150, key=view.key("order")
        )
    order, descending = ORDERS[view.order]
    which = replace(
        _STATUSES[view.status],
        search=view.search,
        branch=view.concept,
        order=order,
        descending=descending,
    )
    if which.branch or which.machine:
        # A match would tell a blind reviewer what the model chose, or one curator what another did.
        lead, share = session.is_lead(), project.settings.get().blind_share
        which = replace(which, less_blind=share, unresolved=lead, blind=lead)
        which = replace(which, reader=identity.curator())
    if which != view.which:
        view.which, view.page = which, 1
    return which


def _concept(project: Project, view: View) -> str | None:
    typed = st.text_input(
        "Label",
        placeholder="With a label: name or code",
        icon=":material/sell:",
        label_visibility="collapsed",
        width=230,
        key=view.key("label"),
    ).strip()
    chosen, view.label = view.concept if typed == view.label else None, typed
    if not typed:
        return None
    return choose_concept(project, typed, chosen, "Concept", f"concept-{view.token}", 240) or typed


def choose_concept(
    project: Project,
    typed: str,
    chosen: str | None,
    label: str,
    key: str,
    width: int | Literal["stretch"],
    groups_last: bool = False,
) -> str | None:
    """A select box of the concepts closest to what is typed, if there are any."""
    taxonomy = project.taxonomy
    hits = [hit.concept for hit in project.search_concepts(typed)]
    # The search leaves out a retired concept, which documents may still have.
    found = [c for c in (typed, chosen) if c and c in taxonomy and c not in hits] + hits
    if not found:
        return None
    found = sorted(dict.fromkeys(found), key=lambda c: groups_last and not taxonomy[c].assignable)
    start = chosen or typed
    return st.selectbox(
        label,
        found,
        found.index(start) if start in found else 0,
        format_func=lambda c: f"{taxonomy[c].label} ({taxonomy[c].notation or c})",
        label_visibility="collapsed",
        width=width,
        key=f"{key}-{hash(typed)}",
    )
