"""An image, reduced to what the colour lesson fits and draws."""

import secrets
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from .histogram import sample_colours
from .mapping import PixelMapper
from .spaces import Bytes

MAX_PREVIEW_PIXELS, MAX_PREVIEW_SIDE = 300_000, 1000
MAX_NAME_LENGTH = 60
PREVIEW_BYTES_PER_PIXEL = 12  # an upper bound, with the mapper's arrays


class SampledImage:
    """`source` is what a host's converter makes the download from: a file's bytes, or an array of pixels."""

    def __init__(
        self, name: str, frames: Sequence[Bytes], source: bytes | Bytes, file_size: int | None = None
    ) -> None:
        self.id, self.name, self.source, self.file_size = secrets.token_hex(8), name, source, file_size
        (self.height, self.width), self.frame_count = frames[0].shape[:2], len(frames)
        self.preview = subsample_frame(frames[0])
        self.colours, self.counts = sample_colours(frames)

    @property
    def pixel_count(self) -> int:
        return self.width * self.height * self.frame_count

    @property
    def byte_count(self) -> int:
        """The memory that this object retains."""
        return memoryview(self.source).nbytes + PREVIEW_BYTES_PER_PIXEL * self.preview[..., 0].size

    @cached_property
    def preview_mapper(self) -> PixelMapper:
        return PixelMapper(self.preview)


def subsample_frame(frame: Bytes) -> Bytes:
    """Return at most MAX_PREVIEW_PIXELS of `frame`, without interpolation, which would add colours."""
    height, width = frame.shape[:2]
    scale = min(1, (MAX_PREVIEW_PIXELS / (height * width)) ** 0.5, MAX_PREVIEW_SIDE / max(height, width))
    rows, columns = (
        np.linspace(0, length - 1, max(1, round(length * scale))).round().astype(int)
        for length in (height, width)
    )
    return frame[np.ix_(rows, columns)]


def shorten_name(name: str) -> str:
    """Return the file name `name` on one line, and at most MAX_NAME_LENGTH characters long."""
    name = "".join(character if character.isprintable() else " " for character in name)
    return name if len(name) <= MAX_NAME_LENGTH else f"{name[: MAX_NAME_LENGTH - 13]}…{name[-12:]}"
