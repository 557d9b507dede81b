"""Upload files or paste a text."""

from functools import partial

import streamlit as st

from lmtc_assist.project import Project
from lmtc_assist.project.formats import describe_documents
from lmtc_assist.project.progress import OnProgress
from lmtc_assist.ui.documents import mapping, tasks
from lmtc_assist.ui.uploads import save_uploads
from lmtc_assist.ui.widgets import note, notice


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
    is_partial = bool(columns) and st.radio(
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
                project.add(*paths, columns_by_file=mapped, partial=is_partial, progress=progress)

        tasks.start(project, "Importing", add, imports=True)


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
        add = partial(project.imports.add_text, text, title.strip(), name.strip())
        tasks.start(project, "Adding", add, imports=True)
