"""A job as it runs, and what came of it."""

from functools import partial
from html import escape
from itertools import cycle

import plotly.graph_objects as go
import streamlit as st
from plotly.subplots import make_subplots

from lmtc_assist.project import Project
from lmtc_assist.project.suggestions import engines
from lmtc_assist.project.training.training import Job, Status
from lmtc_assist.ui.session import lead_button
from lmtc_assist.ui.training.display import act, activate, duration, moment, purpose, table
from lmtc_assist.ui.widgets import heading, note, notice
from lmtc_assist.wording import counted

_HEIGHT = 150
_COLOURS = ("#4b7bec", "#1f9d61", "#d9930d", "#a05ad6")
_CURVES = "Error on the training documents, step by step: lower is better."
_META = "Meta-training rehearses learning from a few examples."


def job_card(project: Project) -> None:
    """The running job, or else the latest."""
    jobs = project.training.jobs(1)
    if waiting := project.training.unfinished():
        _live_card(project, waiting[0])
        return
    _rerun_on_new_job(project, jobs)
    if not jobs:
        st.html(
            '<div class="lm-empty lm-idle"><h2>No training yet</h2><p>Suggestions come from the '
            "concepts' names and from similar documents. Training adds two models that learn "
            "from your decisions. It runs in the background, so you can go on reviewing.</p></div>"
        )
        return
    job, status = jobs[0], project.training.status(jobs[0].id)
    with st.container(horizontal=True, vertical_alignment="center"):
        heading(purpose(project, job.order), f"Ended {moment(job.ended or job.queued)}", 3)
        next_step(project, job, "card")
    outcome(project, job, *_comparison(project, job), *status.notes)
    _curves(status)


def live_progress(project: Project, job: Job) -> Status:
    """For a fragment that reruns. Draws the whole page again when the job's state changes."""
    project.training.collect()
    if project.training.job(job.id).state != job.state:
        st.rerun()
    status = project.training.status(job.id) if job.state == "running" else Status()
    if job.state == "queued":
        is_next = project.training.unfinished()[:1] == [job]
        doing = "Taking a snapshot of the project…" if is_next else "Waiting for another job…"
    else:
        steps = f": {status.step:,} of {status.steps:,}" if status.steps else "…"
        doing = f"{status.phase}{steps}"
    with st.container(gap="xsmall"):
        _stages(status)
        st.progress(status.done)
        note(
            f"About {duration(status.seconds_left)} left. {doing}" if status.seconds_left else doing
        )
    return status


def cancel_button(project: Project, job: Job, place: str) -> None:
    if lead_button("Cancel", key=f"cancel-{place}-{job.id}", icon=":material/stop:"):
        act(lambda: project.training.cancel(job.id))


def outcome(project: Project, job: Job, *notes: str) -> None:
    active = project.training.active()
    if job.version is None:
        log = [f"The log is {project.training.log_file(job.id)}"] * ("worker.log" in job.message)
        text = f"{job.message} The active model is unchanged."
        notice("error" if job.state == "failed" else "info", text, *log)
    elif job.task and active and active.manifest["task"] and job.version in active.builds_on:
        notice("info", f"{active.name} is active, and includes this adaptation.", *notes)
    elif active is None or job.version != active.name:
        notice("info", job.message, *notes)
    elif project.suggesting.fault:
        notice("warning", f"{job.version} is active, but cannot be used.")
    else:
        notice("success", f"{job.version} is active: Review uses it now.", *notes)


def next_step(project: Project, job: Job, place: str) -> None:
    """Offer to resume a stopped job, or to activate a version made from the active one."""
    training, key = project.training, f"{place}-{job.id}"
    if job.version is None:
        if lead_button("Resume", key=f"resume-{key}", icon=":material/resume:"):
            act(lambda: training.resume(job.id))
        return
    active = training.versions.active_name()
    version = training.versions.find(job.version)
    follows = version is not None and active in version.builds_on
    if follows and lead_button(f"Activate {job.version}", key=f"use-{key}", type="primary"):
        act(partial(activate, project, job.version))


def history(project: Project) -> None:
    rows = [
        (
            str(job.id),
            purpose(project, job.order),
            moment(job.queued),
            job.state.capitalize(),
            job.message,
        )
        for job in project.training.jobs()
    ]
    if rows:
        table(("Job", "Purpose", "Queued", "State", "Outcome"), rows, words=5)
    else:
        note("Every training and adaptation will be listed here.")


@st.fragment(run_every=1)
def _live_card(project: Project, job: Job) -> None:
    behind = len(project.training.unfinished()) - 1
    about = "You can go on reviewing, or close the browser."
    about += f" {counted(behind, 'more job')} will follow." if behind > 0 else ""
    with st.container(horizontal=True, vertical_alignment="center"):
        heading(purpose(project, job.order), about, level=3)
        cancel_button(project, job, "card")
    _curves(live_progress(project, job))


@st.fragment(run_every=3)
def _rerun_on_new_job(project: Project, shown: list[Job]) -> None:
    """The schedule, a command or another tab may start a job."""
    if project.training.jobs(1) != shown or project.training.unfinished():
        st.rerun()


def _comparison(project: Project, job: Job) -> list[str]:
    version = project.training.versions.find(job.version)
    if version is None or not (gate := project.training.versions.gate(version)):
        return []
    lines = [f"Against {version.against or 'no model'}: {gate}."]
    if before := version.metrics.get("before"):
        after = version.metrics["engines"][engines.DEFAULT]["overall"]
        lines.append(
            f"The first five suggestions hold {after['R']:.0%} of those documents' labels. "
            f"Before, they held {before['R']:.0%}."
        )
    return lines


def _stages(status: Status) -> None:
    if status.stage not in status.stages:
        return
    here = status.stages.index(status.stage)
    states = ["past"] * here + ["present"] + ["future"] * (len(status.stages) - here - 1)
    items = (
        f'<li class="{s}">{escape(n)}</li>' for s, n in zip(states, status.stages, strict=True)
    )
    st.html(f'<ol class="lm-stages">{"".join(items)}</ol>')


def _curves(status: Status) -> None:
    """A plot for each phase, since their losses are on different scales."""
    if not status.curves:
        return
    figure = make_subplots(1, len(status.curves), subplot_titles=list(status.curves))
    for column, (points, colour) in enumerate(zip(status.curves.values(), cycle(_COLOURS)), 1):
        steps, losses = zip(*points, strict=True)
        line = go.Scatter(x=steps, y=losses, mode="lines", line={"color": colour, "width": 2})
        figure.add_trace(line, 1, column)
    figure.update_traces(hovertemplate="step %{x}: loss %{y:.3g}<extra></extra>")
    figure.update_annotations(font_size=13)
    figure.update_xaxes(fixedrange=True, nticks=5)
    figure.update_yaxes(fixedrange=True, nticks=4)
    figure.update_layout(
        showlegend=False,
        margin={"l": 0, "r": 8, "t": 24, "b": 0},
        height=_HEIGHT,
    )
    with st.container(gap="xsmall"):
        st.plotly_chart(figure, height=_HEIGHT, key="curves", config={"displayModeBar": False})
        note(f"{_CURVES} {_META}" if "Meta-training" in status.curves else _CURVES)
