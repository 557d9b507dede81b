"""Team: agreement, differences, holds, a document's history, and the project's settings."""

import streamlit as st

from lmtc_assist.ui import outcomes, session
from lmtc_assist.ui.team import display, history, overview, settings, settling
from lmtc_assist.ui.widgets import heading, notice

project = session.enter_project()
display.style()

with st.container(horizontal=True, vertical_alignment="center"):
    heading("Team")
    with st.container(width="content"):
        overview.totals(project)
linked = bool(st.query_params.get("document"))
with st.container():
    outcomes.show()
    overview.unfinished_deletion(project)
    if linked and not session.is_lead():
        notice("info", "Only a lead can read a document's history.")

parts = {
    "Agreement": overview.agreement,
    "Differences": settling.differences,
    "On hold": overview.holds,
    "History": history.history,
    "Settings": settings.form,
}
if not session.is_lead():  # Either would show a curator the other half of a double review.
    del parts["Differences"], parts["History"]
elif linked:
    st.session_state.setdefault(display.TAB, "History")
tabs = st.tabs(list(parts), key=display.TAB, on_change="rerun")
for tab, draw in zip(tabs, parts.values(), strict=True):
    if tab.open:
        with tab:
            draw(project)
