"""The palette editor, which locks or changes colours (static/swatches.js), and the palette downloads."""

from contextlib import suppress

import msgspec
import streamlit as st

from core import text
from core.colour.palettes import parse_colour, to_hex
from core.errors import InputError
from core.pixels.palette_files import format_shares
from ui import widgets
from ui.language import get_language, translate
from ui.server import assets

from .. import swatches
from . import settings
from .output_file import OutputFile
from .state import ReducerState

KEY = "reduce-swatches"
LABEL_KEYS = ("title", "hint", "lock", "unlock", "pick", "code")


def show_palette(state: ReducerState, output_file: OutputFile | None, is_pending: bool) -> None:
    """Show the editor. Locked colours are listed even without a result, since they may be why it failed."""
    is_learnt = settings.is_palette_learnt(state.values)
    summary = output_file.summary if output_file else None
    has_no_palette = output_file is not None and (summary is None or not len(summary.palette))

    def handle_action(action: str) -> None:
        with suppress(InputError, msgspec.ValidationError):
            codes = msgspec.convert(st.session_state[KEY].get(action), tuple[str, str])
            old, new = (to_hex(parse_colour(code)) for code in codes)
            if not state.images:
                return
            if action == "unlock":
                state.unlock_colour(old)
            else:
                state.replace_colour(old, new)

    shares = format_shares(summary.palette, summary.pixel_shares) if summary else {}
    catalogue = text.load_catalogue("tool", get_language())
    data = {
        "image_id": state.image.id,
        "shares": None if is_pending else list(shares.items()),
        "locks": state.locked_codes,
        "is_learnt": is_learnt,
        "labels": {name: catalogue[f"swatches.{name}"] for name in LABEL_KEYS},
    }
    st.markdown(f"**{translate('tool.swatches.title')}**")
    if has_no_palette:
        st.caption(translate("tool.swatches.none"))
    assets.mount_component(
        "swatches",
        KEY,
        data,
        has_charts=False,
        on_unlock_change=lambda: handle_action("unlock"),
        on_edit_change=lambda: handle_action("edit"),
    )
    if is_learnt:
        lock_text = state.get_lock_text(state.image)
        widgets.show_setting(settings.LOCKED, state.namespace, lock_text, state.set_lock_text)
        if len(state.images) > 1 and not state.is_palette_shared:
            state.show_widget("lock_all")
    if summary and not has_no_palette:
        swatches.show_downloads(state.image.name, summary)
