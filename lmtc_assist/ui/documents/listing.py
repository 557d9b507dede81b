"""One page of a project's documents, as a table."""

import math
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from lmtc_assist.project import Filter, Project, Summary
from lmtc_assist.ui import session
from lmtc_assist.ui.auth import identity
from lmtc_assist.ui.documents.filtering import ORDERS, View
from lmtc_assist.ui.widgets import empty_state, grid_height, note
from lmtc_assist.wording import counted

_PAGE = 50
MOST_LISTED = 10_000
"""Counting all the matches of a common word or label takes longer than drawing the page."""
_ROWS_ON_VIEW = 13
# It would cover the filters, and its download is an export that any curator could make.
_NO_TOOLBAR = "<style>.st-key-listing [data-testid=stElementToolbar] {display: none}</style>"
_SORTED_BY = {"Id": "id", "Title": "title", "Status": "status", "Labels": "labels"}


def is_capped(which: Filter) -> bool:
    """Whether the list stops at `MOST_LISTED` documents."""
    return bool(which.search or which.branch)


def table(project: Project, which: Filter, view: View) -> list[str]:
    """Draw one page of documents. Returns the ids that a lead has asked to delete."""
    found = project.ids(which, MOST_LISTED + 1) if is_capped(which) else []
    total = min(len(found), MOST_LISTED) if is_capped(which) else project.count(which)
    lead = session.is_lead()
    if not total:
        with empty_state("No document matches", "Try fewer words, or clear the filters."):
            note(_withheld(project, which))
            return []
    st.html(_NO_TOOLBAR)
    place = st.container(key="listing")
    footer = st.container(horizontal=True, vertical_alignment="center")
    with footer:
        actions = st.container(horizontal=True, vertical_alignment="center")
        pages = math.ceil(total / _PAGE)
        view.page = min(view.page, pages)
        if pages > 1:
            key = f"page-{hash((view.token, which, pages))}"
            view.page = st.pagination(pages, default=view.page, width=340, key=key)
    with actions:
        told = counted(total, "document")
        if len(found) > total:
            told = f"The first {total:,} matches" + "; an export holds them all" * lead
        note(". ".join(filter(None, (told, _withheld(project, which)))))
    start = (view.page - 1) * _PAGE
    if found:
        listed = found[:total][start : start + _PAGE]
        summaries = project.summaries(listed)
        rows = [summaries[document] for document in listed if document in summaries]
    else:
        rows = project.page(which, _PAGE, start)
    ids = [row.id for row in rows]
    frame = _frame(project, [_masked(project, row, lead) for row in rows], lead)
    extras = len({"Machine-assigned", "Hold"} & set(frame))
    # A selection names rows, so it must not outlive the list that it was made in.
    key = f"documents-{hash((view.order, *ids))}"
    # With columns to select, the grid no longer sorts its one page by itself.
    modes: Any = ["single-column", "multi-row"] if lead else "single-column"

    def titled(column: str) -> str:
        arrow = " ↓" if which.descending else " ↑"
        return column + arrow * (_SORTED_BY[column] == which.order)

    shown: Any = place.dataframe(
        frame,
        hide_index=True,
        height=grid_height(min(len(rows), _ROWS_ON_VIEW)),
        column_config={
            "review": st.column_config.ButtonColumn("", width=70, type="tertiary", key="review"),
            "Id": st.column_config.TextColumn(titled("Id"), width=120),
            "Title": st.column_config.TextColumn(titled("Title"), width=480 - 110 * extras),
            "Status": st.column_config.TextColumn(titled("Status"), width=80),
            "Labels": st.column_config.ListColumn(titled("Labels"), width=390 - 90 * extras),
            "Machine-assigned": st.column_config.ListColumn(width=200),
            "Hold": st.column_config.TextColumn(width=200),
            "team": st.column_config.ButtonColumn("", width=70, type="tertiary", key="team"),
        },
        on_select=lambda: _sort(view, st.session_state[key]["selection"]["columns"]),
        selection_mode=modes,
        key=key,
    )
    # A click names a row of the table as it was drawn, which others may have changed since.
    drawn, st.session_state["listed"] = st.session_state.get("listed", []), ids
    for target in ("review", "team"):
        if (clicked := st.session_state.get(target)) and clicked["row"] < len(drawn):
            # Streamlit also puts these in the history under this page, which is where Back leads.
            session.go(target, document=drawn[clicked["row"]], **view.parameters)
    selected = [ids[row] for row in shown["selection"]["rows"]] if lead else []
    label = f"Delete {counted(len(selected), 'document')}"
    asked = selected and actions.button(label, icon=":material/delete:", key="delete-selected")
    return selected if asked else []


def _sort(view: View, columns: list[str]) -> None:
    """Sort by the heading that was clicked, or the other way if the list already is."""
    if columns and (order := _SORTED_BY.get(columns[0])):
        wanted = order, ORDERS[view.order] == (order, False)
        st.session_state[view.key("order")] = next(n for n in ORDERS if ORDERS[n] == wanted)


def _withheld(project: Project, which: Filter) -> str:
    if not which.unresolved:
        return "Documents in a blind or double review are left out."
    told = ["Machine-assigned labels of the blind sample are left out."] * bool(which.less_blind)
    # Of the whole project, since a count of the matches would itself tell what they hide.
    if which.reader is not None and (pending := project.team.awaiting(which.reader)):
        told.append(f"Left out: {counted(pending, 'document')} whose second review you may give.")
    return " ".join(told)


def _masked(project: Project, row: Summary, lead: bool) -> Summary:
    labelled = not row.done and (row.accepted or row.machine)
    if labelled and project.review.conceals(row.id, identity.curator(), lead):
        return replace(row, accepted=(), machine=())
    return row


def _frame(project: Project, rows: list[Summary], lead: bool) -> pd.DataFrame:
    taxonomy = project.taxonomy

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
