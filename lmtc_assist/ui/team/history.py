"""Everything that the log says about one document."""

from functools import partial

import streamlit as st

from lmtc_assist.project import Project, Resolution
from lmtc_assist.project.review.history import describe
from lmtc_assist.ui.auth import identity
from lmtc_assist.ui.team import display
from lmtc_assist.ui.training.display import moment, table
from lmtc_assist.ui.widgets import note, notice

_MOST_EVENTS = 1_000
_STAGES = {
    "apart": "in double review",
    "disputed": "its reviews differ",
    "agreed": "both reviews agreed",
    "settled": "settled by a lead",
}


def history(project: Project) -> None:
    def follow() -> None:
        st.query_params["document"] = st.session_state["history_id"].strip()

    wanted = st.session_state["history_id"] = st.query_params.get("document", "")
    bar = st.container(horizontal=True, vertical_alignment="bottom")
    bar.text_input("Document id", key="history_id", on_change=follow, width=360)
    if not wanted:
        note("Enter an id to see who decided what, and when. A deleted document keeps its history.")
        return
    events, withheld = project.review.visible_history(wanted, identity.curator())
    name = display.namer(project)
    if not events and not withheld:
        notice("warning", f"The project has no document {wanted!r}.")
        return
    if summary := project.summaries([wanted]).get(wanted):
        found = project.team.resolution(wanted)
        with bar:
            _actions(project, wanted, found)
        state = found.seen_by(identity.curator()) if found.stage == "apart" else found.state
        display.line(summary.title, "; ".join(map(name, state.accepted)), _status(found))
    else:
        display.line("This document was deleted.")
    if withheld:
        notice("info", "Some events are hidden until this document's double or blind review ends.")
    entries = describe(events, name, project.document(wanted))
    rows = [(moment(e.time), e.curator or "–", e.action, e.details) for e in entries]
    with st.container(key="history_table"):
        table(["Time", "Who", "What", "Details"], rows[-_MOST_EVENTS:], words=4)
    if len(rows) > _MOST_EVENTS:
        note(f"These are the latest {_MOST_EVENTS:,} of {len(rows):,}. Export the log for all.")


def _actions(project: Project, document: str, found: Resolution) -> None:
    display.review_button(document, "review")
    if found.stage:
        return
    obstacle = project.team.cannot_mark(document)
    mark = partial(project.team.mark, document, identity.curator())
    st.button(
        "Send to double review",
        icon=":material/group:",
        disabled=bool(obstacle),
        on_click=display.as_lead,
        args=(mark, f"{document} will be reviewed by two curators."),
    )
    if obstacle:
        note(obstacle)


def _status(found: Resolution) -> str:
    state = found.state
    status = "Done" if state.done else "Open" if state.hold is None else "On hold"
    return f"{status}, {_STAGES[found.stage]}" if found.stage else status
