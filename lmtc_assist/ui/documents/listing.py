"""Search, filter and list a project's documents."""

import math
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from lmtc_assist.project import Filter, Project, Summary
from lmtc_assist.taxonomy import Taxonomy
from lmtc_assist.ui import identity, session
from lmtc_assist.ui.widgets import counted, empty_state, grid_height, note

_PAGE = 50
_MOST_FOUND = 10_000
"""Counting a common word's matches, then seeking a page of them, takes longer than drawing it."""
_ROWS_ON_VIEW = 13
# It would cover the filters, and its download is an export that any curator could make.
_NO_TOOLBAR = "<style>.st-key-listing [data-testid=stElementToolbar] {display: none}</style>"
_STATUSES = {
    "All": Filter(),
    "Open": Filter(done=False),
    "Done": Filter(done=True),
    "On hold": Filter(held=True),
    "Machine-assigned": Filter(machine=True),
}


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
    which = replace(_STATUSES[status or "All"], search=search or "", concept=concept)
    if which.machine:  # A match would tell a blind reviewer that the model is sure of something.
        which = replace(which, less_blind=project.settings.get().blind_share)
    # A match would tell one curator what the other chose.
    return replace(which, unresolved=session.is_lead() or not (concept or which.machine))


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


def table(project: Project, which: Filter) -> list[str]:
    """Draw one page of documents. Returns the ids that a lead has asked to delete."""
    found = project.ids(which, _MOST_FOUND) if which.search else []
    total = len(found) if which.search else project.count(which)
    if not total:
        with empty_state("No document matches", "Try fewer words, or clear the filters."):
            return []
    st.html(_NO_TOOLBAR)
    place = st.container(key="listing")
    footer = st.container(horizontal=True, vertical_alignment="center")
    with footer:
        actions = st.container(horizontal=True, vertical_alignment="center")
        pages = math.ceil(total / _PAGE)
        page = st.pagination(pages, key=f"page-{hash((which, pages))}") if pages > 1 else 1
    with actions:
        more = len(found) == _MOST_FOUND
        note(f"The first {total:,} matches" if more else counted(total, "document"))
    start, lead = (page - 1) * _PAGE, session.is_lead()
    if found:
        rows = list(project.summaries(found[start : start + _PAGE]).values())
    else:
        rows = project.page(which, _PAGE, start)
    ids = [row.id for row in rows]
    frame = _frame([_masked(project, row, lead) for row in rows], project.taxonomy, lead)
    extras = len({"Machine-assigned", "Hold"} & set(frame))
    on_select: Any = "rerun" if lead else "ignore"
    shown: Any = place.dataframe(
        frame,
        hide_index=True,
        height=grid_height(min(len(rows), _ROWS_ON_VIEW)),
        column_config={
            "review": st.column_config.ButtonColumn("", width=70, type="tertiary", key="review"),
            "Id": st.column_config.TextColumn(width=120),
            "Title": st.column_config.TextColumn(width=480 - 110 * extras),
            "Status": st.column_config.TextColumn(width=70),
            "Labels": st.column_config.ListColumn(width=400 - 90 * extras),
            "Machine-assigned": st.column_config.ListColumn(width=200),
            "Hold": st.column_config.TextColumn(width=200),
            "team": st.column_config.ButtonColumn("", width=70, type="tertiary", key="team"),
        },
        on_select=on_select,
        selection_mode="multi-row",
        # A selection names rows, so it must not outlive the list that it was made in.
        key=f"documents-{hash(tuple(ids))}",
    )
    # A click names a row of the table as it was drawn, which others may have changed since.
    drawn, st.session_state["listed"] = st.session_state.get("listed", []), ids
    for target in ("review", "team"):
        if (clicked := st.session_state.get(target)) and clicked["row"] < len(drawn):
            session.go(target, document=drawn[clicked["row"]])
    selected = [ids[row] for row in shown["selection"]["rows"]] if lead else []
    label = f"Delete {counted(len(selected), 'document')}"
    asked = selected and actions.button(label, icon=":material/delete:", key="delete-selected")
    return selected if asked else []


def _masked(project: Project, row: Summary, lead: bool) -> Summary:
    labelled = not row.done and (row.accepted or row.machine)
    if labelled and project.review.conceals(row.id, identity.curator(), lead):
        return replace(row, accepted=(), machine=())
    return row


def _frame(rows: list[Summary], taxonomy: Taxonomy, lead: bool) -> pd.DataFrame:
    def named(concepts: tuple[str, ...]) -> list[str]:
        return [taxonomy[c].notation or taxonomy[c].label for c in concepts]

    def status(row: Summary) -> str:
        return "Done" if row.done else "Open" if row.hold is None else "On hold"

    columns: dict[str, list[Any]] = {
        "review": ["View" if row.done else "Review" for row in rows],
        "Id": [row.id for row in rows],
        "Title": [row.title for row in rows],
        "Status": [status(row) for row in rows],
        "Labels": [named(row.accepted) for row in rows],
    }
    if any(row.machine for row in rows):
        columns["Machine-assigned"] = [named(row.machine) for row in rows]
    if any(row.hold for row in rows):
        columns["Hold"] = [row.hold or "" for row in rows]
    if lead:
        columns["team"] = ["History"] * len(rows)
    return pd.DataFrame(columns)
