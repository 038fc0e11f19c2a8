"""Reads a visitor's image and writes its download. The app has a subclass that uses core/colour."""

import secrets
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import numpy as np

from ..errors import InputError
from ..utils.cache import SingleEntryCache
from ..utils.note import Note
from .errors import compute_mean_squared_error
from .image import SampledImage
from .mapping import PixelMapper
from .png import encode_indexed_png
from .spaces import Bytes


class JobPending(Exception):
    """The result is being computed in the background. The front end polls for it."""

    def __init__(self, queue_position: int = 0) -> None:
        self.queue_position = queue_position


@dataclass(eq=False)
class Upload:
    """An image that is being received in chunks, or decoded."""

    lesson: str
    name: str
    length: int  # of the complete `content`
    size: tuple[int, int] | None  # (width, height) if `content` is RGBA pixels, or None if it is the file
    file_size: int
    content: bytes | bytearray = field(default_factory=bytearray)  # immutable once it is complete
    id: str = field(default_factory=secrets.token_hex)
    queue_position: int = 0

    @property
    def is_received(self) -> bool:
        return len(self.content) == self.length

    def append_chunk(self, chunk: bytes) -> None:
        self.content += chunk
        if self.is_received:
            self.content = bytes(self.content)


class PaletteMapping(NamedTuple):
    """How pixels are mapped to a palette."""

    palette: tuple[tuple[int, ...], ...]  # RGBA
    space: str
    dither: float = 0  # the strength of `pattern`; only the reducer dithers
    pattern: str = "floyd-steinberg"

    @property
    def colours(self) -> Bytes:
        return np.array(self.palette, np.uint8)


class FileSummary(NamedTuple):
    byte_count: int
    original_byte_count: int | None
    error: float  # the mean squared error in sRGB
    is_exact: bool = False
    notes: tuple[Note, ...] = ()


class ImageConverter:
    """The converter of a host without the reducer: the browser decodes a file, and NumPy maps its pixels."""

    has_reducer: ClassVar[bool] = False
    max_browser_pixels: ClassVar[int | None] = 2_000_000  # the browser downscales a larger image

    def __init__(self) -> None:
        self.upload: Upload | None = None
        self._summaries: defaultdict[Hashable, SingleEntryCache] = defaultdict(SingleEntryCache)

    def admit_upload(self, upload: Upload) -> None:
        """Raise InputError if `upload` must not be received."""
        width, height = upload.size or (0, 0)
        if not 0 < upload.length == 4 * width * height <= 4 * (self.max_browser_pixels or 0):
            raise InputError("colour.upload.unreadable")

    def decode_upload(self, upload: Upload) -> SampledImage:
        """Return the received `upload` as an image. Raise InputError or JobPending."""
        assert upload.size is not None
        pixels = np.frombuffer(upload.content, np.uint8).reshape(*upload.size[::-1], 4)
        pixels = pixels[..., : 4 if pixels[..., 3].min() < 255 else 3].copy()
        return SampledImage(upload.name, [pixels], pixels, upload.file_size)

    def map_preview(self, image: SampledImage, mapping: PaletteMapping) -> Bytes:
        """Return the palette index of each pixel of `image.preview`."""
        return image.preview_mapper.find_indices(mapping.colours, mapping.space)

    def create_file(self, image: SampledImage, mapping: PaletteMapping) -> bytes:
        """Return the indexed PNG. Raise InputError or JobPending."""
        return _convert_pixels(np.asarray(image.source), mapping)[0]

    def summarise_file(
        self,
        slot: Hashable,
        key: Hashable,
        image: SampledImage,
        get_mapping: Callable[[], PaletteMapping],
        timeout: float = 0,
    ) -> FileSummary:
        """Measure the file of `get_mapping()`, which `key` identifies. Raise InputError or JobPending.

        It replaces the cached result of `slot`. A background job is awaited for `timeout` seconds.
        """

        def measure_file() -> FileSummary:
            pixels, mapping = np.asarray(image.source), get_mapping()
            content, indices = _convert_pixels(pixels, mapping)
            error = compute_mean_squared_error(pixels, mapping.colours[indices])
            return FileSummary(len(content), image.file_size, error)

        return self._summaries[slot].get((image.id, key), measure_file)


def _convert_pixels(pixels: Bytes, mapping: PaletteMapping) -> tuple[bytes, Bytes]:
    indices = PixelMapper(pixels).find_indices(mapping.colours, mapping.space)
    return encode_indexed_png(indices, mapping.colours, compression_level=6), indices
