"""The name under which a browser's decisions are logged."""

from html import escape
from urllib.parse import quote, unquote

import streamlit as st

from lmtc_assist.resources import ASSETS
from lmtc_assist.ui.auth import page_check
from lmtc_assist.ui.widgets import empty_state, heading, note

_NAME_COOKIE = "lmtc_curator"
_LONGEST_NAME = 80


def curator() -> str:
    """The name that this browser's decisions are logged under: with sign-in, an e-mail address.

    It is empty until one is given, and the project refuses a decision without a name.
    """
    if person := page_check.person():
        return person.name
    if "curator" not in st.session_state:
        st.session_state["curator"] = _remembered_name()
    return st.session_state["curator"]


def require_name() -> None:
    """End the run with the question, unless this browser has given a name."""
    if curator():
        return
    why = "Your decisions are logged under it, and your colleagues are handed other documents."
    with empty_state("What is your name?", why), st.container(width=320):
        _name_form()
    st.stop()


def ask_name(why: str) -> None:
    """The same question, in the place of a dialog or form whose action needs a name."""
    heading("What is your name?", why, level=3)
    _name_form()


def _name_form() -> None:
    with st.form("naming", border=False, width=320):
        st.text_input("Your name", max_chars=_LONGEST_NAME, key="curator_first")
        st.form_submit_button(
            "Continue", type="primary", width="stretch", on_click=_rename, args=["curator_first"]
        )


def header_control() -> None:
    name = escape(curator())
    st.html(ASSETS / "identity.css")
    style = "lm-curator" if name else "lm-curator lm-unnamed"
    st.html(f'<span class="{style}" title="{name}">{name or "No name yet"}</span>', width="content")
    with st.popover("You", icon=":material/person:"):
        _you()
    if st.session_state.get("renamed"):
        _remember_name()


def _you() -> None:
    if person := page_check.person():
        st.text(person.name)
        note("Signed in as a lead." if person.lead else "Signed in as a curator.")
        page_check.sign_out_button()
    else:
        st.session_state["curator_choice"] = curator()
        label = "Your name, as logged with each decision"
        key = "curator_choice"
        st.text_input(label, max_chars=_LONGEST_NAME, key=key, on_change=_rename, args=[key])


def _rename(key: str) -> None:
    if name := " ".join(st.session_state[key].split()):
        st.session_state.update(curator=name, renamed=True)


def _remember_name() -> None:
    """In a cookie, so that two people at one server keep their own. Quoting makes it inert."""
    cookie = f"{_NAME_COOKIE}={quote(curator(), safe='')}; path=/; max-age=34560000; samesite=lax"
    hide = "[data-testid=stElementContainer]:has(.lm-remember){display:none}"
    script = f'<script>document.cookie = "{cookie}"</script>'
    st.html(f"<i class=lm-remember></i><style>{hide}</style>{script}", unsafe_allow_javascript=True)


def _remembered_name() -> str:
    return unquote(st.context.cookies.to_dict().get(_NAME_COOKIE, "")).strip()[:_LONGEST_NAME]
