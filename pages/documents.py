"""Documents: add, search, filter, relabel, export and delete."""

import streamlit as st

from lmtc_assist.project import Filter
from lmtc_assist.ui import session
from lmtc_assist.ui.documents import (
    adding,
    deleting,
    exporting,
    filtering,
    imports,
    listing,
    preindexing,
    relabelling,
)
from lmtc_assist.ui.widgets import empty_state, heading, note

project = session.enter_project()
total, done, lead = project.count(), project.count(Filter(done=True)), session.is_lead()

with st.container(horizontal=True, vertical_alignment="center"):
    heading("Documents", f"{done:,} done, {total - done:,} to review" if total else "")
    manages = lead and total
    history = manages and st.button("Imports", icon=":material/history:", type="tertiary")
    preindex = manages and st.button("Pre-index", icon=":material/bolt:")
    relabel = manages and st.button("Relabel", icon=":material/sell:")
    export = manages and st.button("Export", icon=":material/download:")
    paste = lead and st.button("Paste", icon=":material/content_paste:")
    upload = lead and st.button("Upload", icon=":material/upload:", type="primary")

with st.container():
    if lead:
        imports.outcomes(project)
        imports.conflicts(project)

to_delete = []
if total:
    view = filtering.current_view(project)
    which = filtering.filters(project, view)
    to_delete = listing.table(project, which, view)
    if not lead:
        note("Only a lead can add, relabel, export or delete documents.")
else:
    what_next = "Upload text, PDF, Word, HTML, CSV, Excel or JSON Lines files, or paste a text."
    with empty_state("No documents yet", what_next if lead else "Ask a lead to add some."):
        upload |= lead and st.button("Choose files", type="primary")

if upload:
    adding.upload(project)
elif paste:
    adding.paste(project)
elif export:
    exporting.dialog(project, which)
elif preindex:
    session.require_lead()
    preindexing.dialog(project)
elif relabel:
    session.require_lead()
    relabelling.dialog(project, which)
elif to_delete:
    deleting.confirm(project, to_delete)
elif history:
    imports.history(project)
