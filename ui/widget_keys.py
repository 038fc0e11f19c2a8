"""Binds widgets to values stored elsewhere, because Streamlit discards the state of unmounted widgets."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st


@dataclass
class _WidgetState:
    generation: int
    value: object  # the browser's last known value


def bind_value(name: str, value: object, on_change: Callable[[Any], object]) -> dict[str, Any]:
    """Return the `key` and `on_change` arguments for a widget whose default is `value`.

    If the widget shows another value, a new key replaces it. If it were updated in place, a message still in
    flight from the browser could revert it, and that would count as the user's choice.
    """
    widgets = st.session_state.setdefault("widget-states", {})
    widget = widgets.setdefault(name, _WidgetState(0, value))
    if st.session_state.get(_get_key(name, widget), widget.value) != value:
        widget = widgets[name] = _WidgetState(widget.generation + 1, value)
    key, widget.value = _get_key(name, widget), value

    def handle_change() -> None:
        # Streamlit also calls this when an in-flight message repeats a replaced widget's value.
        if (new_value := st.session_state.get(key, widget.value)) != widget.value:
            widget.value = new_value
            on_change(new_value)

    return {"key": key, "on_change": handle_change}


def _get_key(name: str, widget: _WidgetState) -> str:
    return f"{name}-{widget.generation}" if widget.generation else name
