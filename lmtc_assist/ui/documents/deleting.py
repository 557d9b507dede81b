"""Delete documents, once a lead has confirmed it."""

from textwrap import shorten

import streamlit as st

from lmtc_assist.project import Project
from lmtc_assist.ui.auth import identity
from lmtc_assist.ui.background import Outcome
from lmtc_assist.ui.documents import tasks
from lmtc_assist.ui.widgets import note, notice
from lmtc_assist.wording import counted

_NAMED = 8


@st.dialog("Delete documents")
def confirm(project: Project, ids: list[str]) -> None:
    if not identity.curator():
        identity.ask_name("A deletion is logged under it.")
        return
    found = list(project.summaries(ids).values())
    named = [f"{row.id}: {shorten(row.title, 60, placeholder='…')}" for row in found[:_NAMED]]
    if len(found) > _NAMED:
        named.append(f"and {len(found) - _NAMED:,} more")
    notice("warning", f"Delete {counted(len(found), 'document')}? This cannot be undone.", *named)
    if warnings := project.deletions.preview(ids).warnings:
        notice("warning", "Deleting also does this:", *warnings)
    note(
        "Their texts and labels leave the project, and the decision log keeps who decided what. "
        "Trained models keep what they learned until the next training."
    )
    with st.container(horizontal=True):
        if st.button("Delete for good", type="primary"):
            curator = identity.curator()

            def delete(_: object) -> Outcome:
                deletion = project.deletions.delete(ids, curator)
                return Outcome(deletion.summary, details=deletion.outcomes, stays=True)

            tasks.start(project, "Deleting", delete)
        if st.button("Cancel"):
            st.rerun()
