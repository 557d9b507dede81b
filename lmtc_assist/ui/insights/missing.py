"""The audit: start it, watch it, and list the labels that are probably missing."""

import threading
from pathlib import Path

import streamlit as st

from lmtc_assist.project import AuditRun, Filter, Project
from lmtc_assist.project.background.audit_process import audit_in_subprocess
from lmtc_assist.project.progress import OnProgress
from lmtc_assist.ui import background, session
from lmtc_assist.ui.insights.accuracy import concept_name
from lmtc_assist.ui.training.display import act, moment, table
from lmtc_assist.ui.widgets import note, notice
from lmtc_assist.wording import counted

TITLE = "Labels probably missing"

_LISTED = 50
_TITLE_LENGTH = 90
_ABOUT = (
    "An audit scores each finished document with a model that never learned from it, and lists "
    "likely concepts that are neither labels nor rejected. It runs in the background."
)
_stopping: dict[Path, threading.Event] = {}


def findings(project: Project) -> None:
    running = background.watch(_topic(project))
    last, count = project.audit.latest(), project.audit.count()
    finished = project.count(Filter(done=True))
    with st.container(horizontal=True, vertical_alignment="center"):
        review = f"Review {counted(count, 'document')}"
        if count and st.button(review, type="primary", icon=":material/checklist:"):
            session.go("review", queue="missing")
        start = "Resume the audit" if last and not last.ended else "Audit finished documents"
        if running and _stopping[project.folder].is_set():
            note("The audit is stopping.")
        elif running:
            if session.lead_button("Stop the audit", icon=":material/stop:"):
                act(_stopping[project.folder].set)
        elif session.lead_button(start, disabled=not finished, icon=":material/troubleshoot:"):
            act(lambda: _start(project))
        if not running:
            note(_summary(last) if finished else "No document is finished yet.")
    if count:
        _table(project)
    elif last and last.ended and not running:
        notice("success", "No label looks missing.")
    if finished and project.training.versions.active_name() is None:
        notice("info", "No model is active, so an audit finds less. Train one first.")
    note(f"{_ABOUT} A finding goes when its concept is accepted or rejected.")


def _summary(last: AuditRun | None) -> str:
    if last is None:
        return "No audit yet."
    read = f"{counted(last.documents, 'document')} with {last.model or 'no model'}"
    if last.ended:
        return f"Audited {read} on {moment(last.ended)}."
    return f"The audit of {moment(last.started)} has not ended: it has covered {read}."


def _table(project: Project) -> None:
    found = project.audit.likeliest(_LISTED)
    documents = project.summaries(f.document for f in found)
    rows = [
        (
            f.document,
            title if len(title := summary.title) <= _TITLE_LENGTH else f"{title[:_TITLE_LENGTH]}…",
            concept_name(project, f.concept),
            f"{f.score:.0%}",
        )
        for f in found
        if (summary := documents.get(f.document))
    ]
    table(("Document", "Title", "Probably missing", "Score"), rows, words=3)


def _topic(project: Project) -> str:
    return f"audit {project.folder}"


def _start(project: Project) -> None:
    session.require_lead()
    stop = _stopping.setdefault(project.folder, threading.Event())
    stop.clear()

    def audit(progress: OnProgress) -> background.Outcome:
        run = audit_in_subprocess(project, progress, stop)
        found = f"{counted(project.audit.count(), 'document')} with a label probably missing"
        if run is None:
            return background.Outcome(
                f"The audit was stopped. So far it has found {found}.", "info"
            )
        return background.Outcome(
            f"The audit has ended: it read {counted(run.documents, 'document')} and found {found}."
        )

    background.start(_topic(project), "Auditing", audit)
