"""Say what came of a button, once the page that it changed has been drawn again."""

from typing import Literal

import streamlit as st

from lmtc_assist.ui.widgets import notice

_KEY = "outcome"


def tell(text: str, kind: Literal["success", "error"] = "success") -> None:
    st.session_state[_KEY] = kind, text


def show() -> None:
    if told := st.session_state.pop(_KEY, None):
        notice(*told)
