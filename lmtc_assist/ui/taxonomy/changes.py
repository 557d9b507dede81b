"""Add to the taxonomy or import a release, with a preview before anything is stored."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from lmtc_assist.project.editing import Editor, Preview
from lmtc_assist.project.importing import OnProgress
from lmtc_assist.taxonomy.changes import KINDS
from lmtc_assist.ui import background, session
from lmtc_assist.ui.taxonomy.scene import Scene
from lmtc_assist.ui.uploads import save_uploads
from lmtc_assist.ui.widgets import counted, figures, grid_height, heading, note, notice

_FORMS = {"concept": "Concept", "synonym": "Synonym", "branch": "Branch", "release": "New release"}
_MOST_ROWS = 500
_MOST_DOCUMENTS = 5
_NAMED = "Label, code or id"
_OUTLINE = "Polar affairs\n  Icebreaker | ice-class vessel\n  Research station\n    Winter crew"

Draft = Callable[[], Preview]


@dataclass
class _Desk:
    """One browser's change in hand. Background work fills it in, so it is no widget state."""

    preview: Preview | None = None
    outcome: str = ""
    applied: int = 0


def view(scene: Scene) -> None:
    editor, topic = scene.project.editor, f"changing {scene.project.folder}"
    if not session.is_lead():
        notice("info", "Only a lead can change the taxonomy.")
        _history(scene, editor, "")
        return
    desk: _Desk = st.session_state.setdefault(topic, _Desk())
    left, right = st.columns([2, 3], gap="medium")
    with left, st.container(border=True):
        draft = _form(scene, editor, desk)

    def work_out(_progress: OnProgress) -> None:
        desk.preview = draft() if draft else None

    def apply(_progress: OnProgress) -> None:
        preview, desk.preview = desk.preview, None
        if preview:
            reopened = editor.apply(preview)
            queue = f" {counted(reopened, 'document')} returned to the queue." if reopened else ""
            desk.outcome, desk.applied = f"Applied: {preview.source}.{queue}", desk.applied + 1
            scene.project.suggesting.current()

    if draft:
        desk.preview, desk.outcome = None, ""
        background.start(topic, "Working out the changes", work_out)
    with right:
        if background.watch(topic):
            return
        if desk.preview is None:
            _history(scene, editor, desk.outcome)
        elif choice := _preview(desk.preview):
            if choice == "apply":
                session.require_lead()
                background.start(topic, "Applying the changes", apply)
            else:
                desk.preview = None
            st.rerun()


def _form(scene: Scene, editor: Editor, desk: _Desk) -> Draft | None:
    """The chosen form, and the change that it asks for once it is submitted."""
    place = scene.place
    st.session_state["change_kind"] = kind = place.add if place.add in _FORMS else "concept"
    st.segmented_control(
        "What to add",
        list(_FORMS),
        format_func=_FORMS.__getitem__,
        key="change_kind",
        required=True,
        on_change=lambda: st.query_params.update(add=st.session_state["change_kind"]),
        label_visibility="collapsed",
        width="stretch",
    )
    with st.form(f"{kind}-{desk.applied}", border=False):
        draft = {
            "concept": _concept_form,
            "synonym": _synonym_form,
            "branch": _branch_form,
            "release": _release_form,
        }[kind](scene, editor)
        return draft if st.form_submit_button("Preview", type="primary") else None


def _concept_field(scene: Scene, label: str, placeholder: str) -> str:
    """Starts at the chosen concept. Its label stands for its id, which no twin can confuse."""
    chosen = scene.place.concept
    shown = scene.name(chosen) if chosen else ""
    typed = st.text_input(label, shown, placeholder=placeholder)
    return chosen if typed == shown else typed


def _parent_field(scene: Scene) -> str:
    return _concept_field(scene, "Under", f"{_NAMED}; empty for the top")


def _concept_form(scene: Scene, editor: Editor) -> Draft:
    label = st.text_input("Label", max_chars=300)
    under = _parent_field(scene)
    synonyms = st.text_area("Synonyms, one a line", height=80)
    scope_note = st.text_input("Scope note", placeholder="Optional")
    concept_id = st.text_input("Id", placeholder="Optional", max_chars=300)
    return lambda: editor.preview_concept(
        label, under, synonyms.splitlines(), scope_note, concept_id
    )


def _synonym_form(scene: Scene, editor: Editor) -> Draft:
    concept = _concept_field(scene, "Concept", _NAMED)
    synonyms = st.text_area("Synonyms, one a line", height=140)
    note("Synonyms are searched and matched in documents at once, and outlast new releases.")
    return lambda: editor.preview_synonyms(concept, synonyms.splitlines())


def _branch_form(scene: Scene, editor: Editor) -> Draft:
    under = _parent_field(scene)
    outline = st.text_area("Outline", placeholder=_OUTLINE, height=170)
    note("One concept a line, indented below its parent. Synonyms follow a | and are parted by ;")
    files = st.file_uploader("Or a taxonomy file", accept_multiple_files=True)
    if files:
        return _with_files(files, lambda paths: editor.preview_files(paths, under))
    return lambda: editor.preview_outline(outline, under)


def _release_form(_scene: Scene, editor: Editor) -> Draft:
    files = st.file_uploader("The publisher's files", accept_multiple_files=True)
    note(
        "Concepts that the release lacks are retired, never removed, and their documents return "
        "to the queue with a successor proposed. Concepts and synonyms added here are kept."
    )
    return _with_files(files, editor.preview_release)


def _with_files(files: Sequence[UploadedFile], read: Callable[[list[Path]], Preview]) -> Draft:
    def draft() -> Preview:
        scratch, paths = save_uploads(files)
        with scratch:
            return read(paths)

    return draft


def _preview(preview: Preview) -> str | None:
    """Show a preview. Returns "apply" or "discard" once one is chosen."""
    with st.container(horizontal=True, vertical_alignment="center"):
        heading("Preview", preview.source, level=2)
        discard = st.button("Discard")
        apply = st.button("Apply", type="primary", disabled=not preview.changes)
    if preview.warnings:
        notice("warning", "Check before you apply:", *preview.warnings[:12])
    if preview.changes:
        touched = {"documents touched": preview.touches, "return to the queue": preview.reopens}
        figures({name: f"{count:,}" for name, count in (preview.counts | touched).items()})
        _changes_table(preview)
    else:
        notice("info", "The project already has all of this.")
    return "apply" if apply else "discard" if discard else None


def _changes_table(preview: Preview) -> None:
    found = preview.changes
    if len(preview.counts) > 1:
        kind = st.pills("Show", list(preview.counts), label_visibility="collapsed")
        found = [change for change in found if kind in (None, KINDS[change.kind])]
    rows = [
        {
            "Change": KINDS[change.kind],
            "Concept": change.label,
            "Id": change.concept,
            "Detail": change.detail,
            **_documents(preview.documents.get(change.concept, [])),
        }
        for change in found[:_MOST_ROWS]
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


def _history(scene: Scene, editor: Editor, outcome: str) -> None:
    if outcome:
        notice("success", outcome)
    if retired := editor.retired_in_use():
        about = "Their documents keep them until a curator decides. Review proposes the successor."
        heading(f"Retired concepts in use: {len(retired):,}", about, level=3)
        rows = [
            {
                "Concept": scene.name(concept),
                "Use instead": "; ".join(map(scene.name, scene.successors(concept))),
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
