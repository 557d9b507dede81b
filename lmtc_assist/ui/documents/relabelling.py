"""The dialog in which a lead changes a label on the listed documents, and undoes earlier runs."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from textwrap import shorten

import streamlit as st

from lmtc_assist.project import Filter, Project, RelabelPreview, RelabelRun, UserError
from lmtc_assist.project.progress import OnProgress
from lmtc_assist.project.relabelling.previews import CAUTIONS, REASONS
from lmtc_assist.resources import ASSETS
from lmtc_assist.ui import background, session
from lmtc_assist.ui.auth import identity
from lmtc_assist.ui.documents import filtering, tasks
from lmtc_assist.ui.training.display import table
from lmtc_assist.ui.widgets import figures, note, notice
from lmtc_assist.wording import counted

_PREVIEW = "relabelling_preview"
_MOST_RUNS = 20
_NAMED = 3
_previewing = ThreadPoolExecutor(2)


def dialog(project: Project, which: Filter) -> None:
    st.session_state.pop(_PREVIEW, None)  # The documents may have changed since last time.
    _dialog(project, which)


@st.dialog("Relabel the listed documents", width="large")
def _dialog(project: Project, which: Filter) -> None:
    if not session.is_lead():
        notice("warning", session.LEADS_ONLY)
        return
    if not identity.curator():
        identity.ask_name("Relabelling is logged under it.")
        return
    runs = project.relabelling.runs()
    new, earlier = st.tabs(["New run", f"Earlier runs ({len(runs)})"])
    with earlier:
        note("A document keeps the change if it has since been finished, or the label decided on.")
        for run in runs[:_MOST_RUNS]:
            _earlier(project, run)
        if len(runs) > _MOST_RUNS:
            note("The relabel command lists the older runs, and undoes them.")
    with new:
        _new_run(project, which)


def _new_run(project: Project, which: Filter) -> None:
    action = st.segmented_control(
        "Change",
        ["Add", "Remove", "Replace"],
        default="Add",
        required=True,
        label_visibility="collapsed",
    )
    left, right = st.columns(2)
    add = remove = None
    if action != "Add":
        with left:
            remove = _concept(project, "Label to remove", which.branch)
    if action != "Remove":
        with left if action == "Add" else right:
            add = _concept(project, "Label to add")
    if (action != "Add" and not remove) or (action != "Remove" and not add):
        note("Type a name or a code, and press Enter. Nothing changes until you confirm a preview.")
        return
    try:
        preview = _preview(project, which, add, remove)
    except UserError as error:
        notice("error", str(error))
        return
    _show(project, preview)
    with st.container(horizontal=True, vertical_alignment="center"):
        note("Finished documents stay finished, and open ones open. One undo takes it all back.")
        label = f"Change {counted(preview.changes, 'document')}"
        if st.button(label, type="primary", disabled=not preview.changes):
            _start(project, "Relabelling", partial(project.relabelling.apply, preview))


def _concept(project: Project, label: str, start: str | None = None) -> str | None:
    start = start if start in project.taxonomy else None
    name = project.taxonomy[start].label if start else ""
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        if not (typed := st.text_input(label, name, placeholder="Name or code", width=150).strip()):
            return None
        chosen = start if typed == name else None
        found = filtering.choose_concept(
            project, typed, chosen, f"{label}: concept", label, "stretch", groups_last=True
        )
        if found is None:
            note("No concept matches.")
    return found


def _preview(
    project: Project, which: Filter, add: str | None, remove: str | None
) -> RelabelPreview:
    """Made on a thread, and kept: the button applies the very preview that was on view.

    `background.watch` would draw the whole page again, which closes a dialog.
    """
    work: background.Work
    future: Future[RelabelPreview]
    if st.session_state.get(_PREVIEW, [None])[0] != (add, remove):
        work = background.Work("Previewing")
        future = _previewing.submit(project.relabelling.preview, which, add, remove, work.report)
        st.session_state[_PREVIEW] = (add, remove), work, future
    _, work, future = st.session_state[_PREVIEW]
    bar = st.empty()
    while wait([future], timeout=0.25).not_done:
        bar.progress(work.done / work.total if work.total else 0.0, f"{work.stage}…")
    bar.empty()
    return future.result()


def _show(project: Project, preview: RelabelPreview) -> None:
    taxonomy = project.taxonomy

    def named(concepts: Sequence[str]) -> str:
        return "; ".join(taxonomy[c].notation or taxonomy[c].label for c in concepts) or "No label"

    counts = {
        "listed": preview.listed,
        "to change": preview.changes,
        "of them finished": preview.finished,
        "skipped": preview.listed - preview.changes,
    }
    figures({name: f"{count:,}" for name, count in counts.items()})
    if preview.examples:
        rows = [
            (f"{name}: {shorten(title, 50, placeholder='…')}", named(before), named(after))
            for name, title, before, after in preview.examples
        ]
        st.html(ASSETS / "training.css")
        table(("Such as", "Before", "After"), rows, words=3)
    if preview.skipped:
        notice("info", "Skipped:", *_grouped(preview.skipped, REASONS))
    if preview.cautions:
        notice("warning", "Check before you go on:", *_grouped(preview.cautions, CAUTIONS))


def _grouped(groups: Mapping[str, Sequence[str]], sentences: Mapping[str, str]) -> list[str]:
    return [
        f"{sentences[key]}: {len(ids):,} ({', '.join(ids[:_NAMED])}{', …' * (len(ids) > _NAMED)})"
        for key, ids in groups.items()
    ]


def _earlier(project: Project, run: RelabelRun) -> None:
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        when = f"{run.time[:16].replace('T', ' ')} UTC, by {run.curator}"
        st.text(f"{project.relabelling.summary(run)}\n{when}", width="stretch")
        label = f"Undo {'the rest of ' * run.undone}run {run.id}"
        if run.restored < run.changed and st.button(label):
            _start(project, "Undoing", partial(project.relabelling.undo, run.id))


def _start(project: Project, stage: str, run: Callable[[str, OnProgress], RelabelRun]) -> None:
    curator = identity.curator()

    def task(progress: OnProgress) -> background.Outcome:
        found = run(curator, progress)
        progress("Updating the suggestions", 0, None)
        with suppress(UserError):  # The change is stored, and Review meets the same error.
            project.suggesting.load()
        how = "" if found.undone else " To undo it, open Relabel, then Earlier runs."
        return background.Outcome(project.relabelling.summary(found) + how, stays=True)

    tasks.start(project, stage, task)
