"""Search, filter, list and export a project's documents."""

import math
from io import BytesIO

import pandas as pd
import streamlit as st

from lmtc_assist.project import Filter, Project
from lmtc_assist.ui import session
from lmtc_assist.ui.widgets import counted, empty_state, note

_PAGE = 50
_STATUSES = {"All": None, "Open": False, "Done": True}
_FORMATS = {"jsonl": "JSON Lines", "csv": "CSV", "xlsx": "Excel"}


def filters(project: Project) -> Filter:
    with st.container(horizontal=True, vertical_alignment="center"):
        search = st.text_input(
            "Search documents",
            placeholder="Search titles and text, or enter an id",
            icon=":material/search:",
            label_visibility="collapsed",
        )
        concept = _concept_filter(project)
        status = st.segmented_control(
            "Status", list(_STATUSES), default="All", label_visibility="collapsed"
        )
    return Filter(_STATUSES[status or "All"], search or "", concept)


def _concept_filter(project: Project) -> str | None:
    typed = st.text_input(
        "Label",
        st.query_params.get("concept", ""),
        placeholder="With a label: name or code",
        icon=":material/sell:",
        label_visibility="collapsed",
        width=260,
    ).strip()
    if not typed:
        return None
    taxonomy = project.taxonomy
    found = [typed] if typed in taxonomy else [h.concept for h in project.search_concepts(typed)]
    if not found:
        return typed
    return st.selectbox(
        "Concept",
        found,
        format_func=lambda c: f"{taxonomy[c].label} ({taxonomy[c].notation or c})",
        label_visibility="collapsed",
        width=280,
    )


def table(project: Project, which: Filter) -> None:
    total = project.count(which)
    if not total:
        with empty_state("No document matches", "Try fewer words, or clear the filters."):
            return
    place = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        note(counted(total, "document"))
        pages = math.ceil(total / _PAGE)
        page = st.pagination(pages, key=f"page-{hash((which, pages))}") if pages > 1 else 1
    rows, taxonomy = project.page(which, _PAGE, (page - 1) * _PAGE), project.taxonomy
    frame = pd.DataFrame(
        {
            "action": ["View" if row.done else "Review" for row in rows],
            "Id": [row.id for row in rows],
            "Title": [row.title for row in rows],
            "Status": ["Done" if row.done else "Open" for row in rows],
            "Labels": [
                [taxonomy[c].notation or taxonomy[c].label for c in row.accepted] for row in rows
            ],
        }
    )
    place.dataframe(
        frame,
        hide_index=True,
        height=min(35 * len(rows) + 37, 457),
        column_config={
            "action": st.column_config.ButtonColumn("", width=80, type="tertiary", key="opened"),
            "Id": st.column_config.TextColumn(width=130),
            "Title": st.column_config.TextColumn(width=510),
            "Status": st.column_config.TextColumn(width=70),
            "Labels": st.column_config.ListColumn(width=470),
        },
    )
    # The click names a row of the table as it was drawn, which others may have changed since.
    drawn = st.session_state.get("listed", [])
    st.session_state["listed"] = [row.id for row in rows]
    if (clicked := st.session_state.get("opened")) and clicked["row"] < len(drawn):
        session.go("review", document=drawn[clicked["row"]])


@st.dialog("Export")
def export(project: Project, listed: Filter) -> None:
    choices = {"Finished documents": Filter(done=True), "All documents": Filter()}
    if listed not in choices.values():
        choices["Those listed"] = listed
    counts = {name: project.count(which) for name, which in choices.items()}
    chosen = st.radio("Documents", list(choices), format_func=lambda c: f"{c} ({counts[c]:,})")
    format = st.radio("Format", list(_FORMATS), format_func=_FORMATS.__getitem__, horizontal=True)
    text = st.checkbox("Include the text", value=True)
    ancestors = st.checkbox("Include the labels' ancestors")
    if not counts[chosen]:
        note("There are none. Mark documents done in Review, or export all of them.")

    def write() -> BytesIO:
        stream = BytesIO()
        project.export(stream, format, choices[chosen], text, ancestors)
        return stream

    name = f"{project.folder.name}.{format}"
    st.download_button("Download", write, name, type="primary", disabled=not counts[chosen])
