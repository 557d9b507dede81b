"""Documents: add, search, filter and export."""

import streamlit as st

from lmtc_assist.project import Filter
from lmtc_assist.ui import session
from lmtc_assist.ui.documents import adding, imports, listing
from lmtc_assist.ui.widgets import empty_state, heading

project = session.enter_project()
total, done = project.count(), project.count(Filter(done=True))

with st.container(horizontal=True, vertical_alignment="center"):
    heading("Documents", f"{done:,} done, {total - done:,} to review" if total else "")
    history = total and st.button("Imports", icon=":material/history:", type="tertiary")
    export = total and st.button("Export", icon=":material/download:")
    paste = st.button("Paste", icon=":material/content_paste:")
    upload = st.button("Upload", icon=":material/upload:", type="primary")

with st.container():
    imports.outcomes(project)
    imports.conflicts(project)

if total:
    which = listing.filters(project)
    listing.table(project, which)
else:
    what_next = "Upload text, PDF, Word, HTML, CSV, Excel or JSON Lines files, or paste a text."
    with empty_state("No documents yet", what_next):
        upload |= st.button("Choose files", type="primary")

if upload:
    adding.upload(project)
elif paste:
    adding.paste(project)
elif export:
    listing.export(project, which)
elif history:
    imports.history(project)
