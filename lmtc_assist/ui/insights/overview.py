"""The top of the page: which reviews it reads, their pace, and whether scores can be trusted."""

from statistics import fmean

import streamlit as st

from lmtc_assist.project import Project
from lmtc_assist.project.insights.insights import WINDOW
from lmtc_assist.project.insights.review_figures import Sample
from lmtc_assist.project.insights.review_lists import version_name
from lmtc_assist.project.suggestions import engines
from lmtc_assist.ui import session
from lmtc_assist.ui.insights import charts
from lmtc_assist.ui.insights.accuracy import kinds
from lmtc_assist.ui.training.display import duration
from lmtc_assist.ui.widgets import empty_state, figures, heading, note
from lmtc_assist.wording import counted

_WINDOWS = (200, WINDOW, 5_000)
_FEW_SUGGESTIONS = 500


def top(project: Project) -> Sample:
    """Draw the heading, and return the reviews that the page is about."""
    sample = project.insights.latest(st.session_state.get("insights_window", WINDOW))
    scope = "From the latest" if sample.has_older else "From"
    about = f"{scope} {counted(len(sample), 'review')}. Imported labels are not reviews."
    with st.container(horizontal=True, vertical_alignment="center"):
        heading("Insights", about if sample else "")
        if sample.has_older or len(sample) > _WINDOWS[0]:
            st.selectbox(
                "Reviews to read",
                _WINDOWS,
                _WINDOWS.index(WINDOW),
                format_func="Latest {:,} reviews".format,
                key="insights_window",
                label_visibility="collapsed",
                width=220,
            )
    if not sample:
        what_next = (
            "Finish a few documents in Review, and this page will show how often suggestions are "
            "accepted, where they fall short and how fast the work goes. Imported and "
            "machine-assigned labels do not count."
        )
        with empty_state("No reviews yet", what_next):
            if st.button("Start reviewing", type="primary"):
                session.go("review")
    return sample


def pace_card(sample: Sample) -> None:
    pace = sample.pace()
    heading("Throughput", "Documents finished each day. Breaks are left out of the time.", 3)
    figures(
        {
            "a working day": f"{fmean(pace.days.values()):,.0f}",
            "a document (median)": "–" if pace.seconds is None else duration(pace.seconds),
            "curator" + "s" * (pace.curators != 1): f"{pace.curators:,}",
        }
    )
    charts.daily(pace.days)


def calibration_card(sample: Sample) -> None:
    """For one version at a time, since one's optimism would hide another's caution."""
    versions = {
        version_name(*key): own
        for key, own in sample.by_version().items()
        if key[1] == engines.DEFAULT
    }
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        heading("Calibration", "On the dotted line, a score is a true chance.", 3)
        chosen = st.selectbox("Version", list(versions), label_visibility="collapsed", width=130)
    parts = kinds(versions[chosen]) if chosen else {}
    curves = {kind: curve for kind, own in parts.items() if (curve := own.calibration())}
    if not curves:
        note("No suggestion of the combined engine in these reviews was scored 10% or more.")
        return
    counts = {kind: sum(b.count for b in curve.bins) for kind, curve in curves.items()}
    figures(
        {
            f"error on {counts[kind]:,} {kind.lower()}"
            + " (too few)" * (counts[kind] < _FEW_SUGGESTIONS): f"{curve.error:.3f}"
            for kind, curve in curves.items()
        }
    )
    charts.reliability(curves)
