"""The state of one filtering pass: the categories to keep, and the metadata collected so far."""

import zlib
from dataclasses import dataclass, field

from ...errors import InputError
from ...utils import limits
from .policy import Category

_PADDING = b"\0\xff \t\r\n"
_MAX_STRAY_BYTES = 15
_MAX_CAMERA_DATA_BYTES = 65_535


@dataclass
class FilterContext:
    kept: Category

    # The kept metadata in the file's own encoding, from before and after the pixel data.
    leading_blocks: list[bytes] = field(default_factory=list)
    trailing_blocks: list[bytes] = field(default_factory=list)
    # The same, in forms that another format can store.
    exif: bytes = b""
    xmp: bytes = b""
    captions: dict[str, str] = field(default_factory=dict)  # by PNG keyword, such as "Copyright"

    has_attachment: bool = False  # a video or other content that cannot be searched for a location
    has_auxiliary_data: bool = False  # a gain map, a second view or layers, which re-encoding would lose
    changed_images: list[tuple[bytes, bytes]] = field(default_factory=list)  # embedded: (original, filtered)
    _inflated_byte_count: int = 0

    @property
    def keeps_encoding(self) -> bool:
        """False if the metadata is being collected for a new file, so the filtered file is not needed."""
        return Category.ENCODING in self.kept

    def drop_vendor_data(self, data: bytes) -> None:
        """Record the removal of undocumented `data`, which is an attachment if it is large or a video."""
        if len(data.strip(_PADDING)) > _MAX_CAMERA_DATA_BYTES or b"ftyp" in data:
            self.has_attachment = True

    def drop_trailer(self, data: bytes) -> None:
        """Record the removal of the bytes after an image's end."""
        content = data.strip(_PADDING)
        if content.endswith(b"SEFT"):  # Samsung's directory of camera data, depth maps and videos
            self.drop_vendor_data(content)
        elif len(content) > _MAX_STRAY_BYTES:
            self.has_attachment = True

    def inflate_stream(self, stream: bytes) -> bytes:
        """Decompress a zlib `stream`, or return b"" if it is corrupt. A file's streams share one limit."""
        max_bytes = int(limits.get_max_image_megabytes() * 1e6)
        try:
            inflated = zlib.decompressobj().decompress(stream, max_bytes - self._inflated_byte_count + 1)
        except zlib.error:
            return b""
        self._inflated_byte_count += len(inflated)
        if self._inflated_byte_count > max_bytes:
            raise InputError("image.too_much_metadata")
        return inflated
