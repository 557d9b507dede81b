"""What the parts of the Team page share."""

from collections.abc import Callable
from html import escape

import streamlit as st

from lmtc_assist.project import Project, UserError
from lmtc_assist.resources import ASSETS
from lmtc_assist.ui import outcomes, session
from lmtc_assist.ui.training import display as tables

LISTED = 50
TAB = "team_tab"


def style() -> None:
    tables.style()
    st.html(ASSETS / "team.css")


def namer(project: Project) -> Callable[[str], str]:
    """Names a concept by its code and its label in the display language."""
    taxonomy, language = project.taxonomy, project.settings.get().display_language

    def name(concept_id: str) -> str:
        if concept_id not in taxonomy:
            return concept_id
        concept = taxonomy[concept_id]
        return f"{concept.notation} {concept.translations.get(language, concept.label)}".strip()

    return name


def line(strong: str, plain: str = "", faint: str = "") -> None:
    """Users' text, in up to three weights."""
    parts = zip(("b", "span", "small"), (strong, plain, faint), strict=True)
    inner = "".join(f"<{tag}>{escape(text)}</{tag}>" for tag, text in parts if text)
    st.html(f'<div class="lm-line">{inner}</div>')


def as_lead(action: Callable[[], object], success: str | None = None) -> None:
    """A button's callback. It acts on what was drawn, which others may have changed since."""
    try:
        session.require_lead()
        action()
    except UserError as error:
        outcomes.tell(str(error), "error")
    else:
        if success:
            outcomes.tell(success)


def history_button(document: str, key: str) -> None:
    def show() -> None:
        st.query_params["document"] = document
        st.session_state[TAB] = "History"

    st.button("History", key=key, icon=":material/history:", on_click=show)


def review_button(document: str, key: str) -> None:
    if st.button("Open in Review", key=key, icon=":material/checklist:"):
        session.go("review", document=document)
