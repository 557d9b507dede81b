"""What came of imports, and the questions that a changed text, title, label or value raises."""

import json
from collections.abc import Sequence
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
    "text": (
        "a new text",
        "Replacing keeps curators' labels, drops marks, and reopens the document.",
    ),
    "title": ("a new title", "Replacing reopens only a document that has no text."),
    "labels": (
        "labels that would replace some of its own",
        "To add the new labels and remove none, upload the file again as Partial.",
    ),
    "metadata": ("other metadata", "Keys that it did not have are already added."),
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
    what, consequence = _QUESTIONS[part]
    if not (waiting := project.imports.changes(ids[:1], part)):
        return  # It has just been answered in another tab.
    first, count = waiting[0], project.imports.count_changes(part)
    # Keyed by the question, so that a late click never answers the next one.
    key = f"{part}-{last}-{first.batch}-{hash(tuple(ids))}"
    with st.container(border=True):
        others = f" It is the first of {count:,} that wait." if count > 1 else ""
        notice("warning", f"{ids[0]} is already here and has come with {what}.{others}")
        if part == "text":
            _compare(first)
        _list(project, part, ids, key)
        several = " Where an id came more than once, Replace all takes the latest."
        note(consequence + several * (count > len(ids)))
        answers = [("Replace", ids, True, last), (f"Keep the old {part}", ids, False, last)]
        if count > 1:
            answers = [
                ("Replace the first", ids[:1], True, first.batch),
                ("Keep the first", ids[:1], False, first.batch),
                ("Replace all", ids, True, last),
                ("Keep all", ids, False, last),
            ]
        with st.container(horizontal=True):
            clicked = [a for a in answers if st.button(a[0], key=f"{a[0]}-{key}")]
    if clicked:
        _, chosen, replace, up_to = clicked[0]

        def settle(progress: OnProgress) -> Outcome:
            done = project.imports.settle(chosen, replace, progress, part, up_to)
            return Outcome(done, stays=True)

        tasks.start(project, "Saving", settle)


def _compare(change: Change) -> None:
    with st.expander("Compare the texts"):
        labels = "In the project", f"New, from {change.source}"
        sides = zip(st.columns(2), labels, (change.old, change.new), strict=True)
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
        rows = [(c.old.id, c.old.title, c.new.title, c.source) for c in changes]
        _table(["Id", "In the project", "New", "From"], rows)
    _effects(project, changes)


def _effects(project: Project, changes: list[Change]) -> None:
    rows: list[tuple[str, ...]] = []
    for change in changes:
        labels = {"lose": change.removed, "gain": change.added, "keep": change.kept}
        effects = [(verb, project.imports.named([c])) for verb, ids in labels.items() for c in ids]
        marks = {"lose": change.marks_lost, "gain": change.marks_gained}
        effects += [(verb, counted(count, "mark")) for verb, count in marks.items() if count]
        effects += [("change", f"{key}: {_value(a)} → {_value(b)}") for key, a, b in change.values]
        rows += [(change.old.id, *effect, change.source) for effect in effects]
    if rows:
        _table(["Id", "Would", "Label or value", "From"], rows)


def _value(value: object) -> str:
    return "nothing" if value is None else json.dumps(value, ensure_ascii=False)


def _table(columns: list[str], rows: Sequence[tuple[str, ...]]) -> None:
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
