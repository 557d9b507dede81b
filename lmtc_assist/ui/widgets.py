"""Page elements that show users' text as typed.

Most Streamlit elements read Markdown, which would fetch images and mangle labels. Text from a
file or a user goes through these, `st.text`, a dataframe or a select box, and nothing else.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from html import escape
from typing import Any, Literal

import streamlit as st

from lmtc_assist.resources import ASSETS


def grid_height(rows: int) -> int:
    """The pixels of a dataframe with this many rows and its header, at the app's font size."""
    return 33 * (rows + 1) + 2


def heading(title: str, note: str = "", level: int = 1) -> None:
    beneath = f'<p class="lm-note">{escape(note)}</p>' if note else ""
    st.html(f'<h{level} class="lm-heading">{escape(title)}</h{level}>{beneath}')


def note(text: str) -> None:
    st.html(f'<p class="lm-note">{escape(text)}</p>')


def notice(kind: Literal["info", "success", "warning", "error"], text: str, *details: str) -> None:
    items = "".join(f"<li>{escape(detail)}</li>" for detail in details)
    role = "alert" if kind == "error" else "status"
    listed = f"<ul>{items}</ul>" if items else ""
    st.html(f'<div class="lm-notice lm-{kind}" role="{role}">{escape(text)}{listed}</div>')


def figures(values: Mapping[str, str]) -> None:
    """A row of figures, each above its name."""
    cells = (
        f"<div><b>{escape(v)}</b><span>{escape(name)}</span></div>" for name, v in values.items()
    )
    st.html(f'<div class="lm-figures">{"".join(cells)}</div>')


@contextmanager
def empty_state(title: str, what_next: str) -> Iterator[None]:
    """Say that there is nothing here and what to do. The block holds the buttons to do it."""
    with st.container(border=True, horizontal_alignment="center", key="empty_state"):
        st.html(f'<div class="lm-empty"><h2>{escape(title)}</h2><p>{escape(what_next)}</p></div>')
        with st.container(horizontal=True, horizontal_alignment="center"):
            yield


def component(name: str, scripts: tuple[str, ...], styles: tuple[str, ...]) -> Any:
    """A component from files in `assets/`. The scripts are joined, in order, into one module."""
    return st.components.v2.component(name, js=_joined(scripts), css=_joined(styles))


@cache
def _joined(files: tuple[str, ...]) -> str:
    return "\n".join((ASSETS / file).read_text(encoding="utf-8") for file in files)
