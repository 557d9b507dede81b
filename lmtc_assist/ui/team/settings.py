"""The project's settings, which a lead changes and a curator reads."""

from dataclasses import asdict
from functools import partial
from typing import Any

import streamlit as st

from lmtc_assist.project import Project
from lmtc_assist.ui import session
from lmtc_assist.ui.team import display
from lmtc_assist.ui.widgets import note

_ORDERS = {"added": "In the order added", "informative": "Most informative first"}
_DEMOTING = {"auto": "Decide automatically", True: "Do not suggest it", False: "Suggest it too"}
_SHARES = ("double_share", "blind_share", "cut_off")
_EXPLAINED = {
    "double_share": "Two curators review these apart, which measures their agreement. Finished "
    "and begun documents are not affected.",
    "blind_share": "No suggestion is shown for these. Curators tend to accept what they are "
    "shown, so this sample gives a fairer accuracy on Insights.",
    "queue_order": "Informative documents are those that would teach the model most. Skipped "
    "documents come last either way.",
    "cut_off": "Review folds away the suggestions that score less. A higher cut-off gives a "
    "shorter list, and hides more right labels.",
    "display_language": "Names concepts in Review and on this page. Documents are read as before.",
    "demote_absent": "As in “no evidence of pneumonia” or “mother had breast cancer”. The "
    "automatic choice leaves out such diagnosis codes, unless your finished documents have them.",
}


def form(project: Project) -> None:
    stored, locked = asdict(project.settings.get()), not session.is_lead()
    drawn = stored | {name: round(100.0 * stored[name], 6) for name in _SHARES}
    # A setting that someone else changed gets a new widget, which shows its new value.
    keys = {name: f"{project.folder.name}-{name}-{drawn[name]}" for name in _EXPLAINED}
    languages = list(dict.fromkeys(["", *project.settings.languages(), drawn["display_language"]]))

    def save() -> None:
        """Only what was edited, so that a stale form undoes no other lead's change."""
        edited = {n: v for n, key in keys.items() if (v := st.session_state[key]) != drawn[n]}
        project.settings.change(**{n: v / 100 if n in _SHARES else v for n, v in edited.items()})

    def options(name: str) -> dict[str, Any]:
        return {"key": keys[name], "disabled": locked}

    def share(name: str, label: str) -> None:
        st.number_input(label, 0.0, 100.0, drawn[name], 1.0, "%g", **options(name))

    with st.form("settings", border=False):
        columns = [column for _ in range(2) for column in st.columns(3, border=True)]
        cells = dict(zip(_EXPLAINED, columns, strict=True))
        with cells["double_share"]:
            share("double_share", "Double review, % of documents")
        with cells["blind_share"]:
            share("blind_share", "Blind review, % of documents")
        with cells["cut_off"]:
            share("cut_off", "Cut-off, % score")
        cells["queue_order"].selectbox(
            "Order of the queue",
            list(_ORDERS),
            list(_ORDERS).index(drawn["queue_order"]),
            format_func=_ORDERS.__getitem__,
            **options("queue_order"),
        )
        cells["display_language"].selectbox(
            "Language of labels",
            languages,
            languages.index(drawn["display_language"]),
            format_func=lambda code: code or f"{project.language} (the project's own)",
            **options("display_language"),
        )
        cells["demote_absent"].radio(
            "What the text only denies, or says of a relative",
            list(_DEMOTING),
            list(_DEMOTING).index(drawn["demote_absent"]),
            format_func=_DEMOTING.__getitem__,
            **options("demote_absent"),
        )
        for name, cell in cells.items():
            with cell:
                note(_EXPLAINED[name])
        if drawn["demote_absent"] == "auto":
            with cells["demote_absent"]:
                _automatic_choice(project)
        saving = partial(display.as_lead, save, "The settings are saved.")
        session.lead_button("Save settings", submits=True, type="primary", on_click=saving)


def _automatic_choice(project: Project) -> None:
    """Say what it comes to, unless that would mean waiting for the indexes."""
    if (demotes := project.suggesting.demotes_absent) is not None:
        note(f"At present they are {'not suggested' if demotes else 'suggested too'}.")
