"""Batch conversion. Each image is a separate job, so that other visitors' jobs can interleave."""

import time
from collections.abc import Callable
from functools import partial

from PIL import Image

from core.colour.options import Options
from core.errors import InputError
from ui.server import visitor, warm_up
from ui.server.jobs import Job

from .. import upload
from ..conversion import Conversion
from ..crops import to_png_url
from ..images import SourceImage
from ..progress import poll_job
from . import settings
from .output_file import OutputFile
from .state import ReducerState

Outcome = OutputFile | InputError | None  # None while its job is pending
THUMBNAIL_SIDE_PIXELS = 96


def create_identity_conversion(image: SourceImage, width: int = 0) -> Conversion:
    """Return a conversion that serves only to read the original's pixels, at most `width` wide."""
    return Conversion(visitor.get_visitor(), image, Options(max_width=width or None))


def get_thumbnail(image: SourceImage) -> str | None:
    """Return the thumbnail's data URL, or None until `image` has been decoded."""
    return visitor.get_visitor().get_cached(image.id, "thumbnail")


def convert_selected(state: ReducerState) -> Outcome:
    goal = settings.get_goal(state.values) or ""
    progress_key = {"size": "search_size", "quality": "search_k"}.get(goal, "encode")
    return _convert_image(
        state, state.image, lambda job, is_decoding: poll_job(job, "decode" if is_decoding else progress_key)
    )


def convert_remaining(state: ReducerState, selected_outcome: Outcome) -> dict[str, Outcome]:
    """Convert the unselected images in order, and return every image's outcome by id."""
    images, start_time = state.images, time.monotonic()
    outcomes: dict[str, Outcome] = dict.fromkeys(image.id for image in images)
    outcomes[state.image.id] = previous = selected_outcome
    for done_count, image in enumerate((image for image in images if image != state.image), 1):
        if previous is None:
            break

        def wait_for_image(job: Job[object], _: bool, done_count: int = done_count) -> bool:
            return poll_job(
                job, "batch", done_count / len(images), start_time, number=done_count + 1, count=len(images)
            )

        outcomes[image.id] = previous = _convert_image(state, image, wait_for_image)
    return outcomes


def _convert_image(state: ReducerState, image: SourceImage, wait: Callable[..., bool]) -> Outcome:
    index, original = state.images.index(image), create_identity_conversion(image)
    if not wait(decode_job := original.submit_job(("decode", index), partial(_decode_image, original)), True):
        return None
    try:
        upload.get_decode_result(state.store, image, decode_job)
        conversion = state.create_conversion(original.visitor, image)
        if not wait(job := conversion.submit_summary_job(("file", index)), False):
            return None
        return OutputFile.from_job(conversion, job, state.values["format"] == settings.AUTOMATIC)
    except InputError as error:
        return error.copy_without_traceback()


def _decode_image(original: Conversion) -> None:
    def render_thumbnail() -> str:
        thumbnail = Image.fromarray(original.get_picture().frames[0])
        thumbnail.thumbnail((THUMBNAIL_SIDE_PIXELS, THUMBNAIL_SIDE_PIXELS))
        return to_png_url(thumbnail)

    warm_up.load_kernels()  # inside the job, so that the page shows progress
    original.get_or_compute("thumbnail", render_thumbnail, len)
