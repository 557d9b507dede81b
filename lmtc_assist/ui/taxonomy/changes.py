"""Change the taxonomy or import a release, with a preview before anything is stored."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd
import streamlit as st

from lmtc_assist.project import UserError
from lmtc_assist.project.progress import OnProgress
from lmtc_assist.project.taxonomy.editing import STALE, Editor
from lmtc_assist.project.taxonomy.previews import Preview
from lmtc_assist.ui import background, session
from lmtc_assist.ui.taxonomy import forms
from lmtc_assist.ui.taxonomy.context import PageContext
from lmtc_assist.ui.widgets import figures, grid_height, heading, note, notice

_MOST_ROWS = 500
_MOST_DOCUMENTS = 5
_EDITED = "The form has changed since this preview, so nothing was applied. Preview it again."


@dataclass
class _Pending:
    """One browser's previewed change. Background work fills it in, so it is no widget state."""

    previewed: tuple[forms.Draft, Preview] | None = None
    applied: int = 0


def view(context: PageContext) -> None:
    editor, topic = context.project.editor, f"changing {context.project.folder}"
    if not session.is_lead():
        notice("info", "Only a lead can change the taxonomy.")
        _history(context, editor)
        return
    pending: _Pending = st.session_state.setdefault(topic, _Pending())
    left, right = st.columns([2, 3], gap="medium")
    with left, st.container(border=True):
        draft = forms.form(context, f"{context.place.project}-{pending.applied}")
        asked = draft and st.button("Preview", type="primary")

    def make_preview(_progress: OnProgress) -> None:
        pending.previewed = (draft, draft()) if draft else None

    def apply(preview: Preview) -> None:
        def store(_progress: OnProgress) -> background.Outcome:
            applied = editor.apply(preview)
            pending.applied += 1
            with suppress(UserError):  # The change is stored, and Review meets the same error.
                context.project.suggesting.load()
            return background.Outcome(f"Applied: {preview.source}. {applied.summary}", stays=True)

        session.require_lead()
        if pending.previewed:  # A double click applies it once.
            pending.previewed = None
            background.start(topic, "Applying the changes", store)
        st.rerun()

    if asked:
        pending.previewed = None
        background.start(topic, "Working out the changes", make_preview)
    with right:
        if background.watch(topic):
            return
        if pending.previewed is None:
            _history(context, editor)
            return
        previewed, preview = pending.previewed
        if not forms.is_same(previewed, draft) or editor.is_stale(preview):
            notice("warning", STALE if editor.is_stale(preview) else _EDITED)
            _history(context, editor)
        elif (choice := _preview(preview)) == "discard":
            pending.previewed = None
            st.rerun()
        elif choice and preview.question:
            _confirm(preview, apply)
        elif choice:
            apply(preview)


@st.dialog("Retire concepts")
def _confirm(preview: Preview, apply: Callable[[Preview], None]) -> None:
    notice("warning", preview.question or "", *preview.warnings[:1])
    note("If a concept comes back, its documents are finished again, unless they were worked on.")
    with st.container(horizontal=True):
        if st.button("Retire", type="primary"):
            apply(preview)
        if st.button("Cancel"):
            st.rerun()


def _preview(preview: Preview) -> str | None:
    """Show a preview. Returns "apply" or "discard" once one is chosen."""
    with st.container(horizontal=True, vertical_alignment="center"):
        heading("Preview", preview.source, level=2)
        discard = st.button("Discard")
        apply = st.button("Apply", type="primary", disabled=preview.is_empty)
    if preview.warnings:
        notice("warning", "Check before you apply:", *preview.warnings[:12])
    if preview.is_empty:
        notice("info", "The project already has all of this.")
    else:
        touched = {"documents touched": preview.touches, "return to the queue": preview.reopens}
        touched |= {"finished again": preview.restores} if preview.restores else {}
        figures({name: f"{count:,}" for name, count in (preview.counts | touched).items()})
    if preview.changes:
        _changes_table(preview)
    return "apply" if apply else "discard" if discard else None


def _changes_table(preview: Preview) -> None:
    kinds, shown = preview.by_kind, None
    if len(kinds) > 1:
        shown = st.pills("Show", list(kinds), label_visibility="collapsed")
    found = [(kind, change) for kind in kinds if shown in (None, kind) for change in kinds[kind]]
    rows = [
        {
            "Change": kind,
            "Concept": change.label,
            "Id": change.concept,
            "Detail": change.detail,
            **_documents(preview.documents.get(change.concept, [])),
        }
        for kind, change in found[:_MOST_ROWS]
    ]
    _table(rows, order=["Change", "Id", "Concept", "Documents", "Detail", "Such as"])
    with st.container(horizontal=True, vertical_alignment="center"):
        note(f"The first {_MOST_ROWS} of {len(found):,}." if len(found) > _MOST_ROWS else "")
        st.download_button(
            "Download every change",
            lambda: "".join(json.dumps(row) + "\n" for row in preview.rows()),
            "changes.jsonl",
            type="tertiary",
            icon=":material/download:",
            on_click="ignore",
        )


def _history(context: PageContext, editor: Editor) -> None:
    if retired := editor.retired_in_use():
        about = "Their documents keep them until a curator decides. Review proposes the successor."
        heading(f"Retired concepts in use: {len(retired):,}", about, level=3)
        rows = [
            {
                "Concept": context.name(concept),
                "Use instead": "; ".join(map(context.name, context.outline.successors(concept))),
                **_documents(retired[concept]),
            }
            for concept in sorted(retired, key=lambda c: -len(retired[c]))[:_MOST_ROWS]
        ]
        _table(rows, order=["Concept", "Documents", "Use instead", "Such as"], most=6)
    heading("Releases", "Every change is previewed first, and never rewrites a decision.", level=3)
    releases = [
        {"Release": number, "Time (UTC)": time[:16].replace("T", " "), "Source": source}
        for number, time, source in editor.releases()
    ]
    _table(releases, most=4 if retired else 12)


def _documents(ids: list[str]) -> dict[str, object]:
    return {"Documents": len(ids), "Such as": ", ".join(ids[:_MOST_DOCUMENTS])}


def _table(rows: Sequence[object], order: list[str] | None = None, most: int = 9) -> None:
    wide = st.column_config.TextColumn(width=260)
    st.dataframe(
        pd.DataFrame(rows),
        hide_index=True,
        column_order=order,
        column_config={"Concept": wide},
        height=grid_height(min(len(rows), most)),
    )
