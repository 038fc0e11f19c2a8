"""Renders a `Setting` as a Streamlit widget, for the image pages."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from core.frontend.controls import fits_side_by_side
from core.lessons.blocks import escape_markdown
from core.lessons.settings import Choice, Colours, DiscreteSlider, Number, Setting, Switch

from .language import get_language
from .widget_keys import bind_value


def show_setting(setting: Setting, namespace: str, value: Any, on_change: Callable[[Any], None]) -> None:
    language = get_language()

    def handle_change(new_value: object) -> None:
        if setting.is_valid(new_value):
            on_change(new_value)

    label = setting.get_label(namespace, language)
    arguments = bind_value(f"{namespace}-{setting.name}-{language}", value, handle_change)
    arguments["help"] = setting.get_help(namespace, language)
    match setting:
        case Switch():
            st.toggle(label, value, **arguments)
        case Choice():
            labels = {
                option: setting.get_option_label(option, namespace, language) for option in setting.options
            }
            _show_choice(label, labels, value, arguments)
        case Number():
            bounds_and_step = setting.minimum, setting.maximum, setting.step
            minimum, maximum, step = map(type(setting.default), bounds_and_step)
            widget = st.number_input if setting.is_text_input else st.slider
            widget(label, minimum, maximum, value, step, **arguments)
        case DiscreteSlider():
            value_labels = {
                option: setting.format_value(option, namespace, language) for option in setting.values
            }
            st.select_slider(label, setting.values, value, format_func=value_labels.__getitem__, **arguments)
        case Colours(is_single=True):
            st.color_picker(label, value, **arguments)
        case Colours():
            st.text_area(
                label, value, placeholder="#ff8800, #0088ff", height=68, max_chars=20_000, **arguments
            )


def _show_choice(label: str, labels: dict[str, str], value: Any, arguments: dict[str, Any]) -> None:
    options = list(labels)
    if fits_side_by_side(labels.values()):
        arguments |= {
            "format_func": lambda option: escape_markdown(labels[option]),
            "required": True,
            "width": "stretch",
        }
        st.segmented_control(label, options, default=value, **arguments)
    else:
        index = options.index(value) if value in options else None
        st.selectbox(label, options, index, format_func=labels.__getitem__, **arguments)
