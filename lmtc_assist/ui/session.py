"""Who is looking at which project. Every page starts with `enter` or `enter_project`."""

from collections import Counter
from contextlib import suppress
from typing import Any

import streamlit as st

from lmtc_assist.project import Home, Project, UserError
from lmtc_assist.project.background import queue_order
from lmtc_assist.project.home import default_home
from lmtc_assist.resources import ASSETS
from lmtc_assist.ui import background
from lmtc_assist.ui.auth import identity, page_check
from lmtc_assist.ui.widgets import empty_state, notice

LEADS_ONLY = "Only a lead can do this."

_home: Home | None = None


def use_home(chosen: Home) -> None:
    global _home
    _home = chosen


def home() -> Home:
    global _home
    _home = _home or Home(default_home())
    return _home


def is_lead() -> bool:
    """Whether this browser may import, change the taxonomy, train, export and delete."""
    person = page_check.person()
    return person is None or person.lead


def require_lead() -> None:
    """Call it in the code that acts, since a hidden button is no guard."""
    if not is_lead():
        raise UserError(LEADS_ONLY)


def lead_button(label: str, disabled: bool = False, submits: bool = False, **options: Any) -> bool:
    """A button that a curator sees disabled, with the reason. `submits` is for one in a form."""
    if not is_lead():
        disabled, options["help"] = True, LEADS_ONLY
    return (st.form_submit_button if submits else st.button)(label, disabled=disabled, **options)


def choose(name: str) -> None:
    """Switch this browser to another project, and forget what was on view in the last."""
    if st.session_state.get("project") not in (None, name):
        st.query_params.clear()
    st.session_state["project"] = st.query_params["project"] = name


def go(page: str, **parameters: str) -> None:
    """Open another page of the current project."""
    parameters = {"project": st.session_state["project"], **parameters}
    st.switch_page(f"pages/{page}.py", query_params=parameters)


def enter() -> str | None:
    """The guard and the header of every page. Returns the current project's folder name."""
    page_check.check()
    st.html(ASSETS / "app.css")
    names = home().names()
    asked = st.query_params.get("project")
    if asked and asked not in names:
        notice("warning", f"There is no project {asked!r} here.")
    current = next(
        (n for n in (asked, st.session_state.get("project"), *names) if n in names), None
    )
    if current is not None:
        st.session_state["project"] = current
        if asked != current:
            st.query_params["project"] = current
    _header(names, current)
    return current


def enter_project() -> Project:
    """`enter`, for a page that needs a project."""
    name = enter()
    if name is None:
        with empty_state("No project yet", "A project holds a taxonomy and your documents."):
            if is_lead():
                st.page_link("pages/projects.py", label="Create a project", icon=":material/add:")
        st.stop()
    project = home().open(name)
    background.warm(project)
    queue_order.refresh(project)
    return project


def follow(project: Project) -> None:
    """For a fragment, which keeps its project: draw the page again if the folder was replaced."""
    with suppress(UserError):
        if home().open(st.session_state["project"]) is project:
            return
    st.rerun()


def _header(names: list[str], current: str | None) -> None:
    with st.container(key="header", horizontal=True, vertical_alignment="center", gap="small"):
        if current is not None:
            st.session_state["project_choice"] = current
            st.selectbox(
                "Project",
                names,
                format_func=titles(names).__getitem__,
                key="project_choice",
                on_change=lambda: choose(st.session_state["project_choice"]),
                label_visibility="collapsed",
                width=240,
            )
        identity.header_control()


def titles(names: list[str]) -> dict[str, str]:
    """A select box tells options apart by their text, so equal titles show their folders."""
    found = {name: name for name in names}
    for name in names:
        with suppress(UserError):
            found[name] = home().overview(name).title
    uses = Counter(found.values())
    return {n: title if uses[title] == 1 else f"{title} ({n})" for n, title in found.items()}
