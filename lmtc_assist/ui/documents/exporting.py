"""Download documents, a corpus for Annif or the decision log."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime, time
from functools import partial
from io import BytesIO
from typing import Any, BinaryIO, Literal

import streamlit as st

from lmtc_assist.project import Filter, Project, UserError
from lmtc_assist.project.documents.exporting import EMPTY_LOG
from lmtc_assist.project.formats import EXPORT_FORMATS, EXPORTS
from lmtc_assist.ui import session
from lmtc_assist.ui.auth import identity
from lmtc_assist.ui.documents.listing import MOST_LISTED, is_capped
from lmtc_assist.ui.widgets import note, notice
from lmtc_assist.wording import counted

_FORMATS = {key: format.name for key, format in EXPORTS.items() if not format.for_annif}
_ANNIF_FORMATS = {key: format.name for key, format in EXPORTS.items() if format.for_annif}
_LISTED = "Those listed"

_Notice = tuple[Literal["success", "error"], str]


def dialog(project: Project, listed: Filter) -> None:
    """It opens on what is listed, and keeps every choice until it closes."""
    st.session_state["exports opened"] = st.session_state.get("exports opened", 0) + 1
    _dialog(project, listed)


def _kept(name: str) -> dict[str, Any]:
    """Makes a widget keep its value while another kind of export hides it."""
    return {"key": f"export-{name}-{st.session_state['exports opened']}", "persist_state": "page"}


@st.dialog("Export")
def _dialog(project: Project, listed: Filter) -> None:
    _outcomes().clear()
    kinds = ["Documents", "For Annif", "Decision log"]
    kind = st.segmented_control(
        "What to export", kinds, default=kinds[0], required=True, label_visibility="collapsed"
    )
    if kind == "Decision log":
        _log(project)
    else:
        _documents(project, listed, kind == "For Annif")
    _show(_outcomes())


def _documents(project: Project, listed: Filter, for_annif: bool) -> None:
    which, reader = _chosen(project, listed), identity.curator()
    format = _format(_ANNIF_FORMATS if for_annif else _FORMATS)
    with st.container(horizontal=True):
        text = for_annif or st.checkbox("Include the text", value=True, **_kept("text"))
        ancestors = st.checkbox("Include the labels' ancestors", **_kept("ancestors"))
    if reason := project.exports.why_empty(which, format):
        notice("info", reason)
    elif for_annif:
        note("Annif gets the finished documents that have a label. Load the vocabulary first.")
    if not (for_annif or which.done) and (hidden := project.exports.concealed_from(reader)):
        notice("info", _left_out(len(hidden)))
    suffix = EXPORTS[format].suffixes[0].lstrip(".")
    with st.container(horizontal=True):
        _download(
            f"{project.folder.name}{'-annif' * for_annif}.{suffix}",
            lambda stream: project.exports.documents(
                stream, format, which, text, ancestors, reader=reader
            ),
            "document",
            disabled=bool(reason),
        )
        if for_annif:
            name = f"{project.folder.name}-vocabulary.csv"
            _download(name, project.exports.vocabulary, "concept", "Vocabulary")


def _chosen(project: Project, listed: Filter) -> Filter:
    place = st.container()
    left, right = st.columns([3, 2])
    batches = {
        batch.number: f"{batch.number}: {batch.source}, {batch.time[:10]} ({batch.documents:,})"
        for batch in project.imports.batches()
    }
    batch = left.selectbox(
        "Batch", batches, None, batches.__getitem__, placeholder="Every import", **_kept("batch")
    )
    day = right.date_input("Changed since", None, format="YYYY-MM-DD", **_kept("since"))
    since = datetime.combine(day, time()).astimezone().isoformat(" ", "minutes") if day else None

    every = Filter(order=listed.order, descending=listed.descending)
    choices = {
        _LISTED: listed,
        "Finished documents": replace(every, done=True),
        "All documents": every,
    }
    choices = {name: replace(which, batch=batch, since=since) for name, which in choices.items()}
    counts = {name: project.count(which) for name, which in choices.items()}
    with place:
        # A count in an option's own text would reset the choice whenever it changed.
        captions = [counted(count, "document") for count in counts.values()]
        name = st.radio(
            "Documents", list(choices), captions=captions, horizontal=True, **_kept("which")
        )
        if name == _LISTED and is_capped(listed) and counts[name] > MOST_LISTED:
            note(f"The list shows the first {MOST_LISTED:,}. The file holds all {counts[name]:,}.")
    return choices[name]


def _log(project: Project) -> None:
    format = _format({key: _FORMATS[key] for key in EXPORT_FORMATS})
    reader = identity.curator()
    hidden = project.exports.concealed_from(reader)
    if count := project.revision() - hidden.total():
        note(f"{counted(count, 'event')}: who decided what and when, with comments and reasons.")
    else:
        notice("info", EMPTY_LOG)
    if hidden:
        notice("info", f"{_left_out(len(hidden))} That is {counted(hidden.total(), 'event')}.")
    name = f"{project.folder.name}-decisions.{format}"
    write = partial(project.exports.log, format=format, reader=reader)
    _download(name, write, "event", disabled=not count)


def _left_out(documents: int) -> str:
    return (
        f"Other curators' decisions on {counted(documents, 'document')} in double review are left "
        "out until the second review is in."
    )


def _format(names: Mapping[str, str]) -> str:
    kept = _kept(next(iter(names)))
    return st.radio("Format", list(names), format_func=names.__getitem__, horizontal=True, **kept)


def _download(
    name: str,
    write: Callable[[BinaryIO], int],
    noun: str,
    label: str = "Download",
    disabled: bool = False,
) -> None:
    session.require_lead()  # Here, since the file is written on a thread that knows no browser.
    outcomes = _outcomes()

    def written() -> BytesIO:
        outcomes.clear()
        try:
            count = write(stream := BytesIO())
        except UserError as error:
            outcomes.append(("error", str(error)))  # Streamlit would only say that it failed.
            raise
        outcomes.append(("success", f"Exported {counted(count, noun)} as {name}."))
        return stream

    st.download_button(
        label,
        written,
        name,
        on_click="ignore",
        type="primary" if label == "Download" else "secondary",
        disabled=disabled,
    )


def _outcomes() -> list[_Notice]:
    return st.session_state.setdefault("export outcomes", [])


@st.fragment(run_every=1)
def _show(outcomes: list[_Notice]) -> None:
    for outcome in outcomes:
        notice(*outcome)
