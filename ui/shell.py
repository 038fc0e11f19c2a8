"""The invisible component on every page (static/shell.js), which adapts Streamlit's own widgets."""

import streamlit as st

from core import text

from . import language
from .server import assets

KEY = "shell"


def mount_shell() -> None:
    def acknowledge_rerun() -> None:
        st.session_state.rerun_id = st.session_state[KEY].get("rerun")

    current_language = language.get_language()
    data = {
        "rerun_id": st.session_state.get("rerun_id"),
        "language": current_language,
        "translations": language.get_control_translations(current_language),
    }
    callbacks = {"on_rerun_change": acknowledge_rerun, "on_reconnect_change": lambda: None}
    result = assets.mount_component("shell", KEY, data, False, **callbacks)
    # A session's first run has no callbacks yet, so this is read from the result.
    if result.get("reconnect") in text.LANGUAGES and result["reconnect"] != current_language:
        st.session_state.language = result["reconnect"]
        st.rerun()  # the menu has been drawn already
