"""The reducer's widgets."""

import streamlit as st

from core.colour.palettes import read_palette, to_hex
from core.errors import InputError
from core.pixels.samples import SAMPLES
from ui.language import get_language, translate

from .. import upload
from ..images import UploadStore
from . import settings
from .state import ReducerState


def show_welcome(store: UploadStore) -> None:
    """Show the empty state, before any image is selected."""
    st.header(translate("tool.welcome.drop"), anchor=False)
    st.markdown(translate("tool.welcome.about"), text_alignment="center")
    upload.show_button(store)
    with st.container(horizontal=True, horizontal_alignment="center", gap="small"):
        for name in SAMPLES:
            st.button(
                translate(f"colour.sample.{name}"), on_click=store.select_image, args=(name,), type="tertiary"
            )


def show_goal(state: ReducerState) -> None:
    values = state.values
    if goal := settings.get_goal(values):
        state.show_widget(goal, settings.create_k_slider(values["k"]) if goal == "k" else None)
    else:
        label = settings.get_palette_label(values["palette"], get_language())
        st.caption(translate("tool.fixed_palette", palette=label))


def show_settings(state: ReducerState) -> None:
    def import_palette(files: upload.UploadedFiles) -> None:
        ((name, data),) = files
        try:
            state.set_value("own", ", ".join(map(to_hex, read_palette(data))))
        except InputError as error:
            state.store.add_error(name, error)

    for name in state.get_visible_settings("sidebar"):
        state.show_widget(name)
        if name == "own":
            upload.show_uploader(state.store, "tool.palette_file", import_palette, multiple=False)
    if len(state.images) > 1 and settings.is_palette_learnt(state.values):
        state.show_widget("share")
    state.show_more_settings()
