"""Figures, times and tables, as the Training page writes them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from html import escape
from typing import Any

import streamlit as st

from lmtc_assist.project import Project, UserError
from lmtc_assist.project.suggestions import engines
from lmtc_assist.project.training.plans import Estimate
from lmtc_assist.resources import ASSETS
from lmtc_assist.ui import outcomes, session
from lmtc_assist.ui.widgets import notice


def style() -> None:
    st.html(ASSETS / "training.css")


def percent(fraction: float | None) -> str:
    return "–" if fraction is None else f"{100 * fraction:.1f}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def moment(stamp: str) -> str:
    local = datetime.fromisoformat(stamp).astimezone()
    return f"{local.day} {local:%b %Y, %H:%M}"


def time_needed(estimate: Estimate) -> str:
    basis = f"going by {estimate.measured_on}" if estimate.measured_on else "by a rough rate"
    return f"Time: about {duration(estimate.seconds)}, {basis}."


def purpose(project: Project, order: Mapping[str, Any]) -> str:
    """What a job is for, from its order or its version's manifest."""
    if order["task"] is not None:
        return f"Adaptation to {project.taxonomy[order['task']].label}"
    trained = f"{engines.title(order['only'])} alone" if order["only"] else "Training"
    return f"{trained}, {order['recipe']} recipe"


def table(
    header: Sequence[str], rows: Iterable[Sequence[str]], words: int = 1, marked: int | None = None
) -> None:
    """A small table of plain text. Columns after the first `words` hold figures."""

    def line(tag: str, cells: Sequence[str], attributes: str = "") -> str:
        kinds = ["word"] * words + ["figure"] * (len(cells) - words)
        inner = (
            f'<{tag} class="{k}">{escape(c)}</{tag}>' for k, c in zip(kinds, cells, strict=True)
        )
        return f"<tr{attributes}>{''.join(inner)}</tr>"

    body = (line("td", row, ' class="marked"' * (n == marked)) for n, row in enumerate(rows))
    st.html(
        f'<div class="lm-table" tabindex="0"><table><thead>{line("th", header)}</thead>'
        f"<tbody>{''.join(body)}</tbody></table></div>"
    )


def act(action: Callable[[], object]) -> None:
    """Do what a lead's button asks and draw the whole page again, or say why it cannot be done."""
    try:
        session.require_lead()
        action()
    except (UserError, OSError) as error:
        notice("error", str(error))
    else:
        st.rerun()


def activate(project: Project, name: str) -> None:
    project.training.versions.activate(name)
    outcomes.tell(f"{name} is now active.")
