"""Size reduction within a file's own format. The original is kept if re-encoding does not improve it."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ..errors import InputError
from ..utils.note import Note
from .convert import Result, convert
from .formats import lossy_writer
from .formats.sources import Source, read_bytes
from .formats.writers import FORMATS
from .load import detect_format, load_picture, read_header
from .lossy import encode_lossy
from .options import Options
from .original import filter_original
from .picture import Picture
from .preparation import AVOIDABLE_LOSSES, find_losses
from .resize import get_downscaled_size

# Error codes for valid files that cannot be quantised, and are therefore kept.
_UNSUPPORTED_IMAGE_ERRORS = ("image.hdr", "image.too_large_for_format")


@dataclass(frozen=True, eq=False)
class SmallerFile:
    data: bytes = field(repr=False)  # the encoded file
    format: str  # of the original
    kept: bool = False  # `data` is the original, with its metadata filtered
    result: Result | None = None  # set if the image was quantised
    notes: tuple[Note, ...] = ()


def smaller_file(source: Source, options: Options | None = None) -> SmallerFile:
    """Return the image `source` in its own format, re-encoded only if that reduces its size.

    `options.format` is ignored. Only resizing can make the file larger, in which case the result has a note.
    """
    data, options = read_bytes(source), options or Options()
    header, format = read_header(data), detect_format(data) or ""
    size = header.width, header.height
    if options.scale > 1 or get_downscaled_size(*size, options) != size:
        return _encode_resized(load_picture(data), data, format, options)
    original = filter_original(data, options.metadata)
    if not get_keep_reason(len(original.data), options.max_bytes):
        return _encode_in_format(load_picture(data), data, format, options)
    result = None
    if format in FORMATS and not lossy_writer.is_lossy(data, format):
        result = _reduce_without_losses(data, format, options)
    if result and not get_keep_reason(len(original.data), options.max_bytes, len(result.data)):
        return SmallerFile(result.data, format, result=result, notes=result.notes)
    if not result or original.data != data:  # otherwise the same bytes have just been decoded
        original.verify_pixels()
    return SmallerFile(original.data, format, kept=True, notes=original.notes)


def get_keep_reason(
    original_byte_count: int,
    max_bytes: int | None,
    new_byte_count: int | None = None,
    notes: Iterable[Note] = (),
) -> str | None:
    """Return why an original file is kept, or None if a re-encoded file must replace it.

    `original_byte_count` is measured after metadata filtering. `new_byte_count` and `notes` describe the
    re-encoded file, if there is one. The reason is "fits" if there is none, the name of the data that it
    lacks (such as "bit_depth"), or "not_smaller".
    """
    if max_bytes and original_byte_count > max_bytes:
        return None
    if new_byte_count is None:
        return "fits"
    return _find_avoidable_loss(notes) or ("not_smaller" if new_byte_count >= original_byte_count else None)


def _find_avoidable_loss(notes: Iterable[Note]) -> str | None:
    return next((note.code.rpartition(".")[2] for note in notes if note.code in AVOIDABLE_LOSSES), None)


def _reduce_without_losses(data: bytes, format: str, options: Options) -> Result | None:
    """Quantise the file `data`, or return None if it would lose more than colours, such as bit depth."""
    try:
        picture = load_picture(data)
        if _find_avoidable_loss(find_losses(picture, options)):
            return None
        # The original meets `max_bytes`. Applying it again would degrade the output of an earlier run.
        max_bytes = options.max_bytes and sys.maxsize
        return convert([picture], replace(options, format=format, max_bytes=max_bytes))[0]
    except InputError as error:
        if error.code not in _UNSUPPORTED_IMAGE_ERRORS:
            raise
        return None


def _encode_resized(picture: Picture, data: bytes, format: str, options: Options) -> SmallerFile:
    """Encode a resized image, retrying with `len(data)` as the size limit if downscaling made it larger.

    Resampling adds colours, so fewer pixels can take more bytes.
    """
    output = _encode_in_format(picture, data, format, options)
    if len(output.data) > len(data) and options.scale == 1 and options.minimises_size:
        with suppress(InputError):
            return _encode_in_format(picture, data, format, replace(options, looks=None, max_bytes=len(data)))
    return output


def _encode_in_format(picture: Picture, data: bytes, format: str, options: Options) -> SmallerFile:
    if lossy_writer.is_lossy(data, format):
        encoded, notes = encode_lossy(picture, format, options)
        if len(encoded) > len(data):
            notes += (Note("image.note.larger", {"before": len(data), "after": len(encoded)}),)
        return SmallerFile(encoded, format, notes=notes)
    if format not in FORMATS:
        raise InputError("image.cannot_encode_format", format=format.upper())
    (result,) = convert([picture], replace(options, format=format))
    return SmallerFile(result.data, format, result=result, notes=result.notes)
