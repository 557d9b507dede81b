"""Download documents, catalogue records, a corpus for Annif or the decision log."""

from collections.abc import Callable, Sequence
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

_KINDS = {
    "Documents": [key for key, f in EXPORTS.items() if not (f.for_annif or f.for_catalogues)],
    "For a catalogue": [key for key, f in EXPORTS.items() if f.for_catalogues],
    "For Annif": [key for key, f in EXPORTS.items() if f.for_annif],
}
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
    kinds = [*_KINDS, "Decision log"]
    kind = st.segmented_control(
        "What to export", kinds, default=kinds[0], required=True, label_visibility="collapsed"
    )
    if kind == "Decision log":
        _log(project)
    else:
        _documents(project, listed, _KINDS[kind])
    _show(_outcomes())


def _documents(project: Project, listed: Filter, formats: Sequence[str]) -> None:
    which, reader = _chosen(project, listed), identity.curator()
    format = _format(formats)
    for_annif, for_catalogues = EXPORTS[format].for_annif, EXPORTS[format].for_catalogues
    with st.container(horizontal=True):
        text = for_annif or st.checkbox("Include the text", value=True, **_kept("text"))
        ancestors = not for_catalogues and st.checkbox(
            "Include the labels' ancestors", **_kept("ancestors")
        )
    if reason := project.exports.why_empty(which, format):
        notice("info", reason)
    elif for_annif:
        note("Annif gets the finished documents that have a label. Load the vocabulary first.")
    elif EXPORTS[format].needs_originals:
        note(
            "The subjects go into the original records. Other documents get a minimal one, "
            "which holds the text only if it is as short as an abstract."
            + ("" if text else " Without the text, each record loses its abstract (520).")
        )
    elif for_catalogues:
        note("Each label is a dct:subject. Machine-assigned ones are stated apart.")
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
    format = _format(EXPORT_FORMATS)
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


def _format(formats: Sequence[str]) -> str:
    names = {key: EXPORTS[key].name for key in formats}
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
