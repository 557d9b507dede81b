"""What is new since the last model, and the buttons that train the next."""

from typing import Any

import streamlit as st

from lmtc_assist.project import Project
from lmtc_assist.project.training.activation import ENOUGH_HELD_OUT
from lmtc_assist.project.training.plans import NIGHT_HOURS, Estimate, Schedule
from lmtc_assist.ui.session import lead_button
from lmtc_assist.ui.training import device
from lmtc_assist.ui.training.display import act, time_needed
from lmtc_assist.ui.widgets import figures, heading, note, notice
from lmtc_assist.wording import counted

_META = "Trains only Meta-LMTC, the model for rare and new concepts, and keeps the rest."


def start_card(project: Project) -> None:
    training, news = project.training, project.training.plans.news()
    active = training.active()
    heading("New since the last training" if active else "Ready to learn from", level=3)
    figures(
        {
            "documents finished": f"{news.finished:,}",
            "accepted in Review": f"{news.accepted:,}",
            "rejected": f"{news.rejected:,}",
        }
        | ({"taxonomy": "Changed"} if news.taxonomy_changed else {})
    )
    if active and news.level_changed:
        notice("warning", f"The task level has changed since {active.name}. Train again to use it.")

    names = project.training.recipe_names()
    usual = active.manifest["recipe"] if active else None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            "Recipe",
            names,
            names.index(usual) if usual in names else 0,
            key=f"recipe-{project.folder}",
        )
        picked = device.chooser(project)
    preview, obstacle = training.plans.preview(name), training.cannot_meta_train(name)
    busy = any(job.task is None for job in training.unfinished())
    whole = f"{preview.description} {'' if preview.shortfall else _time(preview.estimate)}"
    label, icon = "Retrain" if active else "Start training", ":material/play_arrow:"
    if _offer(label, whole, busy or bool(preview.shortfall), type="primary", icon=icon):
        act(lambda: training.start(name, picked))
    alone = obstacle or f"{_META} {_time(training.meta_training_estimate(name))}"
    if not preview.shortfall and _offer("Meta-train", alone, busy or bool(obstacle)):
        act(lambda: training.meta_train(name, picked))
    device.keep(project, picked)
    device.caption(project)
    if preview.shortfall:
        notice("info", preview.shortfall)
    elif (held_out := project.training.plans.labelled()[1]) < ENOUGH_HELD_OUT:
        note(
            f"One document in ten is held out to test models: {counted(held_out, 'document')} so "
            f"far. Until there are {ENOUGH_HELD_OUT}, a new model is used by itself "
            "only if its ranker helps in cross-validation."
        )
    if active and (adapted := [r for r, t in active.tasks.items() if t["state"] == "adapted"]):
        names = [project.taxonomy[root].label for root in adapted if root in project.taxonomy]
        note(f"Retraining does not keep the adaptation to {', '.join(names)}.")


def _offer(label: str, about: str, disabled: bool, **options: Any) -> bool:
    """A button, with what it does beside it."""
    left, right = st.columns([3, 7], vertical_alignment="center")
    with right:
        note(about)
    with left:
        return lead_button(label, disabled=disabled, width="stretch", **options)


def _time(estimate: Estimate | None) -> str:
    return time_needed(estimate) if estimate else "Time: unknown until this recipe has run here."


def schedule_form(project: Project) -> None:
    plan, versions = project.training.plans.schedule(), project.training.versions
    names, hours = project.training.recipe_names(), NIGHT_HOURS
    with st.form(f"schedule-{project.folder}", border=False):
        when, how = st.columns(2, gap="large")
        with when.container(horizontal=True, vertical_alignment="center", gap="small"):
            counting = st.checkbox("Retrain after this many finished documents", bool(plan.every))
            every = st.number_input(
                "Finished documents",
                min_value=1,
                value=plan.every or 50,
                step=10,
                label_visibility="collapsed",
                width=140,
            )
        nightly = when.checkbox(
            f"Retrain nightly from {hours[0]:02}:00, if the app is running", plan.nightly
        )
        with how.container(horizontal=True, vertical_alignment="center", gap="small"):
            st.text("With the recipe")
            recipe = st.selectbox(
                "Scheduled recipe",
                names,
                names.index(plan.recipe),
                label_visibility="collapsed",
                width=220,
            )
        automatic = how.checkbox(
            "Activate a new model by itself if it tests no worse",
            not versions.paused,
        )
        if lead_button("Save schedule", submits=True):

            def save() -> None:
                chosen = Schedule(every if counting else None, nightly, recipe)
                project.training.plans.set_schedule(chosen)
                versions.pause(not automatic)
                waits = project.training.plans.schedule_obstacle()
                st.toast("Schedule saved, but it cannot run yet." if waits else "Schedule saved.")

            act(save)


def summary(project: Project) -> str:
    """One line on the model in use and the schedule."""
    active, plan = project.training.versions.active_name(), project.training.plans.schedule()
    using = f"Review uses model {active}." if active else "Review uses no trained model yet."
    if project.suggesting.fault:
        using = f"Model {active} is active, but cannot be used."
    times = [f"every {counted(plan.every, 'finished document')}"] if plan.every else []
    times += ["nightly"] * plan.nightly
    if obstacle := project.training.plans.schedule_obstacle():
        return f"{using} The schedule cannot run yet. {obstacle}"
    return f"{using} It is retrained {' and '.join(times)}." if times else using
