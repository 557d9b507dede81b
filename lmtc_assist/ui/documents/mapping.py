"""Show the start of each uploaded table, and let the user say which column holds what."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.typing import UploadedFile

from lmtc_assist.project import Columns, Preview, Project, UserError
from lmtc_assist.ui.uploads import save_uploads
from lmtc_assist.ui.widgets import note

_ROLES = {
    "id": "Id",
    "title": "Title",
    "text": "Text",
    "labels": "Labels",
    "principal": "Principal",
    "known": "Known labels",
    "rejected": "Rejected",
    "machine": "Machine-assigned",
    "status": "Status (done or open)",
    "hold": "Hold comment",
}
_LISTS = ("labels", "known", "rejected", "machine")
_IN_A_ROW = 4
_MOST_UNFOLDED = 3
_MOST_NAMED = 5

_Table = tuple[UploadedFile, Preview]


def choose(project: Project, files: Sequence[UploadedFile]) -> dict[str, list[Columns]]:
    """What the user changed, by the id of each file that has columns. Like tables share a box."""
    groups: dict[object, list[_Table]] = {}
    for file in files:
        for found in _previews(project, file, None):
            # Numbered columns say nothing of what they hold, so such a table is mapped alone.
            key = (file.file_id, found.sheet) if found.has_header is False else found.has_header
            groups.setdefault((key, found.format, *found.columns), []).append((file, found))
    chosen: dict[str, list[Columns]] = {}
    for number, alike in enumerate(groups.values()):
        with st.container() if number < _MOST_UNFOLDED else st.expander(f"Table {number + 1}"):
            columns = _map(project, alike)
        for file, found in alike:
            own = chosen.setdefault(file.file_id, [])
            own += [replace(columns, sheet=found.sheet)] if columns else []
    return chosen


def _previews(project: Project, file: UploadedFile, header: bool | None) -> list[Preview]:
    """A file that cannot be read has no preview; importing it reports the cause."""
    kept, key = st.session_state.setdefault("previews", {}), (file.file_id, header)
    if key not in kept:
        scratch, (path,) = save_uploads([file])
        with scratch:
            try:
                kept[key] = project.imports.previews(path, header)
            except UserError:
                kept[key] = []
    return kept[key]


def _map(project: Project, alike: list[_Table]) -> Columns | None:
    """None if nothing is changed: the guess knows only a file's start, and a key may come later."""
    file, first = alike[0]
    shown = first
    names = [", sheet ".join(filter(None, (one.name, found.sheet))) for one, found in alike]
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    key, header = f"{file.file_id}-{first.sheet}", first.has_header
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            note("; ".join(names[:_MOST_NAMED]) + more)
            is_mapped = not first.format or (
                header is not None and st.checkbox("Map the columns myself", key=f"{key}-mapped")
            )
            if header is not None and is_mapped:
                header = st.checkbox("The first row holds headings", header, key=f"{key}-header")
        if header != first.has_header:
            shown = next(
                (p for p in _previews(project, file, header) if p.sheet == first.sheet), first
            )
        rows = [{name: value[:200] for name, value in row.items()} for row in shown.rows]
        st.dataframe(pd.DataFrame(rows, columns=shown.columns), hide_index=True)
        if not is_mapped:
            note(f"Read as {first.format}, which needs no mapping.")
            return None
        *places, last, _ = (place for _ in range(3) for place in st.columns(_IN_A_ROW))
        guess = {role: _guessed(shown, role) for role in _ROLES}
        chosen = dict(guess)
        for place, role in zip(places, _ROLES, strict=True):
            if role != "status" or header is not None:
                with place:
                    chosen[role] = _select(role, shown.columns, guess[role], f"{key}-{header}")
        separator = last.text_input("Label separator", placeholder="Detect", key=f"{key}-separator")
        note(_fate(shown, chosen))
    if chosen == guess and not (separator or first.format) and header == first.has_header:
        return None
    return Columns(**chosen, separator=separator or None, header=header)


def _guessed(preview: Preview, role: str) -> Any:
    guess = getattr(preview.guess, role) or ""
    return (*filter(None, [guess]),) if role in _LISTS and isinstance(guess, str) else guess


def _select(role: str, columns: list[str], guess: Any, key: str) -> Any:
    label, key = _ROLES[role], f"{key}-{role}"
    if role in _LISTS:
        return tuple(st.multiselect(label, columns, guess, placeholder="(none)", key=key))
    options = ["", *columns]
    return st.selectbox(label, options, options.index(guess), lambda c: c or "(none)", key=key)


def _fate(shown: Preview, chosen: dict[str, Any]) -> str:
    has_labels = shown.marks or chosen["principal"] or any(chosen[role] for role in _LISTS)
    if not (chosen["text"] or chosen["title"] or (chosen["id"] and has_labels)):
        return "This table is not imported unless you choose a text, a title, or an id and labels."
    used = {c for role, names in chosen.items() for c in (names if role in _LISTS else [names])}
    used.update(shown.marks)
    others = [column for column in shown.columns if column.removesuffix(" (names)") not in used]
    return f"Kept as metadata: {', '.join(others)}." if others else "Every column is read."
