"""The Lexicon view: look up and define abbreviations, and see the project's changes."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from lmtc_assist.project import UserError
from lmtc_assist.project.taxonomy.lexicon import Edit, ProjectLexicon
from lmtc_assist.ui import outcomes, session
from lmtc_assist.ui.taxonomy.context import PageContext
from lmtc_assist.ui.widgets import heading, note, notice

_LISTED = 25
_LONGEST = 200


def view(context: PageContext) -> None:
    lexicon, key = context.project.lexicon, f"lexicon-{context.place.project}"
    if not lexicon.exists:
        notice("info", "This project's taxonomy and language have no lexicon.")
        return
    with st.container():
        outcomes.show()
    left, right = st.columns([2, 3], gap="medium")
    with left, st.container(border=True):
        _abbreviation(lexicon, key)
    with right:
        _changes(context, key)


def _abbreviation(lexicon: ProjectLexicon, key: str) -> None:
    about = "They are spelled out before matching and search. A model wrote the starter list."
    heading("Abbreviations", about, level=3)
    short = st.text_input(
        "Abbreviation", placeholder="Type one and press Enter", max_chars=_LONGEST, key=key
    ).strip()
    if not short:
        return
    if senses := lexicon.senses(short):
        how = "is read as" if len(senses) == 1 else "is read, by its context, as one of"
        notice("info", f"“{short}” {how}:", *senses)
    else:
        notice("info", f"The lexicon has no abbreviation “{short}”.")
    field = f"{key}-expansion-{short}"

    def define() -> str:
        return lexicon.expand(short, st.session_state[field])

    with st.form(f"{field}-form", clear_on_submit=True, border=False):
        label = "In this project it always means"
        st.text_input(label, max_chars=_LONGEST, key=field, disabled=not session.is_lead())
        with st.container(horizontal=True):
            session.lead_button("Define", submits=True, type="primary", on_click=_as_lead(define))
            remove = _as_lead(partial(lexicon.unexpand, short))
            session.lead_button("Remove", not senses, submits=True, on_click=remove)


def _changes(context: PageContext, key: str) -> None:
    lexicon = context.project.lexicon
    edits = [(edit, _describe(context, edit)) for edit in reversed(lexicon.edits())]
    about = "A concept's wordings are on its card. Revert drops every change to the same words."
    heading(f"Changes in this project: {len(edits):,}", about, level=3)
    if len(edits) > _LISTED:
        typed = st.text_input("Filter the changes", key=f"{key}-filter").casefold()
        edits = [(edit, text) for edit, text in edits if typed in text.casefold()]
    for edit, text in edits[:_LISTED]:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.text(text, width="stretch")
            revert = _as_lead(partial(lexicon.revert, edit.words))
            session.lead_button("Revert", key=f"{key}-{edit!r}", on_click=revert)
    if len(edits) > _LISTED:
        note(f"The latest {_LISTED} of {len(edits):,}.")


def _describe(context: PageContext, edit: Edit) -> str:
    if edit.kind == "abbreviation":
        change = (
            "is not read as an abbreviation" if edit.removed else f"is read as “{edit.meaning}”"
        )
    else:
        concept = context.name(edit.meaning) if edit.meaning in context.taxonomy else edit.meaning
        change = f"is no wording of {concept}" if edit.removed else f"suggests {concept}"
    return f"“{edit.words}” {change}"


def _as_lead(change: Callable[[], str]) -> Callable[[], None]:
    """A button's callback, which says what came of the change."""

    def carry_out() -> None:
        try:
            session.require_lead()
            outcomes.tell(change())
        except UserError as error:
            outcomes.tell(str(error), "error")

    return carry_out
