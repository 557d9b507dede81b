"""Everything that the log says about one document."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import streamlit as st

from lmtc_assist.project import Project
from lmtc_assist.store.review.decisions import (
    AGREED,
    APART,
    DISPUTED,
    SETTLED,
    Event,
    Resolution,
    standing,
)
from lmtc_assist.ui.auth import identity
from lmtc_assist.ui.team import display
from lmtc_assist.ui.training.display import moment, table
from lmtc_assist.ui.widgets import counted, note, notice

_MOST_EVENTS = 1_000
_VERBS = {
    "import": "Imported",
    "replace": "Replaced the text",
    "amend": "Set the title, or a missing text",
    "accept": "Accepted",
    "add": "Added",
    "reject": "Rejected",
    "order": "Ordered the labels",
    "principal": "Marked as principal",
    "override": "Overrode a warning",
    "done": "Marked done",
    "reopen": "Reopened",
    "skip": "Skipped",
    "hold": "Put on hold",
    "resume": "Released",
    "undo": "Undid",
    "double": "Sent to double review",
    "recuse": "Gave up the second review to read the first",
    "settle": "Settled",
    "machine": "Pre-indexed",
    "delete": "Deleted",
}
_STAGES = {
    APART: "in double review",
    DISPUTED: "its reviews differ",
    AGREED: "both reviews agreed",
    SETTLED: "settled by a lead",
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
        state = found.seen_by(identity.curator()) if found.stage == APART else found.state
        display.line(summary.title, "; ".join(map(name, state.accepted)), _status(found))
    else:
        display.line("This document was deleted.")
    if withheld:
        notice("info", "Some events are hidden until this document's double or blind review ends.")
    rows = list(_rows(events, name))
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


def _rows(events: Sequence[Event], name: Callable[[str], str]) -> Iterator[list[str]]:
    by_id = {event.id: event for event in events}
    counting = {event.id for event in standing([e for e in events if e.kind != "delete"])}
    for event in events:
        verb, details = _verb(event), _details(event, name)
        if event.kind == "undo" and (target := by_id.get(event.payload["target"])):
            details = ": ".join(filter(None, (_verb(target), _details(target, name))))
        if event.id not in counting and event.kind not in ("undo", "delete"):
            verb += " (undone)"
        yield [moment(event.time), event.curator or "–", verb, details]


def _verb(event: Event) -> str:
    return _VERBS.get(event.kind, event.kind)


def _details(event: Event, name: Callable[[str], str]) -> str:
    payload = event.payload
    named = [payload["concept"]] if payload.get("concept") else []
    named += [*payload.get("concepts", ()), *payload.get("accepted", ())]
    parts = ["; ".join(map(name, named)), payload.get("comment"), payload.get("warning")]
    if replaced := payload.get("instead_of"):
        parts.append(f"instead of {name(replaced)}")
    if principal := payload.get("principal"):
        parts.append(f"principal: {name(principal)}")
    if reason := payload.get("reason"):
        parts.append(f"reason: {reason}")
    parts += [f"{key} overridden: {why}" for key, why in payload.get("overrides", {}).items()]
    if isinstance(score := payload.get("score"), int | float):
        parts.append(f"suggested at {score:.0%}")
    if event.kind == "import":
        parts.append(f"as {'done' if payload['done'] else 'open'}")
    if payload.get("blind"):
        parts.append("reviewed blind")
    elif shown := payload.get("shown"):
        parts.append(f"{counted(len(shown), 'suggestion')} shown")
    if share := payload.get("share"):
        parts.append(f"drawn in the sample of {100 * share:g}%")
    if model := payload.get("model"):
        parts.append(f"model {model}")
    return " · ".join(filter(None, parts))
