"""What is new since the last model, and the button that trains the next."""

import streamlit as st

from lmtc_assist.jobs import recipes
from lmtc_assist.project import Project, UserError
from lmtc_assist.project.training import plans as plans
from lmtc_assist.project.training.activation import ENOUGH_HELD_OUT
from lmtc_assist.ui.session import lead_button
from lmtc_assist.ui.training import device
from lmtc_assist.ui.training.display import act, duration
from lmtc_assist.ui.widgets import counted, figures, heading, note, notice


def start_card(project: Project) -> None:
    training, news = project.training, plans.news(project.data)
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

    names = recipes.names()
    usual = active.manifest["recipe"] if active else None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            "Recipe",
            names,
            names.index(usual) if usual in names else 0,
            key=f"recipe-{project.folder}",
        )
        recipe = recipes.load(name)
        shortfall = plans.shortfall(project.data, recipe)
        pressed = lead_button(
            "Start training",
            type="primary",
            icon=":material/play_arrow:",
            disabled=bool(shortfall) or any(job.task is None for job in training.unfinished()),
        )
    if pressed:
        act(lambda: training.start(name))
    with st.container(gap=None):
        note(recipe.about.description)
        if not shortfall:
            note(_time(plans.estimate(project.data, recipe)))
        _device()
    if shortfall:
        notice("info", shortfall)
    elif (held_out := plans.labelled(project.data)[1]) < ENOUGH_HELD_OUT:
        note(
            f"One document in ten is held out to test models: {counted(held_out, 'document')} so "
            f"far. Until there are {ENOUGH_HELD_OUT}, you decide whether to use a new model."
        )


def _time(estimate: plans.Estimate | None) -> str:
    if estimate is None:
        return "Time: unknown until this recipe has run once here."
    basis = f"going by {estimate.measured_on}" if estimate.measured_on else "by a rough rate"
    return f"Time: about {duration(estimate.seconds)}, {basis}."


def _device() -> None:
    try:
        found = device.found()
    except UserError as error:
        notice("error", str(error))
        return
    if found:
        note(f"Device: {found}.")
    else:
        _looking()


@st.fragment(run_every=1)
def _looking() -> None:
    note(f"Device: {found}." if (found := device.found()) else "Device: looking…")


def schedule_form(project: Project) -> None:
    plan, versions = plans.schedule(project.data), project.training.versions
    names, hours = recipes.names(), plans.NIGHT_HOURS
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
            f"Activate a model that is no worse on {ENOUGH_HELD_OUT} or more held-out documents",
            not versions.paused,
        )
        if lead_button("Save schedule", submits=True):

            def save() -> None:
                chosen = plans.Schedule(every if counting else None, nightly, recipe)
                plans.set_schedule(project.data, chosen)
                versions.pause(not automatic)
                waits = plans.schedule_obstacle(project.data)
                st.toast("Schedule saved, but it cannot run yet." if waits else "Schedule saved.")

            act(save)


def summary(project: Project) -> str:
    """One line on the model in use and the schedule."""
    active, plan = project.training.versions.active_name(), plans.schedule(project.data)
    using = f"Review uses model {active}." if active else "Review uses no trained model yet."
    if project.suggesting.fault:
        using = f"Model {active} is active, but cannot be used."
    times = [f"every {counted(plan.every, 'finished document')}"] if plan.every else []
    times += ["nightly"] * plan.nightly
    if obstacle := plans.schedule_obstacle(project.data):
        return f"{using} The schedule cannot run yet. {obstacle}"
    return f"{using} It is retrained {' and '.join(times)}." if times else using
