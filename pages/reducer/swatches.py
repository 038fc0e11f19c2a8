"""The downloads of a result's palette."""

from pathlib import PurePath

import streamlit as st

from core.colour.names import output_names
from core.pixels.palette_files import PALETTE_FORMATS, write_palette
from ui.language import translate

from .conversion import ResultSummary


def show_downloads(image_name: str, summary: ResultSummary) -> None:
    with st.container(horizontal=True, key="colour-palette-files"):
        for suffix in PALETTE_FORMATS:
            file_name = output_names([image_name], suffix)[0]
            content = write_palette(summary.palette, suffix, PurePath(file_name).stem)
            label = translate("colour.swatches.save", format=f".{suffix}")
            st.download_button(label, content, file_name, on_click="ignore")
