"""File upload by button, drag and drop, or paste (static/upload.js)."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any, Literal

import msgspec
import streamlit as st

from core.errors import InputError
from core.pixels.samples import SAMPLES
from core.utils import limits
from ui.language import translate
from ui.server import assets, memory, visitor
from ui.server.jobs import Job

from .images import SourceImage, UploadStore

UploadedFiles = list[tuple[str, bytes]]
RejectedFiles = list[tuple[Annotated[str, msgspec.Meta(max_length=1000)], Literal["too_large", "directory"]]]
STYLESHEETS = ("image.css", "compare.css", "upload.css")
STYLE = "".join(assets.FILES[name].read_text(encoding="utf-8") for name in STYLESHEETS)
KEY = "colour-upload-listener"


def mount_listener(store: UploadStore) -> None:
    """Mount the handler of drops and pastes. Call this before any other element of the page."""
    megabytes = limits.get_max_image_megabytes()

    def handle_rejected_files() -> None:
        errors = {
            "too_large": InputError("image.too_many_bytes", limit=megabytes),
            "directory": InputError("colour.upload.directory"),
        }
        with suppress(msgspec.ValidationError):
            for name, reason in msgspec.convert(st.session_state[KEY].get("rejected"), RejectedFiles):
                store.add_error(name, errors[reason])

    st.html(f"<style>{STYLE}</style>")
    data = {
        "store_id": store.id,
        "uploader": f"{store.id}-{store.uploader_generation}",  # the suffix of its key
        "has_uploads": bool(store.uploads),
        "max_bytes": megabytes * 1e6,
        "labels": {
            "drop": translate("colour.upload.drop"),
            "lost": translate("colour.upload.lost"),
            "close": translate("lesson.close"),
        },
    }
    assets.mount_component("upload", KEY, data, has_charts=False, on_rejected_change=handle_rejected_files)


def show_button(store: UploadStore) -> None:
    with st.container(key="colour-upload", width=150):
        show_uploader(store, "colour.upload.images", store.add_files, multiple=True)


def show_uploader(
    store: UploadStore, label_key: str, on_upload: Callable[[UploadedFiles], None], multiple: bool
) -> None:
    """Pass uploaded files to `on_upload` and reset the widget, so that Streamlit keeps no copy."""
    generation = store.uploader_generation
    key = f"{label_key}-{store.id}-{generation}"

    def handle_upload() -> None:
        value = st.session_state[key]
        if not value or generation != store.uploader_generation:  # a duplicate message
            return
        files = value if multiple else [value]
        store.uploader_generation += 1
        if not all(hasattr(file, "name") for file in files):  # uploaded to a server that has since stopped
            store.add_error(translate(label_key), InputError("app.lost_upload"))
            return
        on_upload([(file.name, file.getvalue()) for file in files])
        memory.drop_uploads(file.file_id for file in files)

    pending_files = st.file_uploader(
        translate(label_key),
        accept_multiple_files=multiple,
        key=key,
        on_change=handle_upload,
        max_upload_size=math.ceil(limits.get_max_image_megabytes()),
    )
    if pending_files:  # the run that received them was interrupted before its callback
        handle_upload()
        st.rerun()


def get_decode_result(store: UploadStore, image: SourceImage, decode_job: Job[Any]) -> Any:
    """Return the result of `decode_job`. If an upload fails to decode, list it as an error and rerun."""
    try:
        return decode_job.get_result()
    except InputError as error:
        if image.id in SAMPLES:
            raise
        store.add_error(image.name, error)
        remove_files(store, image.id)
        st.rerun()


def remove_files(store: UploadStore, *file_ids: str) -> None:
    """Remove images or upload errors by id, and evict their cache entries."""
    for file_id in file_ids:
        store.remove_file(file_id)
        visitor.get_visitor().evict_entries(file_id)
    visitor.get_visitor().evict_entries("shared")
