"""The choice of where jobs run, and what that comes to on this machine."""

import streamlit as st

from lmtc_assist.project import Project, UserError
from lmtc_assist.ui import session
from lmtc_assist.ui.training.display import act
from lmtc_assist.ui.widgets import note, notice

_TITLES = {"auto": "Automatic", "cpu": "CPU", "cuda": "CUDA GPU", "mps": "Apple GPU"}


def chooser(project: Project) -> str:
    """Returns what is picked, for `keep`."""
    kept = project.training.plans.device()
    names = list(_TITLES | {kept: kept})
    return st.selectbox(
        "Device",
        names,
        names.index(kept),
        format_func=lambda name: _TITLES.get(name, name),
        key=f"device-{project.folder}-{kept}",  # So that another tab's choice shows here.
        disabled=not session.is_lead(),
        width=130,
    )


def keep(project: Project, picked: str) -> None:
    if picked != project.training.plans.device():
        act(lambda: project.training.plans.set_device(picked))


def caption(project: Project) -> None:
    try:
        found = project.training.default_device()
    except UserError as error:
        notice("error", str(error))
        return
    if (kept := project.training.plans.device()) != "auto":
        note(f"Device: {_TITLES.get(kept, kept)}, for adaptations and the schedule too.")
    elif found:
        note(f"Device: {found}.")
    else:
        _looking(project)


@st.fragment(run_every=1)
def _looking(project: Project) -> None:
    found = project.training.default_device()
    note(f"Device: {found}." if found else "Device: looking…")
