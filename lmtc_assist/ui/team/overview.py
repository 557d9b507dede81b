"""How the team stands: who is at work, how well curators agree, and what is on hold."""

from functools import partial

import streamlit as st

from lmtc_assist.project import Filter, Project
from lmtc_assist.ui import session
from lmtc_assist.ui.auth import identity
from lmtc_assist.ui.team import display
from lmtc_assist.ui.training.display import moment, table
from lmtc_assist.ui.widgets import empty_state, figures, heading, note, notice


def totals(project: Project) -> None:
    stages = project.team.stages()
    counts = {
        "in double review": stages.get("apart", 0),
        "agreed": stages.get("agreed", 0),
        "to settle": stages.get("disputed", 0),
        "settled": stages.get("settled", 0),
        "on hold": project.count(Filter(held=True)),
    }
    figures({name: f"{count:,}" for name, count in counts.items()})


def unfinished_deletion(project: Project) -> None:
    if session.is_lead() and project.team.traces_remain():
        notice("warning", "A deletion has not ended, so traces of deleted text may be on disk.")
        finish = partial(project.team.delete, [], identity.curator())
        gone = "The traces of deleted text have been removed."
        st.button("Remove the traces", on_click=display.as_lead, args=(finish, gone))


def agreement(project: Project) -> None:
    lead, name = session.is_lead(), identity.curator()
    pairs = [pair for pair in project.team.agreement() if lead or pair.includes(name)]
    if pairs:
        header = ["First curator", "Second curator", "Documents", "Identical", "Shared labels"]
        rows = (
            [
                *pair.curators,
                *(f"{n:,}" for n in (pair.documents, pair.identical, pair.shared, *pair.only)),
                f"{pair.consistency:.0%}",
            ]
            for pair in pairs
        )
        table([*header, "Only the first", "Only the second", "Consistency"], rows, words=2)
        note(
            "Over the documents that both finished apart, before any was settled. Consistency is "
            "the share of all their labels that the other curator gave too."
        )
    else:
        how = "Choose a share under Settings, or send one document from its History."
        what = "Agreement is measured on documents that two curators review apart."
        with empty_state("No double review has been finished", f"{what} {how}" if lead else what):
            pass
    if lead and (claims := project.team.at_work()):
        heading("At work now", level=3)
        table(["Curator", "Document"], claims.items(), words=2)


def holds(project: Project) -> None:
    held = project.team.holds(display.LISTED)
    if not held:
        what = "A curator who puts a document on hold in Review leaves a comment, shown here."
        with empty_state("Nothing is on hold", what):
            return
    note("Nobody is handed a document on hold. Releasing it returns it to the queue.")
    for hold in held:
        words, buttons = st.container(border=True).columns([3, 2], vertical_alignment="center")
        with words:
            signature = f"{hold.curator}, {moment(hold.time)} · {hold.title}"
            display.line(hold.document, hold.comment, signature)
        with buttons.container(horizontal=True, horizontal_alignment="right"):
            display.review_button(hold.document, f"review-{hold.document}")
            if session.is_lead():
                display.history_button(hold.document, f"history-{hold.document}")
                resume = partial(project.review.decide, hold.document, "resume", identity.curator())
                st.button(
                    "Release",
                    key=f"release-{hold.document}",
                    type="primary",
                    on_click=display.as_lead,
                    args=(resume, f"{hold.document} is no longer on hold."),
                )
    if len(held) == display.LISTED:
        note(f"These are the first {display.LISTED}.")
