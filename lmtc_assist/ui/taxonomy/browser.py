"""Mount the page's parts in the browser, and follow the links that they report."""

from functools import cache, partial
from importlib.metadata import distribution
from pathlib import Path

import streamlit as st

from lmtc_assist.ui import session
from lmtc_assist.ui.taxonomy import never_suggested
from lmtc_assist.ui.taxonomy.context import Json
from lmtc_assist.ui.taxonomy.fetched import FetchedSection
from lmtc_assist.ui.taxonomy.phrases import PHRASES
from lmtc_assist.ui.taxonomy.wordings import WORDINGS
from lmtc_assist.ui.widgets import component

_SCRIPTS = (
    *("parts", "icicle", "network", "fetched", "phrases", "wordings"),
    *("never", "card", "explorer", "bar", "tasks", "main"),
)
_LIBRARIES = {
    "plotly": "plotly/package_data/plotly.min.js",
    "pyvis": "pyvis/lib/vis-*/vis-network.min.js",
}


def load_libraries() -> None:
    """Send Plotly and vis-network from their Python packages, so that no other host is asked.

    They are components of their own, as a component's script is sent again whenever its data
    changes. Call this outside the fragment that redraws.
    """
    with st.container(key="libraries"):
        st.html(
            "<style>[data-testid=stLayoutWrapper]:has(> .st-key-libraries){display:none}</style>"
        )
        for package in _LIBRARIES:
            st.components.v2.component(f"library_{package}", js=_library(package))(key=package)


@cache
def _library(package: str) -> str:
    script = max(Path(str(distribution(package).locate_file(""))).glob(_LIBRARIES[package]))
    loaded = "window.dispatchEvent(new Event('lmtc-library'));\nexport default function () {}"
    return f"{script.read_text(encoding='utf-8')}\n;{loaded}"


def show(part: str, data: Json) -> None:
    key = _key(part)

    def follow() -> None:
        if link := st.session_state[key].get("go"):
            st.query_params.from_dict(link)

    def act(section: FetchedSection) -> None:
        if asked := st.session_state[key].get(section.name):
            section.act(asked)

    def mark() -> None:
        if asked := st.session_state[key].get("never"):
            never_suggested.act(asked)

    scripts = ("dom.js", *(f"taxonomy/{name}.js" for name in _SCRIPTS))
    mount = component("taxonomy_part", scripts, ("taxonomy/page.css",))
    result = mount(
        key=key,
        data={"part": part, **data},
        on_go_change=follow,
        on_phrases_change=partial(act, PHRASES),
        on_wordings_change=partial(act, WORDINGS),
        on_never_change=mark,
        on_leave_change=lambda: None,
        on_typed_change=lambda: None,
    )
    if (leave := result.get("leave")) and leave.get("page") in ("review", "documents"):
        session.go(**leave)


def typed() -> str:
    """What is in the search box."""
    return str((st.session_state.get(_key("bar")) or {}).get("typed") or "")


def _key(part: str) -> str:
    return f"taxonomy-{part}"
