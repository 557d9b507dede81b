"""Review: one document and its suggestions at a time."""

import streamlit as st

from lmtc_assist.ui import session
from lmtc_assist.ui.auth import identity
from lmtc_assist.ui.review.component import review_component
from lmtc_assist.ui.widgets import empty_state

project = session.enter_project()

if not project.count():
    with empty_state("Nothing to review yet", "Add documents, and they will queue up here."):
        if st.button("Add documents", type="primary"):
            session.go("documents")
    st.stop()

identity.require_name()
if not project.suggesting.ready:
    with st.spinner("Indexing the taxonomy and the finished documents…"):
        project.suggesting.load()
    st.rerun()
review_component(project)
