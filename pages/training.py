"""Training: make model versions, watch them learn, and choose among them."""

import streamlit as st

from lmtc_assist.ui import outcomes, session
from lmtc_assist.ui.training import adaptation, display, progress, starting, versions
from lmtc_assist.ui.widgets import heading

project = session.enter_project()
display.style()
project.training.collect()

heading("Training", starting.summary(project))
with st.container():
    versions.warnings(project)
    left, right = st.columns([5, 7], border=True)
with left:
    starting.start_card(project)
with right:
    progress.job_card(project)
with st.container():
    outcomes.show()

parts = {
    "Versions": versions.version_list,
    "Adapt a task": adaptation.task_chooser,
    "Schedule": starting.schedule_form,
    "Jobs": progress.history,
}
tabs = st.tabs(list(parts), key="training_tab", on_change="rerun")
for tab, draw in zip(tabs, parts.values(), strict=True):
    if tab.open:
        with tab:
            draw(project)
