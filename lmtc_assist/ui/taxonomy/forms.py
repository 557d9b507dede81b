"""The forms under Changes. They are no `st.form`, which would hide an edit from its preview."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st
from streamlit.typing import UploadedFile

from lmtc_assist.project import UserError
from lmtc_assist.project.taxonomy.editing import Editor
from lmtc_assist.project.taxonomy.previews import Preview
from lmtc_assist.ui.taxonomy.context import PageContext
from lmtc_assist.ui.uploads import save_uploads
from lmtc_assist.ui.widgets import note

_KINDS = {
    "concept": "Concept",
    "synonym": "Synonym",
    "branch": "Branch",
    "edit": "Edit",
    "release": "New release",
}
_NAMED = "Label, code or id"
_OUTLINE = "Polar affairs\n  Icebreaker | ice-class vessel\n  Research station\n    Winter crew"

Draft = partial[Preview]
"""The call that previews what a form holds."""


def is_same(one: Draft | None, other: Draft | None) -> bool:
    return bool(one and other and (one.func, one.args) == (other.func, other.args))


def form(context: PageContext, key: str) -> Draft | None:
    """Draw the chosen form, if there is anything to fill in. A new `key` empties it."""
    place = context.place
    st.session_state["change_kind"] = kind = place.add if place.add in _KINDS else "concept"
    st.segmented_control(
        "What to change",
        list(_KINDS),
        format_func=_KINDS.__getitem__,
        key="change_kind",
        required=True,
        on_change=lambda: st.query_params.update(add=st.session_state["change_kind"]),
        label_visibility="collapsed",
        width="stretch",
    )
    draw = {
        "concept": _concept,
        "synonym": _synonym,
        "branch": _branch,
        "edit": _edit,
        "release": _release,
    }[kind]
    return draw(context, context.project.editor, f"{kind}-{key}")


def _concept_field(
    context: PageContext, chosen: str, label: str, placeholder: str, key: str
) -> str:
    """Starts at the chosen concept. Its label stands for its id, which no twin can confuse."""
    shown = context.name(chosen) if chosen else ""
    typed = st.text_input(label, shown, placeholder=placeholder, key=f"{key}-{label}-{chosen}")
    return chosen if typed == shown else typed


def _parent_field(context: PageContext, chosen: str, key: str) -> str:
    return _concept_field(context, chosen, "Under", f"{_NAMED}; empty for the top", key)


def _synonyms_field(key: str, height: int, given: Sequence[str] = ()) -> list[str]:
    typed = st.text_area("Synonyms, one a line", "\n".join(given), height, key=f"{key}-synonyms")
    return typed.splitlines()


def _concept(context: PageContext, editor: Editor, key: str) -> Draft:
    label = st.text_input("Label", max_chars=300, key=f"{key}-label")
    under = _parent_field(context, context.place.concept, key)
    synonyms = _synonyms_field(key, 80)
    scope_note = st.text_input("Scope note", placeholder="Optional", key=f"{key}-note")
    concept_id = st.text_input("Id", placeholder="Optional", max_chars=300, key=f"{key}-id")
    return partial(editor.preview_concept, label, under, synonyms, scope_note, concept_id)


def _synonym(context: PageContext, editor: Editor, key: str) -> Draft:
    concept = _concept_field(context, context.place.concept, "Concept", _NAMED, key)
    synonyms = _synonyms_field(key, 140)
    note("Synonyms are searched and matched in documents at once, and outlast new releases.")
    return partial(editor.preview_synonyms, concept, synonyms)


def _branch(context: PageContext, editor: Editor, key: str) -> Draft:
    under = _parent_field(context, context.place.concept, key)
    outline = st.text_area("Outline", placeholder=_OUTLINE, height=170, key=f"{key}-outline")
    note("One concept a line, indented below its parent. Synonyms follow a | and are parted by ;")
    files = st.file_uploader("Or a taxonomy file", accept_multiple_files=True, key=f"{key}-files")
    if files and outline.strip():
        return partial(_refuse, "Give an outline or a file, not both.")
    if files:
        return partial(_from_files, editor.preview_files, files, under)
    return partial(editor.preview_outline, outline, under)


def _edit(context: PageContext, editor: Editor, key: str) -> Draft | None:
    if not (
        typed := _concept_field(context, context.place.concept, "Concept", _NAMED, key).strip()
    ):
        note("Rename, move or remove a concept that was added here, or correct added synonyms.")
        return None
    try:
        concept = context.taxonomy[context.project.resolve(typed)]
    except UserError as error:
        note(str(error))
        return None
    key, added = f"{key}-{concept.id}", editor.added_synonyms(concept.id)
    if concept.retired:
        note("It is retired. To restore it, add it again or import a release that has it.")
        return None
    if not editor.is_local(concept.id):
        note("It is the publisher's concept, so only the synonyms added here can be changed.")
        return partial(
            editor.preview_edit, concept.id, None, None, _synonyms_field(key, 140, added)
        )
    if st.checkbox("Remove it, with the concepts below it", key=f"{key}-remove"):
        return partial(editor.preview_removal, concept.id)
    label = st.text_input("Label", concept.label, key=f"{key}-label")
    parent = next(iter(concept.parents), "")
    under = _parent_field(context, parent, key)
    synonyms = _synonyms_field(key, 80, added)
    scope_note = st.text_input("Scope note", concept.scope_note, key=f"{key}-note")
    # A concept with several parents keeps them all unless it is moved.
    moved = None if under == parent else under
    return partial(editor.preview_edit, concept.id, label, moved, synonyms, scope_note)


def _release(_context: PageContext, editor: Editor, key: str) -> Draft:
    files = st.file_uploader("The publisher's files", accept_multiple_files=True, key=key)
    note(
        "Concepts that the release lacks are retired, and their documents return to the queue "
        "until the concept is replaced or comes back. Concepts and synonyms added here are kept."
    )
    return partial(_from_files, editor.preview_release, files)


def _from_files(read: Callable[..., Preview], files: Sequence[UploadedFile], *more: str) -> Preview:
    scratch, paths = save_uploads(files)
    with scratch:
        return read(paths, *more)


def _refuse(reason: str) -> Preview:
    raise UserError(reason)
