"""Parts of the Projects page."""

import streamlit as st

from lmtc_assist.formats import TAXONOMY_SUFFIXES
from lmtc_assist.project import Filter, UserError
from lmtc_assist.project.importing import OnProgress
from lmtc_assist.ui import background, session
from lmtc_assist.ui.uploads import save_uploads
from lmtc_assist.ui.widgets import figures, heading, note, notice

CREATING = "creating projects"


@st.dialog("New project", width="medium")
def new_project() -> None:
    title = st.text_input("Name", max_chars=100, placeholder="Discharge summaries 2027")
    files = st.file_uploader("Taxonomy", accept_multiple_files=True)
    note(
        "SKOS such as EuroVoc, the ICD-10-CM tabular list with its index, a table of id, label "
        f"and parent, or JSON Lines: {', '.join(TAXONOMY_SUFFIXES)}"
    )
    language = st.text_input("Language of the documents", "en", help="A code such as en or es.")
    if not st.button("Create project", type="primary"):
        return
    session.require_lead()
    if not title.strip() or not files:
        notice("error", "A project needs a name and a taxonomy file.")
        return
    scratch, paths = save_uploads(files)

    def create(progress: OnProgress) -> None:
        with scratch:
            session.home().create(title, paths, language.strip(), progress)

    background.start(CREATING, f"Reading the taxonomy of {title}", create)
    st.rerun()


def project_card(name: str) -> None:
    with st.container(border=True, key=f"card-{name}", height="stretch"):
        try:
            project = session.home().open(name)
        except UserError as error:
            heading(name, level=3)
            notice("error", str(error))
            return
        total, done = project.count(), project.count(Filter(done=True))
        demo = project.data.setting("demo")
        about = "Fictional, model-labelled documents" if demo else f"Folder: {name}"
        heading(project.name, about, level=3)
        figures(
            {
                "concepts": f"{project.count_concepts():,}",
                "documents": f"{total:,}",
                "done": f"{done:,}",
                "to review": f"{total - done:,}",
            }
        )
        st.progress(done / total if total else 0.0)
        with st.container(horizontal=True):
            if total and st.button("Review", key=f"review-{name}", type="primary"):
                session.choose(name)
                session.go("review")
            label = "Documents" if total or not session.is_lead() else "Add documents"
            if st.button(label, key=f"documents-{name}", type="secondary" if total else "primary"):
                session.choose(name)
                session.go("documents")
        if warnings := project.taxonomy_warnings:
            with st.expander(f"Mended in the taxonomy ({len(warnings)})"):
                notice("warning", "When the taxonomy was read:", *warnings[:50])
