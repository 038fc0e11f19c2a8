"""The file list, with each file's saving or error (static/file-list.js), and the ZIP download."""

from functools import partial

import streamlit as st

from core.colour.preparation import ATTACHMENT_REMOVED
from core.errors import InputError
from core.pixels.image import shorten_name
from ui.language import get_language, translate
from ui.server import assets

from .. import result_text, upload
from . import batch, savings
from .batch import Outcome
from .output_file import OutputFile, create_zip
from .state import ReducerState

KEY = "reduce-list"


def show_file_list(state: ReducerState, outcomes: dict[str, Outcome]) -> None:
    store = state.store
    rows = [
        {"id": file_id, "name": name, "status": error.sentence(get_language()), "has_error": True}
        for file_id, (name, error) in store.errors.items()
    ]
    rows += [
        {
            "id": image.id,
            "name": shorten_name(image.name),
            "status": _describe_outcome(outcomes.get(image.id)),
            "has_error": isinstance(outcomes.get(image.id), InputError),
            "thumbnail": batch.get_thumbnail(image) or "",
            "is_selected": image == state.image,
        }
        for image in state.images
    ]

    def handle_action(action: str) -> None:
        file_id = st.session_state[KEY].get(action)
        if action == "select" and file_id in [*store.uploads]:
            store.select_image(file_id)
        elif action == "remove" and file_id in [row["id"] for row in rows]:
            upload.remove_files(store, file_id)

    assets.mount_component(
        "file-list",
        KEY,
        {"rows": [row | {"remove_label": translate("tool.remove", name=row["name"])} for row in rows]},
        has_charts=False,
        on_select_change=partial(handle_action, "select"),
        on_remove_change=partial(handle_action, "remove"),
    )


def _describe_outcome(outcome: Outcome) -> str:
    if outcome is None:
        return translate("tool.pending")
    if isinstance(outcome, InputError):
        return outcome.sentence(get_language())
    before = len(outcome.conversion.image.data)
    if outcome.summary is None:
        removals = result_text.format_notes(note for note in outcome.notes if note.code == ATTACHMENT_REMOVED)
        size = savings.format_size(outcome.byte_count)
        return f"{translate('tool.kept.row', size=size)} {removals}".rstrip()
    notes = result_text.format_notes(outcome.summary.notes)
    return f"{savings.format_change(before, outcome.byte_count)} {notes}"


def show_zip_download(state: ReducerState, outcomes: dict[str, Outcome]) -> None:
    output_files = [outcome for outcome in outcomes.values() if isinstance(outcome, OutputFile)]
    is_complete = bool(output_files) and None not in outcomes.values()
    if is_complete:
        before = sum(len(output_file.conversion.image.data) for output_file in output_files)
        total = savings.format_change(before, sum(output_file.byte_count for output_file in output_files))
        file_count = len(outcomes) + len(state.store.errors)
        key = "tool.total.all" if len(output_files) == file_count else "tool.total.some"
        st.caption(translate(key, count=len(output_files), file_count=file_count, total=total))
    with st.container(horizontal=True, wrap=False):
        st.download_button(
            translate("colour.download", format="ZIP"),
            partial(create_zip, output_files) if is_complete else b"",
            "fitscope.zip",
            "application/zip",
            key="reduce-zip",
            on_click="ignore",
            disabled=not is_complete,
            width="stretch",
        )
        file_ids = [*state.store.selection_history, *state.store.errors]
        st.button(translate("tool.clear"), on_click=upload.remove_files, args=(state.store, *file_ids))
