"""The "never suggest" marks: on a concept's card, and as a list."""

import math

import streamlit as st

from lmtc_assist.project import Exclusion, UserError
from lmtc_assist.ui import session
from lmtc_assist.ui.taxonomy.context import Json, PageContext
from lmtc_assist.wording import counted

_REFUSAL = "never_suggest_refusal"
_PAGE = 100
_ABOUT = (
    "No engine suggests these concepts, but a curator can still search for them and assign them."
)


def on_card(context: PageContext, concept: str) -> tuple[list[Json], Json]:
    """The card's tag, if the concept is never suggested, and its section."""
    marks = context.project.never_suggested.covering(concept)
    own = next((mark for mark in marks if mark.concept == concept), None)
    buttons = [_button("Suggest again", "lift", concept)] if own else []
    if not marks and context.taxonomy[concept].offered:
        buttons.append(_button("Mark this concept", "concept", concept))
    if context.outline.size(concept) and not any(mark.branch for mark in marks):
        buttons.append(_button("Mark the branch", "branch", concept))
    section = {
        "title": "Never suggest",
        "texts": [f"Marked: {_extent(context, own)}."] if own else [],
        "entries": [
            context.entry(mark.concept) | {"figure": "marked branch"}
            for mark in marks
            if mark is not own
        ],
        "buttons": buttons if session.is_lead() else [],
    }
    tag = {"text": "Never suggested", "colour": "#e5484d", "link": context.place.link(view="never")}
    return [tag] if marks else [], section


def listing(context: PageContext) -> Json:
    marks, lead = context.project.never_suggested.marked(), session.is_lead()
    pages = math.ceil(len(marks) / _PAGE)
    page = context.place.page_of(pages)
    how = "To mark a concept or a branch, open its card." if lead else "A lead marks them."
    return {
        "about": f"{_ABOUT} {how}",
        "pager": context.place.pager(page, pages),
        "rows": [
            context.entry(mark.concept, view="map")
            | {
                "extent": _extent(context, mark),
                "button": _button("Suggest again", "lift", mark.concept) if lead else None,
            }
            for mark in marks[(page - 1) * _PAGE : page * _PAGE]
        ],
    }


def act(asked: Json) -> None:
    """Carry out a button."""
    try:
        session.require_lead()
        never = session.home().open(st.session_state["project"]).never_suggested
        concept, action = str(asked.get("concept")), asked.get("action")
        if action == "lift":
            never.lift(concept)
        else:
            never.mark(concept, branch=action == "branch")
    except UserError as error:
        st.session_state[_REFUSAL] = str(error)


def refusals() -> list[str]:
    """Why the last button did nothing, once."""
    return [st.session_state.pop(_REFUSAL)] if _REFUSAL in st.session_state else []


def _button(label: str, action: str, concept: str) -> Json:
    return {"label": label, "never": {"action": action, "concept": concept}}


def _extent(context: PageContext, mark: Exclusion) -> str:
    if context.taxonomy[mark.concept].retired:
        return "retired"
    below = counted(context.outline.size(mark.concept), "concept")
    return f"the branch, with {below} below" if mark.branch else "this concept alone"
