"""Metadata filtering that leaves a file's compressed pixel data unchanged."""

from dataclasses import dataclass, field

from ..errors import InputError
from ..utils.note import Note
from .formats.lazy_image import check_size_limits
from .load import compute_image_digest, convert_decoder_errors, detect_format, read_header
from .metadata import filter_metadata
from .metadata.policy import MODES
from .preparation import ATTACHMENT_REMOVED


@dataclass(frozen=True, eq=False)
class FilteredOriginal:
    original: bytes = field(repr=False)
    data: bytes = field(repr=False)  # must not be written until `verify_pixels` has succeeded
    notes: tuple[Note, ...]
    embedded_images: list[tuple[bytes, bytes]] = field(repr=False)  # (original, filtered) pairs

    def verify_pixels(self) -> None:
        """Raise InputError unless the original decodes, and the filtered file decodes to the same image.

        Decoders tolerate some corruption, such as a flipped bit that turns a table into a metadata segment.
        """
        check_size_limits(sum(read_header(original).pixel_count for original, _ in self.embedded_images), 1)
        for original, filtered in [(self.original, self.data), *self.embedded_images]:
            digest = compute_image_digest(original)
            if filtered != original and compute_image_digest(filtered) != digest:
                raise InputError("image.damaged")


def filter_original(data: bytes, mode: str) -> FilteredOriginal:
    """Return the image file `data` with the metadata that `mode`, a key of MODES, keeps."""
    with convert_decoder_errors():
        filtered, context = filter_metadata(data, detect_format(data) or "", MODES[mode])
    notes = (Note(ATTACHMENT_REMOVED),) if context.has_attachment else ()
    return FilteredOriginal(data, filtered, notes, context.changed_images)
