"""The name under which a browser's decisions are logged."""

from urllib.parse import quote, unquote

import streamlit as st

from lmtc_assist.project.home import system_user
from lmtc_assist.ui import door
from lmtc_assist.ui.widgets import note

_NAME_COOKIE = "lmtc_curator"
_LONGEST_NAME = 80


def curator() -> str:
    """The name that this browser's decisions are logged under: with sign-in, an e-mail address."""
    if person := door.person():
        return person.name
    if "curator" not in st.session_state:
        st.session_state["curator"] = _remembered_name()
    return st.session_state["curator"]


def header_control() -> None:
    with st.popover("You", icon=":material/person:"):
        _you()
    if st.session_state.get("renamed"):
        _remember_name()


def _you() -> None:
    if person := door.person():
        st.text(person.name)
        note("Signed in as a lead." if person.lead else "Signed in as a curator.")
        door.sign_out_button()
    else:
        st.session_state["curator_choice"] = curator()
        label = "Your name, as logged with each decision"
        st.text_input(label, max_chars=_LONGEST_NAME, key="curator_choice", on_change=_rename)


def _rename() -> None:
    if name := st.session_state["curator_choice"].strip():
        st.session_state.update(curator=name, renamed=True)


def _remember_name() -> None:
    """In a cookie, so that two people at one server keep their own. Quoting makes it inert."""
    cookie = f"{_NAME_COOKIE}={quote(curator(), safe='')}; path=/; max-age=34560000; samesite=lax"
    hide = "[data-testid=stElementContainer]:has(.lm-remember){display:none}"
    script = f'<script>document.cookie = "{cookie}"</script>'
    st.html(f"<i class=lm-remember></i><style>{hide}</style>{script}", unsafe_allow_javascript=True)


def _remembered_name() -> str:
    """This browser's last name given, or else the login name."""
    if name := unquote(st.context.cookies.to_dict().get(_NAME_COOKIE, "")).strip():
        return name[:_LONGEST_NAME]
    return system_user() or "curator"
