"""Upload files or paste a text."""

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from lmtc_assist import formats
from lmtc_assist.documents import fingerprint
from lmtc_assist.project import Columns, Document, Project, UserError
from lmtc_assist.project.importing import OnProgress
from lmtc_assist.ui import background, session
from lmtc_assist.ui.uploads import save_uploads
from lmtc_assist.ui.widgets import note, notice

_ROLES = {
    "id": "Id",
    "text": "Text",
    "title": "Title",
    "labels": "Labels",
    "known": "Known labels",
}
_MOST_PREVIEWS = 5


def topic(project: Project) -> str:
    return f"importing into {project.folder}"


@st.dialog("Upload documents", width="large")
def upload(project: Project) -> None:
    files = st.file_uploader("Files", accept_multiple_files=True, label_visibility="collapsed")
    if not files:
        note(
            "Text, PDF, Word and HTML files are one document each. CSV, Excel and JSON Lines hold "
            "one a row, and archives hold many. A table of ids and labels without text labels the "
            "documents that are already here."
        )
        return
    tables = [(file, found) for file in files if (found := _preview(file))]
    columns = {file.file_id: _map_columns(file, found) for file, found in tables[:_MOST_PREVIEWS]}
    if len(tables) > _MOST_PREVIEWS:
        note(f"The other {len(tables) - _MOST_PREVIEWS} tables are read by their headings.")
    partial = bool(tables) and st.radio(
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
    if submitted and not text.strip():
        notice("error", "The text is empty.")
    elif submitted:
        document = Document(name.strip() or fingerprint(text)[:12], text, title.strip())
        _start(project, "Adding", lambda progress: project.add(document, progress=progress))


def _start(project: Project, stage: str, task: background.Task) -> None:
    session.require_lead()
    st.session_state[topic(project)] = project.imports.last_batch()
    background.start(topic(project), stage, task)
    st.rerun()


def _preview(file: UploadedFile) -> formats.Preview | None:
    """A file that cannot be read has no preview; importing it reports the cause."""
    previews = st.session_state.setdefault("previews", {})
    if file.file_id not in previews:
        scratch, (path,) = save_uploads([file])
        with scratch:
            try:
                previews[file.file_id] = formats.preview(formats.Source(path, path.name))
            except UserError:
                previews[file.file_id] = None
    return previews[file.file_id]


def _map_columns(file: UploadedFile, preview: formats.Preview) -> Columns | None:
    """None if nothing is changed: the guess knows only a file's start, and a key may come later."""
    with st.container(border=True):
        note(file.name)
        rows = [{name: value[:200] for name, value in row.items()} for row in preview.rows[:3]]
        st.dataframe(pd.DataFrame(rows, columns=preview.columns), hide_index=True)
        chosen = {}
        *places, last = st.columns(len(_ROLES) + 1)
        for place, (role, label) in zip(places, _ROLES.items(), strict=True):
            guess = getattr(preview.guess, role)
            chosen[role] = place.selectbox(
                label,
                [None, *preview.columns],
                index=preview.columns.index(guess) + 1 if guess in preview.columns else 0,
                format_func=lambda column: "(none)" if column is None else column,
                key=f"{file.file_id}-{role}",
            )
        key = f"{file.file_id}-separator"
        separator = last.text_input("Label separator", placeholder="Detect", key=key)
    columns = Columns(**chosen, separator=separator or None)
    return None if columns == preview.guess else columns
