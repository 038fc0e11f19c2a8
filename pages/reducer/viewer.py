"""The image comparison viewer (compare.js). Only the visible region is sent to the browser."""

from functools import partial
from typing import Any

import msgspec
import streamlit as st

from core import text
from core.errors import InputError
from ui.language import get_language, show_error
from ui.server import assets

from . import crops
from .conversion import Conversion
from .crops import Window
from .progress import poll_job

STRIP_RENDERERS: dict[str, crops.StripRenderer] = {
    "original": crops.render_original,
    "reduced": crops.render_reduced,
}


@st.fragment
def show_viewer(conversion: Conversion, is_ready: bool, sides: tuple[str, ...]) -> None:
    """Show one or two `sides`, which are keys of STRIP_RENDERERS. ("original",) runs no conversion.

    Until the conversion `is_ready` no crop is sent, but the viewer stays mounted to keep its zoom.
    """
    key = f"colour-viewer-{conversion.image.id}-{conversion.size[0]}"
    container, crop = st.container(key="colour-viewer"), None
    window = _get_requested_window(key, conversion.size)
    if is_ready and window:
        pixel_count = window.area if conversion.is_cached else conversion.pixel_count
        render = partial(_render_crops, conversion, window, sides)
        job = conversion.visitor.submit_job("crop", (conversion.key, window, sides), render, pixel_count)
        try:
            crop = job.get_result() if poll_job(job, "crop") else None
        except InputError as error:
            show_error(error)

    catalogue = text.load_catalogue("colour", get_language())
    data = {
        "size": conversion.size,
        "version": str(hash((conversion.key, sides))),
        "crop": crop,
        "names": [catalogue[f"viewer.{side}"] for side in sides],
        "labels": text.load_catalogue("board", get_language())
        | {name: catalogue[f"viewer.{name}"] for name in ("divider", "fit", "actual_size", "keys")},
    }
    with container:
        assets.mount_component("compare", key, data, has_charts=False, on_window_change=lambda: None)


def _get_requested_window(key: str, size: tuple[int, int]) -> Window | None:
    try:
        window = msgspec.convert(st.session_state.get(key, {}).get("window"), Window)
    except msgspec.ValidationError:  # the browser has not reported its viewport yet
        return None
    return window.clamp_to(*size)


def _render_crops(conversion: Conversion, window: Window, sides: tuple[str, ...]) -> dict[str, Any]:
    pixels = conversion.get_resized_picture().frames[0]
    read_result = pixels.__getitem__ if sides == ("original",) else conversion.get_pixel_reader()
    images = [crops.render_crop(STRIP_RENDERERS[side], window, pixels, read_result) for side in sides]
    return {"window": window, "images": images}
