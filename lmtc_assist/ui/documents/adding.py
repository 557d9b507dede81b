"""Upload files or paste a text."""

from collections.abc import Callable

import streamlit as st

from lmtc_assist.project import Project, describe_documents
from lmtc_assist.project.progress import OnProgress
from lmtc_assist.ui import background, session
from lmtc_assist.ui.documents import mapping
from lmtc_assist.ui.uploads import save_uploads
from lmtc_assist.ui.widgets import note, notice


def topic(project: Project) -> str:
    return f"importing into {project.folder}"


@st.dialog("Upload documents", width="large")
def upload(project: Project) -> None:
    files = st.file_uploader("Files", accept_multiple_files=True, label_visibility="collapsed")
    if not files:
        note(
            f"{describe_documents()} A table of ids and labels without text labels the documents "
            "that are already here."
        )
        return
    columns = mapping.choose(project, files)
    partial = bool(columns) and st.radio(
        "The labels in these files are",
        [False, True],
        format_func=lambda p: "Partial: review the documents" if p else "Complete: mark them done",
        horizontal=True,
    )
    if st.button("Import", type="primary"):
        scratch, paths = save_uploads(files)
        chosen = (columns.get(file.file_id) for file in files)
        mapped = {path: found for path, found in zip(paths, chosen, strict=True) if found}

        def add(progress: OnProgress) -> None:
            with scratch:
                project.add(*paths, columns_by_file=mapped, partial=partial, progress=progress)

        _start(project, "Importing", add)


@st.dialog("Paste a document", width="large")
def paste(project: Project) -> None:
    with st.form("paste", border=False, enter_to_submit=False):
        left, right = st.columns([3, 1])
        title = left.text_input("Title", placeholder="Optional")
        name = right.text_input("Id", placeholder="Optional")
        text = st.text_area("Text", height=260)
        submitted = st.form_submit_button("Add document", type="primary")
    if submitted and not (text.strip() or title.strip()):
        notice("error", "The text and the title are empty.")
    elif submitted:
        given = text, title.strip(), name.strip()
        _start(project, "Adding", lambda progress: project.imports.add_text(*given, progress))


def start_telling(project: Project, stage: str, task: Callable[[OnProgress], list[str]]) -> None:
    """Run a task whose result is a message with its details, which the page shows at the end."""
    session.require_lead()
    told: list[str] = []
    st.session_state[topic(project)] = told
    background.start(topic(project), stage, lambda progress: told.extend(task(progress)))
    st.rerun()


def _start(project: Project, stage: str, task: background.Task) -> None:
    session.require_lead()
    st.session_state[topic(project)] = project.imports.last_batch()
    background.start(topic(project), stage, task)
    st.rerun()
