"""A lead compares the reviews of a document, and chooses its labels."""

import re
import zlib
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from lmtc_assist.project import Document, Project, Resolution, State, UserError
from lmtc_assist.ui.auth import identity
from lmtc_assist.ui.team import display, marked_words
from lmtc_assist.ui.widgets import empty_state, note, notice

_STAGES = {"Reviews differ": "disputed", "Second review to come": "apart"}
_NOTHING = {
    "disputed": ("Nothing to settle", "A document comes here when its two reviews differ."),
    "apart": ("No document waits for a second review", "One can be settled here without it."),
}
_LONGEST_TEXT = 200_000
_SETTLED = "team_settled"
_NO_PRINCIPAL = ""


def differences(project: Project) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        which = st.segmented_control(
            "Which", list(_STAGES), default="Reviews differ", label_visibility="collapsed"
        )
        stage = _STAGES.get(which or "", "disputed")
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
    # With the next document's form in its place, a double click would settle that one too.
    if settled := st.session_state.get(_SETTLED, {}).get(project.folder):
        with empty_state(*settled):
            st.button(
                "Continue", type="primary", on_click=partial(st.session_state.pop, _SETTLED, None)
            )
        return
    if chosen is None or (document := project.document(chosen)) is None:
        with empty_state(*_NOTHING[stage]):
            return
    shown, reader = project.team.resolution(chosen), identity.curator()
    hidden = not reader or shown.hides_from(reader)
    left, right = st.columns(2)
    with left.container(border=True, height=440):
        reviews = {} if hidden else shown.finished
        marked_words.text(document, reviews, display.namer(project), _LONGEST_TEXT)
        if len(document.text) > _LONGEST_TEXT:
            note("The rest of the text is in Review.")
    with right:
        if not reader:
            identity.ask_name("Settling is logged under it.")
        elif hidden:
            _offer_to_recuse(project, chosen, shown)
        else:
            _form(project, document, shown)


def _offer_to_recuse(project: Project, document: str, shown: Resolution) -> None:
    with st.container(border=True):
        display.line(
            f"The review by {' and '.join(shown.finished)} is hidden",
            "You could still give the second review. To settle the document without one, you must "
            "read the first, and then you can no longer review it.",
        )
        with st.container(horizontal=True):
            display.review_button(document, "second-review")
            st.button(
                "Read it, and give up the second review",
                on_click=display.as_lead,
                args=[partial(project.team.recuse, document, identity.curator())],
            )


def _form(project: Project, stored: Document, shown: Resolution) -> None:
    document, reviews, name = stored.id, shown.finished, display.namer(project)
    quoted = marked_words.by_label(stored, reviews)
    concepts = list(dict.fromkeys(c for review in reviews.values() for c in review.accepted))
    agreed = {c for c in concepts if all(c in review.accepted for review in reviews.values())}
    marked = {review.principal for review in reviews.values() if review.principal}
    proposed = None if len(marked) > 1 else next(iter(marked), _NO_PRINCIPAL)
    called = project.system.actions.get("principal", "principal label")
    # New reviews get new widgets, or ticks meant for the old ones would stay.
    form = f"settle-{zlib.crc32(repr((document, reviews)).encode())}"
    discard = f"discard-{zlib.crc32(repr(shown.in_progress).encode())}"

    def field(key: str, default: Any = None) -> Any:
        return st.session_state.get(f"{form}-{key}", default)

    def choice() -> tuple[list[str], str | None]:
        kept = [c for c in concepts if field(f"keep-{c}", c in agreed)]
        offered = (c for c in (field("principal"), proposed) if c in (_NO_PRINCIPAL, *kept))
        return kept, next(offered, None)

    def settle() -> None:
        if project.folder in st.session_state.get(
            _SETTLED, {}
        ):  # The second click of a double click.
            return
        kept, principal = choice()
        if principal is None and kept:
            raise UserError(f"Choose the {called}, or None.")
        principal = principal or None
        warnings = project.team.warnings(shown, kept, principal)
        reasons = {w.key: why for w in warnings if (why := field(f"reason-{w.key}", "").strip())}
        lead = identity.curator()
        project.team.settle(document, lead, kept, principal, shown, reasons, field(discard, False))
        told = f"Its labels: {'; '.join(map(name, kept)) or 'none'}."
        told += "".join(f" The review that {n} had begun is discarded." for n in shown.in_progress)
        st.session_state[_SETTLED] = {project.folder: (f"{document} is settled", told)}

    with st.container(border=True):
        note("Tick the labels that the document should have. The others become rejections.")
        with st.container(height=290 if len(concepts) > 5 else "content", border=False, gap=None):
            for concept in sorted(concepts, key=agreed.__contains__):
                with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                    st.checkbox(
                        f"Keep {_plain(name(concept))}",
                        concept in agreed,
                        key=f"{form}-keep-{concept}",
                        label_visibility="collapsed",
                    )
                    words = ("", name(concept)) if concept in agreed else (name(concept), "")
                    display.line(*words, _verdicts(concept, reviews, quoted))
        kept, principal = choice()
        for warning in project.team.warnings(shown, kept, principal or None):
            notice("warning", warning.message)
            st.text_input(
                f"Reason to override: {_plain(warning.message)}",
                placeholder="Change the labels, or give a reason to override",
                key=f"{form}-reason-{warning.key}",
                label_visibility="collapsed",
            )
        if shown.in_progress:
            _in_progress(shown.in_progress, name)
            st.checkbox("Discard the review in progress", key=f"{form}-{discard}")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            if marked or "principal" in project.system.actions:
                st.session_state[f"{form}-principal"] = principal
                st.selectbox(
                    called.capitalize(),
                    [_NO_PRINCIPAL, *kept],
                    None,
                    format_func=lambda concept: name(concept) or "None",
                    key=f"{form}-principal",
                )
            st.button("Settle", key=form, type="primary", on_click=display.as_lead, args=[settle])


def _in_progress(reviews: dict[str, State], name: Callable[[str], str]) -> None:
    for curator, review in reviews.items():
        parts = {"Given": review.accepted, "Rejected": review.rejected}
        so_far = (f"{verb}: {'; '.join(map(name, ids))}" for verb, ids in parts.items() if ids)
        notice("warning", f"{curator} has begun a review, which settling discards.", *so_far)


def _plain(text: str) -> str:
    """A widget's label is Markdown even when hidden."""
    return " ".join(re.findall(r"[^\W_]+", text))


def _verdicts(concept: str, reviews: dict[str, State], quoted: dict[tuple[str, str], str]) -> str:
    def verdict(review: State) -> str:
        if concept in review.accepted:
            return "principal" if review.principal == concept else "given"
        return "rejected" if concept in review.rejected else "not given"

    words = [quoted.get((curator, concept)) for curator in reviews]
    verdicts = (f"{curator}: {verdict(review)}" for curator, review in reviews.items())
    lines = (", ".join(filter(None, parts)) for parts in zip(verdicts, words, strict=True))
    return ("\n" if any(words) else " · ").join(lines)
