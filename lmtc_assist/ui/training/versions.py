"""The model versions: their held-out figures, comparison, activation and rollback."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from lmtc_assist.project import Project
from lmtc_assist.project.suggestions import engines
from lmtc_assist.project.training.training import Version
from lmtc_assist.project.training.versions import REMEDY
from lmtc_assist.ui import outcomes
from lmtc_assist.ui.session import lead_button
from lmtc_assist.ui.training.display import (
    act,
    activate,
    duration,
    moment,
    percent,
    purpose,
    table,
)
from lmtc_assist.ui.widgets import note, notice
from lmtc_assist.wording import counted

_GROUPS = ("frequent", "few-shot", "unseen")
_FIGURES = ("nDCG@5", "R@5", *(group.capitalize() for group in _GROUPS))
_LEGEND = (
    "Percentages on held-out documents, which no model trains on. nDCG@5 rewards right labels "
    "near the top, and R@5 is the share of labels in the first five. The groups give the share in "
    "the first ten, for concepts with 50 or more, 1 to 49, and no training documents. "
    "Versions may be scored on different documents; a gain is in nDCG@5, on the same ones."
)


def version_list(project: Project) -> None:
    versions = project.training.versions
    found, active = {version.name: version for version in versions.all()}, versions.active()
    if not found:
        note("Each training makes a version, with its scores. You can always return to an old one.")
        return
    rows = [
        (
            f"{v.name} (active)" if v == active else v.name,
            purpose(project, v.manifest),
            moment(v.time),
            f"{v.manifest['snapshot']['documents']:,}",
            f"{v.metrics['documents']:,}",
            _gain(project, v),
            *_figures(v.metrics["engines"][engines.DEFAULT]),
        )
        for v in found.values()
    ]
    header = ("Version", "Made by", "When", "Documents", "Held out", "Gain", *_FIGURES)
    table(header, rows, words=3, marked=list(found).index(active.name) if active else None)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = found[st.selectbox("Version", list(found), width=150)]
        others = [name for name in found if name != chosen.name]
        place = others.index(chosen.base) if chosen.base in others else 0
        other = st.selectbox("Compare with", others, place, width=150) if others else None
        actions: list[Callable[[], object]] = []
        if lead_button("Activate", disabled=chosen == active):
            actions.append(partial(activate, project, chosen.name))
        if lead_button("Delete", disabled=chosen == active):
            _confirm_deletion(project, chosen.name)
        st.space("stretch")
        back = active and f"Roll back to {active.previous or 'no model'}"
        if back and lead_button(back, icon=":material/undo:"):
            actions.append(partial(_roll_back, project))
    for action in actions:
        act(action)
    _details(project, chosen, other)
    note(_LEGEND)


def _roll_back(project: Project) -> None:
    active = project.training.versions.roll_back()
    outcomes.tell(f"Rolled back: {active or 'no model'} is now active.")


def _details(project: Project, version: Version, other: str | None) -> None:
    made, scores = version.manifest, version.metrics["engines"]
    if version.metrics["documents"]:
        groups = scores[engines.DEFAULT]["groups"]
        counts = (f"{g.capitalize()} ({counted(groups[g]['labels'], 'label')})" for g in _GROUPS)
        header = [f"Engine of {version.name}", *_FIGURES[:2], *counts]
        rows = [[engines.title(e), *_figures(metrics)] for e, metrics in scores.items()]
        if other:
            header += [f"nDCG@5 against {other}", "95% interval", "Documents"]
            for row, engine in zip(rows, scores, strict=True):
                row += _difference(project, other, version.name, engine)
        table(header, rows)
    else:
        notice("info", f"No finished document was held out when {version.name} was made.")
    times = (
        f"{part['title']} kept" if part["kept"] else f"{part['title']} {duration(part['seconds'])}"
        for part in made["parts"].values()
    )
    note(
        f"Made in {duration(made['seconds'])} ({', '.join(times)}) on {made['device']}, "
        f"with {made['peak_memory'] / 1e9:.1f} GB of memory and seed {made['seed']}."
    )


def _figures(metrics: dict[str, Any]) -> list[str]:
    overall = (metrics["overall"].get(name) for name in ("nDCG", "R"))
    return [*map(percent, overall), *(percent(metrics["groups"][g]["recall"]) for g in _GROUPS)]


def _gain(project: Project, version: Version) -> str:
    if not (gate := project.training.versions.gate(version)):
        return "–"
    return f"{100 * gate.difference:+.1f} on {version.against or 'no model'}"


def _difference(project: Project, before: str, after: str, engine: str) -> list[str]:
    if (found := project.training.versions.compare(before, after, engine)) is None:
        return ["–", "–", "0"]
    interval = f"{100 * found.low:+.1f} to {100 * found.high:+.1f}"
    return [f"{100 * found.difference:+.1f}", interval, f"{found.documents:,}"]


@st.dialog("Delete this version?")
def _confirm_deletion(project: Project, name: str) -> None:
    note(f"{name} cannot be brought back. Your documents and decisions are not touched.")
    if lead_button(f"Delete {name}", type="primary"):

        def delete() -> None:
            project.training.versions.delete(name)
            outcomes.tell(f"{name} has been deleted.")

        act(delete)


def warnings(project: Project) -> None:
    if fault := project.suggesting.fault:
        notice("error", f"{fault} {REMEDY}")
    elif project.suggesting.ready:
        for message in project.suggesting.notes:
            notice("warning", message)
    if project.training.versions.paused:
        with st.container(horizontal=True, vertical_alignment="center"):
            notice("info", "Automatic activation is paused: new versions wait for you.")
            if lead_button("Turn it back on"):
                act(partial(project.training.versions.pause, False))
