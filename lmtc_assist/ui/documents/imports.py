"""What came of imports, and the questions that a changed text, title or label set raises."""

from io import BytesIO

import pandas as pd
import streamlit as st

from lmtc_assist.project import Change, ImportReport, Project
from lmtc_assist.project.progress import OnProgress
from lmtc_assist.ui.background import Outcome
from lmtc_assist.ui.documents import tasks
from lmtc_assist.ui.widgets import grid_height, note, notice
from lmtc_assist.wording import counted

_MOST_REPORTS = 1_000
_COMPARED = 1_500
_LISTED = 100
_QUESTIONS = {
    "text": ("a new text", "Replacing keeps the document's decisions and reopens it."),
    "title": ("a new title", "Replacing reopens only a document that has no text."),
    "labels": (
        "labels that would remove some of its own",
        "To add the new labels and remove none, upload the file again as Partial.",
    ),
}


def outcomes(project: Project) -> None:
    """Progress, then what came of the latest work that this tab started."""
    if (since := tasks.watch(project)) is None:
        return
    reports = [r for batch, r in project.imports.reports(_MOST_REPORTS).items() if batch > since]
    quiet = [report for report in reports if not report.error and not report.warnings]
    if len(quiet) > 3:
        notice("success", f"{sum(r.added for r in quiet):,} added from {len(quiet):,} files.")
    for report in reversed(reports):
        if len(quiet) <= 3 or report not in quiet:
            _show(report)
    _offer_unresolved(project, sum(report.unresolved for report in reports), since + 1, None)


@st.dialog("Recent imports", width="large")
def history(project: Project) -> None:
    for batch, report in project.imports.reports().items():
        _show(report)
        _offer_unresolved(project, report.unresolved, batch, batch)


def conflicts(project: Project) -> None:
    last = project.imports.last_batch()
    for part in _QUESTIONS:
        if ids := project.imports.conflicts(part=part):
            _ask(project, part, ids, last)


def _ask(project: Project, part: str, ids: list[str], last: int) -> None:
    # Keyed by the question, so that a late click never answers the next one.
    key = f"{part}-{last}-{hash(tuple(ids))}"
    what, consequence = _QUESTIONS[part]
    with st.container(border=True):
        others = f" So have {len(ids) - 1:,} more." if len(ids) > 1 else ""
        notice("warning", f"{ids[0]} is already here and has come with {what}.{others}")
        if part == "text":
            for change in project.imports.changes(ids[:1], part):
                _compare(change)
        else:
            _list(project, part, ids, key)
        note(consequence)
        answers = [("Replace", ids, True), (f"Keep the old {part}", ids, False)]
        if len(ids) > 1:
            answers = [("Replace the first", ids[:1], True), ("Keep the first", ids[:1], False)]
            answers += [("Replace all", ids, True), ("Keep all", ids, False)]
        with st.container(horizontal=True):
            clicked = [a for a in answers if st.button(a[0], key=f"{a[0]}-{key}")]
    if clicked:
        _, chosen, replace = clicked[0]

        def settle(progress: OnProgress) -> Outcome:
            done = project.imports.settle(chosen, replace, progress, part, last)
            return Outcome(done, stays=True)

        tasks.start(project, "Saving", settle)


def _compare(change: Change) -> None:
    with st.expander("Compare the texts"):
        sides = zip(st.columns(2), ("In the project", "New"), (change.old, change.new), strict=True)
        for column, label, document in sides:
            with column:
                note(label)
                st.text(f"{document.title}\n{document.text[:_COMPARED]}".strip())


def _list(project: Project, part: str, ids: list[str], key: str) -> None:
    start = 0
    if (pages := -(-len(ids) // _LISTED)) > 1:
        page = st.number_input(f"Page, of {pages:,}", 1, pages, key=f"page-{key}", width=160)
        start = (page - 1) * _LISTED
    changes = project.imports.changes(ids[start : start + _LISTED], part)
    if part == "title":
        columns = ["Id", "In the project", "New"]
        rows = [(c.old.id, c.old.title, c.new.title) for c in changes]
    else:
        columns = ["Id", "Would", "Label"]
        rows = [
            (change.old.id, verb, project.imports.named([concept]))
            for change in changes
            for verb, concepts in (("lose", change.removed), ("gain", change.added))
            for concept in concepts
        ]
    height = grid_height(min(len(rows), 5))
    st.dataframe(pd.DataFrame(rows, columns=columns), hide_index=True, height=height)


def _show(report: ImportReport) -> None:
    if report.error:
        notice("error", f"Not imported: {report.error}", *report.warnings)
    else:
        notice("warning" if report.warnings else "success", report.summary, *report.warnings)


def _offer_unresolved(project: Project, count: int, first: int, last: int | None) -> None:
    def written() -> BytesIO:
        project.imports.write_unresolved(stream := BytesIO(), "csv", first, last)
        return stream

    if count:
        st.download_button(
            f"Download the {counted(count, 'unresolved label')}, with rows",
            written,
            "unresolved-labels.csv",
            key=f"unresolved-{first}-{last}",
            on_click="ignore",
            icon=":material/download:",
        )
