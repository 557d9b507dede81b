"""The check before every page, and what someone sees who does not pass it."""

import streamlit as st

from lmtc_assist.resources import ASSETS
from lmtc_assist.ui.auth import access
from lmtc_assist.ui.auth.origin_middleware import PROXIED, is_proxied
from lmtc_assist.ui.auth.policy import is_loopback
from lmtc_assist.ui.widgets import empty_state

BUTTONS = _SIGN_IN, _SIGN_OUT = ("page_check_sign_in", "page_check_sign_out")

_EXPOSED = (
    "The app is listening beyond this machine without sign-in, so it shows nothing. "
    "Start it with “lmtc-assist serve”, and with an access file to share it."
)


def person() -> access.Person | None:
    """Who is at this browser, checked afresh. None when there is no sign-in."""
    return access.admit(st.user.to_dict()) if access.has_sign_in() else None


def refusal() -> access.RefusedError | None:
    if not access.has_sign_in():  # `streamlit run` comes past none of the server's checks.
        if not is_loopback(st.get_option("server.address")):
            return access.RefusedError(403, _EXPOSED)
        if is_proxied(st.context.headers):
            return access.RefusedError(403, PROXIED)
    try:
        person()
    except access.RefusedError as refused:
        return refused
    return None


def check() -> None:
    """End the run here, unless this browser may see the page."""
    if (refused := refusal()) is None:
        return
    st.html(ASSETS / "app.css")
    title = "Sign in to lmtc-assist" if refused.status == 401 else "No access"
    with st.columns([1, 2, 1])[1], empty_state(title, str(refused)):
        if refused.status == 401:
            if st.button("Sign in", key=_SIGN_IN, type="primary", icon=":material/login:"):
                st.login()
        elif access.has_sign_in():
            sign_out_button()
    st.stop()


def sign_out_button() -> None:
    if st.button("Sign out", key=_SIGN_OUT, icon=":material/logout:"):
        st.logout()
        st.stop()
