"""The dialog in which a lead pre-indexes a backlog, and undoes earlier runs."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial

import streamlit as st

from lmtc_assist.project import Project, Run, UserError
from lmtc_assist.project.preindexing.forecasts import Forecast, Preview
from lmtc_assist.project.preindexing.preindexing import SCORED, THRESHOLD
from lmtc_assist.project.preindexing.run_summaries import run_summary
from lmtc_assist.project.progress import OnProgress
from lmtc_assist.ui import background, session
from lmtc_assist.ui.auth import identity
from lmtc_assist.ui.documents import tasks
from lmtc_assist.ui.widgets import figures, heading, note, notice
from lmtc_assist.wording import counted

_FORECASTS = "preindexing_forecasts"
_MOST_RUNS = 10
_scoring = ThreadPoolExecutor(1)


def dialog(project: Project) -> None:
    st.session_state[_FORECASTS] = {}  # Documents and the model may have changed since last time.
    _dialog(project)


@st.dialog("Pre-index a backlog", width="large")
def _dialog(project: Project) -> None:
    if not session.is_lead():
        notice("warning", session.LEADS_ONLY)
        return
    if not identity.curator():
        identity.ask_name("Pre-indexing is logged under it.")
        return
    runs = project.preindexing.runs()
    new, earlier = st.tabs(["New run", f"Earlier runs ({len(runs)})"])
    with earlier:
        note("Undoing takes back a run's labels, but not what a curator or another run chose too.")
        for run in [run for at, run in enumerate(runs) if at < _MOST_RUNS or not run.undone]:
            _earlier(project, run)
    with new:
        _new_run(project)


def _new_run(project: Project) -> None:
    left, right = st.columns(2, gap="large")
    batches = {
        b.number: f"{b.number}: {b.source}, {b.time[:10]}" for b in project.imports.batches()
    }
    batch = left.selectbox(
        "Batch", batches, None, batches.__getitem__, placeholder="All open documents"
    )
    threshold = right.slider("Lowest score to assign", 0.05, 1.0, THRESHOLD, 0.05)
    try:
        forecast = _forecast(project, batch)
    except UserError as error:
        notice("error", str(error))
        return
    if not forecast.eligible:
        notice("info", "No open document is here, but for those on hold or in a double review.")
        return
    preview = forecast.at(threshold)
    _figures(preview)
    trusted = forecast.calibrated and not forecast.notes
    notice("info" if trusted else "warning", " ".join(forecast.account(threshold)))
    if preview.sample:
        _sample(preview)
    with st.container(horizontal=True, vertical_alignment="center"):
        note("The labels are marked machine-assigned, never train the model, and can be undone.")
        nothing = not preview.labels and preview.scored == preview.eligible
        if st.button("Assign the labels", type="primary", disabled=nothing):
            run = partial(project.preindexing.apply, threshold, identity.curator(), batch)
            _start(project, "Pre-indexing", partial(run, warn=partial(_as_previewed, forecast)))


def _as_previewed(forecast: Forecast, caveat: str) -> None:
    if caveat not in forecast.account(THRESHOLD):
        raise UserError(f"Nothing was assigned: the model has changed since the preview. {caveat}")


def _forecast(project: Project, batch: int | None) -> Forecast:
    """Scored on a thread, so that moving the slider meanwhile loses nothing.

    `background.watch` would draw the whole page again, which closes a dialog.
    """
    started: dict[int | None, tuple[background.Work, Future[Forecast]]]
    if batch not in (started := st.session_state[_FORECASTS]):
        work = background.Work("Scoring a sample")
        task = partial(project.preindexing.forecast, batch, SCORED, work.report)
        started[batch] = work, _scoring.submit(task)
    work, future = started[batch]
    bar = st.empty()
    while wait([future], timeout=0.25).not_done:
        bar.progress(work.done / work.total if work.total else 0.0, f"{work.stage}…")
    bar.empty()
    return future.result()


def _figures(preview: Preview) -> None:
    about = "≈ " if preview.scored < preview.eligible else ""
    expected, measured = preview.expected, preview.measured
    figures(
        {
            "labels": f"{about}{preview.labels:,}",
            f"of {counted(preview.eligible, 'open document')}": f"{about}{preview.documents:,}",
            "expected precision": "Unknown" if expected is None else f"{expected:.0%}",
            "measured precision": f"{measured.value:.0%}" if measured else "Unknown",
        }
    )


def _sample(preview: Preview) -> None:
    heading("A sample to check, least sure first", level=3)
    rows = [
        {
            "Score": p.score,
            "Concept": p.label,
            "Passage": f"[{', '.join(p.flags)}] {p.passage}" if p.flags else p.passage,
            "Document": f"{p.document}: {p.title}",
        }
        for p in preview.sample
    ]
    columns = {
        "Score": st.column_config.NumberColumn(format="%.2f", width=60),
        "Concept": st.column_config.TextColumn(width=240),
        "Passage": st.column_config.TextColumn(width=520),
        "Document": st.column_config.TextColumn(width=280),
    }
    st.dataframe(rows, hide_index=True, column_config=columns, height=220)


def _earlier(project: Project, run: Run) -> None:
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        scope = "all open documents" if run.batch is None else f"batch {run.batch}"
        state = " Undone." if run.undone else "" if run.complete else " Running, or cut short."
        st.text(
            f"Run {run.id}: {counted(run.labels, 'label')} on "
            f"{counted(run.documents, 'document')}.{state}\n"
            f"{run.time[:16].replace('T', ' ')} UTC, by {run.curator}, {scope}, "
            f"scores from {run.threshold:g}",
            width="stretch",
        )
        if not run.undone and st.button(f"Undo run {run.id}"):
            _start(
                project, "Undoing", partial(project.preindexing.undo, run.id, identity.curator())
            )


def _start(project: Project, stage: str, run: Callable[[OnProgress], Run]) -> None:
    def task(progress: OnProgress) -> background.Outcome:
        return background.Outcome(run_summary(run(progress)), stays=True)

    tasks.start(project, stage, task)
