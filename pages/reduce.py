"""The image reducer: upload images, compare them with the results, and download the smaller files."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

# Import the package before its modules, or this could deadlock with the warm-up thread's import of it.
import core.colour  # noqa: F401
from core.errors import InputError
from core.lessons.blocks import escape_markdown
from core.utils.note import Note
from ui import language
from ui.language import show_error, translate
from ui.server import assets

from .reducer import result_text, upload, viewer
from .reducer.tool import batch, controls, file_list, palette, savings, settings
from .reducer.tool.batch import Outcome
from .reducer.tool.output_file import OutputFile, get_file_names, get_format_label
from .reducer.tool.state import ReducerState

STYLESHEETS = ("reduce.css", "reduce-parts.css")
STYLE = "".join((assets.STATIC / name).read_text(encoding="utf-8") for name in STYLESHEETS)


def show_page() -> None:
    language.write_query_parameter()
    state = ReducerState.get_current()
    upload.mount_listener(state.store)
    st.html(f"<style>{STYLE}</style>")
    if state.images:
        _show_editor(state)
        return
    st.title(translate("reduce.title"), anchor=False)
    with st.container(key="reduce-welcome", horizontal_alignment="center", vertical_alignment="center"):
        controls.show_welcome(state.store)
        if state.store.errors:
            file_list.show_file_list(state, {})


def _show_editor(state: ReducerState) -> None:
    with st.container(key="reduce"):
        left_column, right_column = _create_containers("left", "right")
    with left_column:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="reduce-heading"):
            st.title(translate("reduce.title"), anchor=False, width="content")
            st.caption(translate("tool.drop_hint"), width="stretch")
            upload.show_button(state.store)
        notices, viewer_container = _create_containers("notices", "viewer")
    with right_column:
        result_bar, side_column = _create_containers("bar", "side")
    with result_bar:
        status, download = st.container(key="colour-status"), st.container(key="reduce-download")
        with st.container(key="colour-goal"):
            controls.show_goal(state)
    with side_column:
        list_container, progress = _create_containers("files", "batch")
        with st.container(key="reduce-settings"):
            controls.show_settings(state)

    with status:
        outcome = batch.convert_selected(state)
        output = outcome if isinstance(outcome, OutputFile) else None
        if outcome:
            _show_result_summary(output)
    with download:
        _show_download_button(output)
    with notices:
        _show_notices(state, outcome)
    with viewer_container:
        _show_viewer(state, outcome)
    with side_column, st.container(key="reduce-palette"):
        palette.show_palette(state, output, is_pending=outcome is None)
    with progress:
        outcomes = batch.convert_remaining(state, outcome)
        if len(outcomes) > 1:
            file_list.show_zip_download(state, outcomes)
    with list_container:
        file_list.show_file_list(state, outcomes)


def _create_containers(*names: str) -> list[DeltaGenerator]:
    """Create one keyed container per name, for reduce.css to lay out."""
    return [st.container(key=f"reduce-{name}") for name in names]


def _show_result_summary(output: OutputFile | None) -> None:
    if output is None:
        st.markdown(f"**{translate('tool.saving.failed')}**")
        return
    before, after = len(output.conversion.image.data), output.byte_count
    st.markdown(f"**{savings.format_headline(before, after)}**")
    quality = result_text.format_quality(output.summary) if output.summary else translate("tool.kept.status")
    details = [get_format_label(output.format), quality]
    if output.conversion.is_resized:
        details.insert(1, "{} × {}".format(*output.conversion.size))
    st.markdown(f"{translate('tool.bytes', before=before, after=after)}  \n{' · '.join(details)}")


def _show_download_button(output: OutputFile | None) -> None:
    """Show the button. Its label omits the format, which a value submitted by the same click may change."""
    st.download_button(
        translate("tool.download"),
        output.get_data if output else b"",
        get_file_names([output])[0] if output else None,
        f"image/{output.format}" if output else None,
        key="colour-download",
        on_click="ignore",
        type="primary",
        disabled=output is None,
        width="stretch",
    )


def _show_notices(state: ReducerState, outcome: Outcome) -> None:
    notes = [*outcome.notes] if isinstance(outcome, OutputFile) else []
    if state.locked_codes and not settings.is_palette_learnt(state.values):
        notes.append(Note("tool.unused_locks", {"count": len(state.locked_codes)}))
    if (frame_count := state.image.header.frame_count) > 1:
        notes.append(Note("colour.first_frame", {"count": frame_count}))
    if isinstance(outcome, InputError):
        show_error(outcome)
    if notes:
        st.info(escape_markdown(result_text.format_notes(notes)))


def _show_viewer(state: ReducerState, outcome: Outcome) -> None:
    """Show the comparison, or the original alone if there is no result.

    While a new result is pending, the image's previous result stays on screen, dimmed.
    """
    image = state.image
    original = batch.create_identity_conversion(image, state.values["width"])
    if isinstance(outcome, OutputFile) and outcome.summary:
        state.compared_image_id = image.id
        viewer.show_viewer(outcome.conversion, True, ("original", "reduced"))
    elif outcome is None and state.compared_image_id == image.id:
        viewer.show_viewer(original, False, ("original", "reduced"))
    else:
        state.compared_image_id = ""
        viewer.show_viewer(original, bool(outcome or batch.get_thumbnail(image)), ("original",))
