"""What came of imports, and the question that a changed text raises."""

from functools import partial

import streamlit as st

from lmtc_assist.project import ImportReport, Project
from lmtc_assist.ui import background, session
from lmtc_assist.ui.documents.adding import topic
from lmtc_assist.ui.widgets import note, notice

_MOST_REPORTS = 1_000
_COMPARED = 1_500


def outcomes(project: Project) -> None:
    """Progress, then the reports of what this browser has just imported."""
    if background.watch(topic(project)) or topic(project) not in st.session_state:
        return
    since = st.session_state[topic(project)]
    reports = [r for batch, r in project.imports.reports(_MOST_REPORTS).items() if batch > since]
    quiet = [report for report in reports if not report.error and not report.warnings]
    if len(quiet) > 3:
        notice("success", f"{sum(r.added for r in quiet):,} added from {len(quiet):,} files.")
    for report in reversed(reports):
        if len(quiet) <= 3 or report not in quiet:
            _show(report)


@st.dialog("Recent imports", width="large")
def history(project: Project) -> None:
    for report in project.imports.reports().values():
        _show(report)


def conflicts(project: Project) -> None:
    if not (ids := project.imports.conflicts()):
        return
    old, new = project.document(ids[0]), project.imports.new_text(ids[0])
    if old is None or new is None:  # Another curator has just answered.
        return
    with st.container(border=True):
        others = f" So do {len(ids) - 1:,} more." if len(ids) > 1 else ""
        notice("warning", f"{old.id} is already here and has come with a new text.{others}")
        with st.expander("Compare the texts"):
            sides = zip(st.columns(2), ("In the project", "New"), (old, new), strict=True)
            for column, label, document in sides:
                with column:
                    note(label)
                    st.text(f"{document.title}\n{document.text[:_COMPARED]}".strip())
        note("Replacing keeps the document's decisions and reopens it.")
        with st.container(horizontal=True):
            answers = [("Replace", ids[:1], True), ("Keep the old text", ids[:1], False)]
            if len(ids) > 1:
                answers += [("Replace all", ids, True), ("Keep all", ids, False)]
            for label, chosen, replace in answers:
                # Keyed by the question, so that a late click never answers the next one.
                if st.button(label, key=f"{label}-{hash(tuple(ids))}"):
                    session.require_lead()
                    settle = partial(project.imports.settle, chosen, replace)
                    background.start(topic(project), "Saving", settle)
                    st.session_state.pop(topic(project), None)
                    st.rerun()


def _show(report: ImportReport) -> None:
    if report.error:
        notice("error", f"Not imported: {report.error}")
    else:
        notice("warning" if report.warnings else "success", report.summary, *report.warnings)
