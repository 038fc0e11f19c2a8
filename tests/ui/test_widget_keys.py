import streamlit as st

from ui.widget_keys import bind_value


def test_only_external_change_replaces_widget_key(monkeypatch):
    monkeypatch.setattr(st, "session_state", {})
    changes = []
    first = bind_value("k", 8, changes.append)
    st.session_state[first["key"]] = 9
    first["on_change"]()
    assert bind_value("k", 9, changes.append)["key"] == first["key"]

    second = bind_value("k", 12, changes.append)
    assert second["key"] != first["key"]
    first["on_change"]()  # a late message about the old widget
    assert bind_value("k", 12, changes.append)["key"] == second["key"]
    assert changes == [9]
