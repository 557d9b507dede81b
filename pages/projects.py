"""Projects: create one, switch, see progress."""

import streamlit as st

from lmtc_assist.ui import background, session
from lmtc_assist.ui.projects import (
    CREATING,
    first_project,
    found_projects,
    new_project,
    project_card,
    select_created,
)
from lmtc_assist.ui.widgets import heading

session.enter()
select_created()
home = session.home()

with st.container(horizontal=True, vertical_alignment="center"):
    heading("Projects", "Each holds a taxonomy, your documents and every decision on them.")
    if not home.is_one_project and session.lead_button("New project", icon=":material/add:"):
        new_project()

creating = background.watch(CREATING)
names = home.names()
if not names and not creating:
    first_project()

shown = found_projects(names)
for first in range(0, len(shown), 2):
    for column, name in zip(st.columns(2), shown[first : first + 2], strict=False):
        with column:
            project_card(name)
