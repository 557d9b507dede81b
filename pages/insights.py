"""Insights: how the suggestions fare with the curators, and what finished documents may lack."""

import streamlit as st

from lmtc_assist.ui import session
from lmtc_assist.ui.insights import accuracy, missing, overview
from lmtc_assist.ui.training import display

project = session.enter_project()
display.style()
sample = overview.top(project)

parts = {
    "Versions": accuracy.versions,
    "Groups and tasks": accuracy.groups_and_tasks,
    "Rejected and missed": accuracy.concepts,
}
if sample:
    left, right = st.columns([7, 5], border=True)
    with left:
        overview.pace_card(sample)
    with right:
        overview.calibration_card(sample)

names = [*parts, missing.TITLE] if sample else [missing.TITLE]
for name, tab in zip(names, st.tabs(names, key="insights_tab", on_change="rerun"), strict=True):
    if tab.open:
        with tab:
            if name in parts:
                parts[name](project, sample)
            else:
                missing.findings(project)
