"""Each page's first reply, computed at build time so that the default run plays while Python loads."""

from .. import text
from ..board.protocol import to_json
from ..frontend.contents import LESSON_PAGES
from ..frontend.handler import create_preview
from .assets import compress_asset
from .packages import Files

MAX_PREVIEW_BYTES = 200_000  # with plotly.js and the modules, a page then plays within 2 MB


def render_previews() -> Files:
    return {
        f"previews/{language}/{page}.bin": render_preview(page, language)
        for language in text.LANGUAGES
        for page in LESSON_PAGES
    }


def render_preview(page: str, language: str, max_bytes: int = MAX_PREVIEW_BYTES) -> bytes:
    """Return gzipped JSON. Drop every second frame until it fits `max_bytes` or two frames remain."""
    reply = create_preview(page, language)
    frames, indices = reply["frames"], reply["scene"]["playback_indices"]
    while True:
        reply["frames"] = {index: frames[index] for index in sorted({*indices, reply["index"]})}
        content = compress_asset(to_json(reply))
        if len(content) <= max_bytes or len(indices) <= 2:
            return content
        indices[:] = [*indices[:-1:2], indices[-1]]
