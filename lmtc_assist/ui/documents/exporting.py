"""Download documents, a corpus for Annif or the decision log."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime, time
from io import BytesIO
from typing import BinaryIO

import streamlit as st

from lmtc_assist.project import Filter, Project, UserError
from lmtc_assist.project.exporting import DONE, EMPTY_LOG
from lmtc_assist.ui import session
from lmtc_assist.ui.widgets import counted, note, notice

_FORMATS = {"jsonl": "JSON Lines", "csv": "CSV", "xlsx": "Excel"}
_ANNIF_FORMATS = {
    "annif-jsonl": "JSON Lines",
    "annif-csv": "CSV",
    "annif-tsv": "TSV",
    "annif-folder": "Folder (zip)",
}


@st.dialog("Export")
def dialog(project: Project, listed: Filter) -> None:
    _failures().clear()
    kinds = ["Documents", "For Annif", "Decision log"]
    kind = st.segmented_control(
        "What to export", kinds, default=kinds[0], required=True, label_visibility="collapsed"
    )
    if kind == "Decision log":
        _log(project)
    else:
        _documents(project, listed, kind == "For Annif")
    _show_failure(_failures())


def _documents(project: Project, listed: Filter, for_annif: bool) -> None:
    which = _chosen(project, listed, for_annif)
    format = _format(_ANNIF_FORMATS if for_annif else _FORMATS)
    with st.container(horizontal=True):
        text = for_annif or st.checkbox("Include the text", value=True)
        ancestors = st.checkbox("Include the labels' ancestors")
    if reason := project.exports.why_empty(which, format):
        notice("info", reason)
    elif for_annif:
        note("Annif gets the finished documents that have a label. Load the vocabulary first.")
    suffix = format.removeprefix("annif-").replace("folder", "zip")
    with st.container(horizontal=True):
        _download(
            f"{project.folder.name}{'-annif' * for_annif}.{suffix}",
            lambda stream: project.exports.documents(stream, format, which, text, ancestors),
            disabled=bool(reason),
        )
        if for_annif:
            name = f"{project.folder.name}-vocabulary.csv"
            _download(name, project.exports.vocabulary, "Vocabulary")


def _chosen(project: Project, listed: Filter, for_annif: bool) -> Filter:
    place = st.container()
    left, right = st.columns([3, 2])
    batches = {
        batch.number: f"{batch.number}: {batch.source}, {batch.time[:10]} ({batch.documents:,})"
        for batch in project.imports.batches()
    }
    batch = left.selectbox("Batch", batches, None, batches.__getitem__, placeholder="Every import")
    day = right.date_input("Changed since", None, format="YYYY-MM-DD")
    since = datetime.combine(day, time()).astimezone().isoformat(" ", "minutes") if day else None

    choices = {"Finished documents": DONE} | ({} if for_annif else {"All documents": Filter()})
    if listed not in (DONE, Filter()):
        choices["Those listed"] = listed
    choices = {name: replace(which, batch=batch, since=since) for name, which in choices.items()}
    counts = {name: project.count(which) for name, which in choices.items()}
    name = place.radio(
        "Documents", list(choices), format_func=lambda c: f"{c} ({counts[c]:,})", key="exported"
    )
    return choices[name]


def _log(project: Project) -> None:
    format = _format(_FORMATS)
    if count := project.revision():
        note(f"{counted(count, 'event')}: who decided what and when, with comments and reasons.")
    else:
        notice("info", EMPTY_LOG)
    name = f"{project.folder.name}-decisions.{format}"
    _download(name, lambda stream: project.exports.log(stream, format), disabled=not count)


def _format(names: Mapping[str, str]) -> str:
    return st.radio("Format", list(names), format_func=names.__getitem__, horizontal=True)


def _download(
    name: str, write: Callable[[BinaryIO], int], label: str = "Download", disabled: bool = False
) -> None:
    session.require_lead()  # Here, since the file is written on a thread that knows no browser.
    failures = _failures()

    def written() -> BytesIO:
        failures.clear()
        try:
            write(stream := BytesIO())
        except UserError as error:
            failures.append(str(error))  # Streamlit would only say that the download failed.
            raise
        return stream

    st.download_button(
        label,
        written,
        name,
        on_click="ignore",
        type="primary" if label == "Download" else "secondary",
        disabled=disabled,
    )


def _failures() -> list[str]:
    return st.session_state.setdefault("export failures", [])


@st.fragment(run_every=1)
def _show_failure(failures: list[str]) -> None:
    for failure in failures:
        notice("error", failure)
