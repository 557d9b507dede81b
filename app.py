"""Navigation. Start the app with `lmtc-assist serve` or `demo`, or with `streamlit run`."""

import streamlit as st

from lmtc_assist.ui import server
from lmtc_assist.ui.auth import page_check


def main() -> None:
    st.set_page_config(page_title="lmtc-assist", page_icon="🏷️", layout="wide")
    pages = [
        st.Page("pages/projects.py", title="Projects", icon=":material/folder:", default=True),
        st.Page("pages/documents.py", title="Documents", icon=":material/description:"),
        st.Page("pages/review.py", title="Review", icon=":material/checklist:"),
        st.Page("pages/taxonomy.py", title="Taxonomy", icon=":material/account_tree:"),
        st.Page("pages/training.py", title="Training", icon=":material/model_training:"),
        st.Page("pages/insights.py", title="Insights", icon=":material/insights:"),
        st.Page("pages/team.py", title="Team", icon=":material/group:"),
    ]
    page = st.navigation(pages, position="hidden" if page_check.refusal() else "top")
    page_check.check()
    page.run()


# `streamlit run` looks for this very assignment in the source, then imports the file as `app`.
if __name__ == "app":
    app = st.App(main, **server.options_for_streamlit_run())
