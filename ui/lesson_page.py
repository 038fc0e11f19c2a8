"""Mounts the front end (static/lesson-host.js) for a lesson or the home page."""

import msgspec
import streamlit as st

from core.board.protocol import to_json
from core.frontend import contents

from . import language
from .server import assets, rpc

KEY = "lesson"


def show_page(page: str) -> str | None:
    """Show `page`, and return the page that it asks to navigate to, if any."""
    token, handler = rpc.get_endpoint()

    def handle_request() -> None:
        """Handle a request that came through the websocket because its POST failed."""
        if isinstance(request := st.session_state[KEY].get("request"), dict):
            reply = msgspec.Raw(rpc.handle_queued_request(handler, to_json(request)))
            st.session_state.fallback_reply = {"ack": request.get("message_id"), "reply": reply}

    def open_table_import() -> None:
        st.session_state.importing_page = page

    data = {
        "page": page,
        "language": language.get_language(),
        "endpoint": {"path": rpc.PATH, "header": rpc.TOKEN_HEADER, "token": token},
        "fallback": st.session_state.pop("fallback_reply", None),
        "import_count": st.session_state.get("import_count", 0),
    }
    callbacks = {"on_request_change": handle_request, "on_import_change": open_table_import}
    result = assets.mount_component(
        "lesson-host", KEY, data, True, on_navigate_change=lambda: None, **callbacks
    )
    if st.session_state.get("importing_page") == page:
        from . import table_import  # on first use, since pandas is slow to import

        table_import.show_dialog(handler, contents.get_lesson_name(page))
    else:
        st.session_state.pop("importing_page", None)
    return result["navigate"] if result.get("navigate") in contents.PAGES else None
