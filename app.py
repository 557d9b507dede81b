"""Navigation. Start the app with `lmtc-assist serve` or `lmtc-assist demo`."""

import streamlit as st


def main() -> None:
    st.set_page_config(page_title="lmtc-assist", page_icon="🏷️", layout="wide")
    pages = [
        st.Page("pages/projects.py", title="Projects", icon=":material/folder:", default=True),
        st.Page("pages/documents.py", title="Documents", icon=":material/description:"),
        st.Page("pages/review.py", title="Review", icon=":material/checklist:"),
        st.Page("pages/taxonomy.py", title="Taxonomy", icon=":material/account_tree:"),
        st.Page("pages/training.py", title="Training", icon=":material/model_training:"),
    ]
    st.navigation(pages, position="top").run()


if __name__ == "__main__":
    main()
