"""Teach the active model one task from a few examples."""

from itertools import zip_longest
from textwrap import shorten
from typing import Literal

import streamlit as st

from lmtc_assist.project import Project
from lmtc_assist.project.suggestions import engines
from lmtc_assist.project.taxonomy.exploring import ROOT
from lmtc_assist.project.training.plans import COUNTED
from lmtc_assist.project.training.training import Job, Version
from lmtc_assist.ui.session import lead_button
from lmtc_assist.ui.training import progress
from lmtc_assist.ui.training.display import act, percent, style, table, time_needed
from lmtc_assist.ui.widgets import note, notice
from lmtc_assist.wording import counted

_MEASURES = {"accuracy": "First suggestion in the task is right", "recall": "Labels in the top 5"}


def adapt_panel(project: Project, task_root: str) -> None:
    """The button, the job's progress, before and after, and activation. Once in a page."""
    style()
    training = project.training
    job = next((job for job in training.jobs() if job.task == task_root), None)
    if job and not job.finished:
        _live(project, job)
        return
    if obstacle := training.cannot_adapt(task_root):
        notice("info", obstacle)
        return
    examples, held_out = training.plans.task_examples(task_root)
    with st.container(horizontal=True, vertical_alignment="center"):
        kind: Literal["primary", "secondary"] = "secondary" if job else "primary"
        pressed = lead_button("Adapt this task", key="adapt", type=kind, icon=":material/tune:")
        if job:
            progress.next_step(project, job, "panel")
        amount = (
            f"Learns from {counted(examples, 'document')}, and is tested on {held_out:,} held out."
        )
        if examples + held_out >= COUNTED:
            amount = (
                f"{COUNTED:,} documents or more have a label in it, of which it takes a sample."
            )
        note(f"{amount} Other tasks' scores stay as they are. {_time(project)}")
    if pressed:
        act(lambda: training.adapt(task_root, training.plans.device()))
    if job:
        if version := training.versions.find(job.version):
            _before_and_after(version)
            _lists(project, version)
        progress.outcome(project, job)


def task_chooser(project: Project) -> None:
    """`adapt_panel` for any task, the untrained ones first."""
    note(
        "The taxonomy splits into tasks (TATs): each is a top concept with everything below it. "
        "Adapting teaches the model one new or changed task, much faster than training it again."
    )
    active, taxonomy = project.training.active(), project.taxonomy
    if taxonomy.is_flat:
        notice("info", project.training.cannot_adapt(ROOT) or "")
        return
    roots, known = [task.root for task in project.tasks], active.tasks if active else {}
    key = f"task-{project.folder}-{project.editor.task_level}"
    if st.session_state.get(key) not in roots:
        st.session_state[key] = min(roots, key=known.__contains__)
    with st.container(gap="xsmall"):
        root = st.selectbox(
            "Task",
            roots,
            format_func=lambda r: f"{taxonomy[r].label} ({r})",
            key=key,
            label_visibility="collapsed",
        )
        state = known.get(root, {}).get("state", "untrained")
        note(f"In {active.name}, this task is {state}." if active else "No model is active.")
    adapt_panel(project, root)


def _time(project: Project) -> str:
    if project.training.adapting_trains_first():
        return "It has to train TAMLEC first, which takes minutes."
    estimate = project.training.plans.adaptation_estimate()
    return time_needed(estimate) if estimate else ""


@st.fragment(run_every=1)
def _live(project: Project, job: Job) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        progress.live_progress(project, job)
        progress.cancel_button(project, job, "panel")


def _before_and_after(version: Version) -> None:
    before, after = (version.metrics["adaptation"][when] for when in ("before", "after"))
    if not (documents := after[engines.DEFAULT]["documents"]):
        note("None of this task's documents is held out yet, so there is no before and after.")
        return
    rows = []
    for measure, meaning in _MEASURES.items():
        old, new = before[engines.DEFAULT][measure], after[engines.DEFAULT][measure]
        rows.append((meaning, percent(old), percent(new), f"{100 * (new - old):+.1f}"))
    measured = f"Review's list, in percent, on {counted(documents, 'held-out document')}"
    header = measured, f"Before ({version.base or 'no model'})", f"After ({version.name})", "Change"
    table(header, rows)


def _lists(project: Project, version: Version) -> None:
    """Review's suggestions side by side, with the document's own labels ticked."""
    if not (found := project.training.versions.adapted_lists(version)):
        return
    tabs = st.tabs([f"Example {number}" for number in range(1, len(found) + 1)])
    for tab, (document, labels, before, after) in zip(tabs, found, strict=True):
        names = {c: project.taxonomy[c].label for c in (*before, *after) if c in project.taxonomy}
        names |= {concept: f"✓ {names.get(concept, concept)}" for concept in labels}
        rows = [
            (str(place), *(names.get(concept, concept) for concept in pair))
            for place, pair in enumerate(zip_longest(before, after, fillvalue=""), 1)
        ]
        with tab:
            note(f"{shorten(document.title or document.text, 160)} (✓ marks its own labels)")
            table(("Place", "Before", "After"), rows, words=3)
