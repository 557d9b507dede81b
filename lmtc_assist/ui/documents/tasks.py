"""The Documents page's background work, which shares one progress bar and one message."""

import streamlit as st

from lmtc_assist.project import Project
from lmtc_assist.ui import background, session


def start(project: Project, stage: str, task: background.Task, imports: bool = False) -> None:
    """Close the dialog, and run the task. With `imports`, the page then shows their reports."""
    session.require_lead()
    st.session_state[_topic(project)] = project.imports.last_batch() if imports else None
    background.start(_topic(project), stage, task)
    st.rerun()


def watch(project: Project) -> int | None:
    """Show progress or an outcome. Once this tab's import has ended, gives the batch before it."""
    return None if background.watch(_topic(project)) else st.session_state.get(_topic(project))


def _topic(project: Project) -> str:
    return f"documents of {project.folder}"
