"""Parts of the Projects page."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

import streamlit as st

from lmtc_assist.project import UserError
from lmtc_assist.project.downloads import PUBLISHED, Published
from lmtc_assist.project.progress import OnProgress
from lmtc_assist.ui import background, session
from lmtc_assist.ui.uploads import save_uploads
from lmtc_assist.ui.widgets import empty_state, figures, heading, note, notice

CREATING = "creating projects"

_MADE = "projects made here"
_OWN_FILES = "My own files"
_DOWNLOADED = "It is downloaded when you create the project. Nothing of yours is sent."
_MOST_CARDS = 20
_MOST_WARNINGS = 50


@st.dialog("New project", width="medium")
def new_project() -> None:
    offered = {published.title: published for published in PUBLISHED.values()}
    published = offered.get(st.radio("Taxonomy", [_OWN_FILES, *offered], horizontal=True))
    if published:
        note(f"{published.about} {_DOWNLOADED}")
        files = []
    else:
        files = st.file_uploader(
            "Taxonomy files", accept_multiple_files=True, label_visibility="collapsed"
        )
        note(
            "SKOS such as EuroVoc, the ICD-10-CM tabular list with its index, MeSH, ClaML, OBO, a "
            "table of id, label and parent or of levels, a list of codes, or JSON Lines: "
            f"{', '.join(session.home().taxonomy_suffixes)}"
        )
    example = published.title if published else "Discharge summaries 2027"
    title = st.text_input("Name", max_chars=100, placeholder=example, key="new title").strip()
    language = st.text_input("Language of the documents", "en", help="A code such as en or es.")
    if not st.button("Create project", type="primary"):
        return
    session.require_lead()
    if published:
        _create(title or published.title, [published], language.strip(), nullcontext())
    elif title and files:
        scratch, paths = save_uploads(files)
        _create(title, paths, language.strip(), scratch)
    else:
        notice("error", "A project needs a name and a taxonomy file.")


def first_project() -> None:
    """In place of the cards, while there is no project."""
    what_next = (
        "Create one from a taxonomy file, or start with one that is downloaded from its "
        "publisher. To look around first, run “lmtc-assist demo”."
    )
    with empty_state("No project yet", what_next):
        if session.lead_button("Create a project", type="primary"):
            new_project()
        for published in PUBLISHED.values():
            if session.lead_button(f"Start with {published.title}", help=published.about):
                session.require_lead()
                _create(published.title, [published], "en", nullcontext())


def select_created() -> None:
    """Switch to the project that this tab has made, once it is there."""
    if made := st.session_state.get(_MADE):
        session.choose(made.pop(0))
        st.rerun()


def _create(
    title: str,
    taxonomy: Sequence[Path | Published],
    language: str,
    scratch: AbstractContextManager[object],
) -> None:
    made: list[str] = st.session_state.setdefault(_MADE, [])

    def create(progress: OnProgress) -> background.Outcome:
        with scratch:
            name = session.home().create(title, taxonomy, language, progress)
        made.append(name)
        warnings = session.home().overview(name).taxonomy_warnings[:_MOST_WARNINGS]
        created = f"Created {title} in the folder {name}."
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
