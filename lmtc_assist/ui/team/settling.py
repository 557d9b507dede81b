"""A lead compares the reviews of a document, and chooses its labels."""

import re
import zlib
from collections.abc import Callable
from html import escape

import streamlit as st

from lmtc_assist.project import Project, UserError
from lmtc_assist.store.decisions import APART, DISPUTED, Resolution, State
from lmtc_assist.ui import identity
from lmtc_assist.ui.team import display
from lmtc_assist.ui.widgets import empty_state, note

_STAGES = {"Reviews differ": DISPUTED, "Second review to come": APART}
_NOTHING = {
    DISPUTED: ("Nothing to settle", "A document comes here when its two reviews differ."),
    APART: ("No document waits for a second review", "One can be settled here without it."),
}
_LONGEST_TEXT = 200_000


def differences(project: Project) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        which = st.segmented_control(
            "Which", list(_STAGES), default="Reviews differ", label_visibility="collapsed"
        )
        stage = _STAGES.get(which or "", DISPUTED)
        titles = project.summaries(project.team.to_settle(stage, display.LISTED))
        chosen = None
        if titles:
            chosen = st.selectbox(
                "Document",
                list(titles),
                format_func=lambda d: f"{d} · {titles[d].title}",
                label_visibility="collapsed",
            )
            display.history_button(chosen, "history")
    if chosen is None or (document := project.document(chosen)) is None:
        with empty_state(*_NOTHING[stage]):
            return
    left, right = st.columns(2)
    with left.container(border=True, height=440):
        st.html(f'<div class="lm-text">{escape(document.text[:_LONGEST_TEXT])}</div>')
        if len(document.text) > _LONGEST_TEXT:
            note("The rest of the text is in Review.")
    with right:
        _form(project, chosen, project.team.resolution(chosen))


def _form(project: Project, document: str, shown: Resolution) -> None:
    reviews, name = shown.finished, display.namer(project)
    concepts = list(dict.fromkeys(c for review in reviews.values() for c in review.accepted))
    agreed = {c for c in concepts if all(c in review.accepted for review in reviews.values())}
    # New reviews get new widgets, or ticks meant for the old ones would stay.
    form = f"settle-{zlib.crc32(repr((document, reviews)).encode())}"

    def settle() -> None:
        kept = [c for c in concepts if st.session_state[f"{form}-keep-{c}"]]
        principal = st.session_state.get(f"{form}-principal")
        if principal is None and any(review.principal in kept for review in reviews.values()):
            raise UserError("Choose the principal diagnosis.")
        project.team.settle(document, identity.curator(), kept, principal, shown)

    with st.form(form):
        note("Tick the labels that the document should have. The others become rejections.")
        with st.container(height=290 if len(concepts) > 5 else "content", border=False, gap=None):
            for concept in sorted(concepts, key=agreed.__contains__):
                with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                    # A widget's label is Markdown even when hidden.
                    plain = " ".join(re.findall(r"[^\W_]+", name(concept)))
                    st.checkbox(
                        f"Keep {plain}",
                        concept in agreed,
                        key=f"{form}-keep-{concept}",
                        label_visibility="collapsed",
                    )
                    words = ("", name(concept)) if concept in agreed else (name(concept), "")
                    display.line(*words, _verdicts(concept, reviews))
        with st.container(horizontal=True, vertical_alignment="bottom"):
            _principal(concepts, reviews, name, f"{form}-principal")
            st.form_submit_button(
                "Settle",
                type="primary",
                on_click=display.as_lead,
                args=(settle, f"{document} is settled."),
            )


def _principal(
    concepts: list[str], reviews: dict[str, State], name: Callable[[str], str], key: str
) -> None:
    marked = [review.principal for review in reviews.values() if review.principal]
    if marked:
        index = concepts.index(marked[0]) if len(set(marked)) == 1 else None
        st.selectbox("Principal diagnosis", concepts, index, format_func=name, key=key)


def _verdicts(concept: str, reviews: dict[str, State]) -> str:
    def verdict(review: State) -> str:
        if concept in review.accepted:
            return "principal" if review.principal == concept else "given"
        return "rejected" if concept in review.rejected else "not given"

    return " · ".join(f"{curator}: {verdict(review)}" for curator, review in reviews.items())
