"""A decoded image, with the information from its source file that re-encoding needs."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from deflate import crc32

from .formats.lazy_image import Dpi
from .formats.profiles import ColourSpace
from .kernels.pixels import Bytes
from .metadata.writer import Metadata


@dataclass(frozen=True, eq=False)
class UnconvertedPixels:
    """RGB samples in a file's own colour space, some of which sRGB cannot represent."""

    frames: tuple[Bytes, ...]
    palette: Bytes | None
    srgb_checksum: int  # of the converted frames, which a caller may have edited since


@dataclass(frozen=True, eq=False)
class SourceFile:
    data: bytes = field(repr=False)
    format: str
    orientation: int  # the Exif orientation that was applied
    bit_depth: int
    colour_space: ColourSpace
    is_converted: bool  # the file's samples were converted to sRGB
    unconverted: UnconvertedPixels | None  # set if they were in another RGB colour space


@dataclass(frozen=True, eq=False)
class Picture:
    """A still image or an animation.

    `frames` are uint8 arrays, all of shape (height, width, 3), or all of shape (height, width, 4) if any
    pixel is not opaque.
    """

    frames: tuple[Bytes, ...]
    durations: tuple[float, ...] = (0.0,)  # milliseconds, one for each frame
    loop: int = 0  # total number of plays; 0 is infinite
    byte_count: int | None = None  # size of the source file
    has_more_pages: bool = False  # the file has further pages, which were not decoded
    dpi: Dpi | None = None  # determines the print size
    palette: Bytes | None = None  # the palette of an indexed file, in its stored order
    indices: Bytes | None = None  # of an indexed still image, whose palette may contain duplicates
    source: SourceFile | None = None
    metadata: Metadata = field(default_factory=Metadata)  # to be written; see `prepare_picture`

    def count_frame_bytes(self) -> int:
        """Return the memory that the frames take, including those in the file's own colour space."""
        unconverted = self.source and self.source.unconverted
        return sum(frame.nbytes for frame in self.frames) * (2 if unconverted else 1)


def compute_checksum(frames: Iterable[Bytes]) -> int:
    checksum = 0
    for frame in frames:
        checksum = crc32(np.ascontiguousarray(frame).data, checksum)
    return checksum
