"""The page's charts. They hold no user's text, since Plotly reads a label as HTML."""

from collections.abc import Mapping
from datetime import date, timedelta

import plotly.graph_objects as go
import streamlit as st

from lmtc_assist.project.insights.review_figures import Calibration

_HEIGHT = 170
_COLOURS = {"Shown": "#4b7bec", "Blind": "#d9930d"}
_FEWEST_DAYS = 14


def reliability(curves: Mapping[str, Calibration]) -> None:
    """How often suggestions became labels, against their scores. A larger dot holds more."""
    line = {"color": "rgba(128, 128, 128, 0.6)", "width": 1, "dash": "dot"}
    diagonal = go.Scatter(x=[0, 1], y=[0, 1], mode="lines", line=line, hoverinfo="skip")
    figure = go.Figure(diagonal.update(showlegend=False))
    for name, curve in curves.items():
        largest = max(b.count for b in curve.bins)
        figure.add_scatter(
            name=name,
            x=[b.mean_score for b in curve.bins],
            y=[b.hit_rate for b in curve.bins],
            customdata=[b.count for b in curve.bins],
            mode="lines+markers",
            line={"color": _COLOURS[name], "width": 2},
            marker={"size": [5 + 8 * (b.count / largest) ** 0.5 for b in curve.bins], "opacity": 1},
            hovertemplate="%{customdata:,} scored about %{x:.0%}: %{y:.0%} became labels",
        )
    axis = {"range": [-0.04, 1.04], "tickformat": ".0%", "title_font_size": 13, "title_standoff": 6}
    figure.update_xaxes(axis, title_text="Score", dtick=0.2)
    figure.update_yaxes(axis, title_text="Became labels", dtick=0.5)
    figure.update_layout(showlegend=len(curves) > 1, legend={"y": 0.5, "yanchor": "middle"})
    _draw(figure, "reliability")


def daily(days: Mapping[date, int]) -> None:
    last = max(days)
    first = min(*days, last - timedelta(_FEWEST_DAYS))
    bars = go.Bar(
        x=list(days),
        y=list(days.values()),
        width=0.8 * timedelta(1) / timedelta(milliseconds=1),
        marker_color=_COLOURS["Shown"],
        hovertemplate="%{x|%a %e %b}: %{y:,}<extra></extra>",
    )
    figure = go.Figure(bars)
    figure.update_xaxes(range=[first - timedelta(1), last + timedelta(1)], tickformat="%e %b")
    figure.update_yaxes(tickformat=",d", dtick=1 if max(days.values()) < 4 else None, nticks=4)
    _draw(figure, "daily")


def _draw(figure: go.Figure, key: str) -> None:
    figure.update_xaxes(fixedrange=True)
    figure.update_yaxes(fixedrange=True)
    figure.update_layout(margin={"l": 0, "r": 8, "t": 4, "b": 0}, height=_HEIGHT)
    st.plotly_chart(figure, height=_HEIGHT, key=key, config={"displayModeBar": False})
