"""Parts of the Projects page."""

import streamlit as st

from lmtc_assist.project import UserError
from lmtc_assist.project.progress import OnProgress
from lmtc_assist.ui import background, session
from lmtc_assist.ui.uploads import save_uploads
from lmtc_assist.ui.widgets import figures, heading, note, notice

CREATING = "creating projects"

_MOST_CARDS = 20
_MOST_WARNINGS = 50


@st.dialog("New project", width="medium")
def new_project() -> None:
    title = st.text_input("Name", max_chars=100, placeholder="Discharge summaries 2027")
    files = st.file_uploader("Taxonomy", accept_multiple_files=True)
    note(
        "SKOS such as EuroVoc, the ICD-10-CM tabular list with its index, MeSH, ClaML, OBO, a "
        "table of id, label and parent or of levels, a list of codes, or JSON Lines: "
        f"{', '.join(session.home().taxonomy_suffixes)}"
    )
    language = st.text_input("Language of the documents", "en", help="A code such as en or es.")
    if not st.button("Create project", type="primary"):
        return
    session.require_lead()
    if not title.strip() or not files:
        notice("error", "A project needs a name and a taxonomy file.")
        return
    scratch, paths = save_uploads(files)

    def create(progress: OnProgress) -> background.Outcome:
        with scratch:
            name = session.home().create(title, paths, language.strip(), progress)
        warnings = session.home().overview(name).taxonomy_warnings[:_MOST_WARNINGS]
        created = f"Created {title.strip()} in the folder {name}."
        return background.Outcome(created, "info" if warnings else "success", warnings)

    background.start(CREATING, f"Reading the taxonomy of {title}", create)
    st.rerun()


def found_projects(names: list[str]) -> list[str]:
    """All of a few projects. Of many, the first that match a search."""
    if len(names) <= _MOST_CARDS:
        return names
    typed = st.text_input("Find a project", placeholder="Part of its name").strip().casefold()
    titles = session.titles(names)
    found = [name for name in names if typed in f"{titles[name]}\n{name}".casefold()]
    note(f"Showing {len(found[:_MOST_CARDS])} of {len(names):,} projects.")
    return found[:_MOST_CARDS]


def project_card(name: str) -> None:
    with st.container(border=True, key=f"card-{name}", height="stretch"):
        try:
            project = session.home().overview(name)
        except UserError as error:
            heading(name, level=3)
            notice("error", str(error))
            return
        total, done = project.documents, project.done
        about = "Fictional, model-labelled documents" if project.demo else f"Folder: {name}"
        heading(project.title, about, level=3)
        figures(
            {
                "concepts": f"{project.concepts:,}",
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
            with st.expander(f"Warnings about the taxonomy ({len(warnings)})"):
                notice("warning", "When the taxonomy was read:", *warnings[:_MOST_WARNINGS])
