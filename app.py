"""Navigation. Start the app with `lmtc-assist serve` or `lmtc-assist demo`."""

import streamlit as st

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


if __name__ == "__main__":
    main()
