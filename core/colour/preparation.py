"""Conversion of a picture to the colour space, orientation, size and metadata of its output file."""

from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from ..utils.note import Note
from .formats.profiles import SRGB, ColourSpace, make_srgb_converter
from .kernels.pixels import Bytes
from .load import convert_decoder_errors, convert_pixels, orient_image, orient_size
from .metadata import filter_metadata
from .metadata.context import FilterContext
from .metadata.policy import MODES, Category
from .metadata.writer import encode_metadata
from .options import Options
from .picture import Picture, SourceFile, compute_checksum
from .resize import downscale_picture

# The codes of the notes that name what a new file lacks.
ATTACHMENT_REMOVED = "image.note.attachment"
AUXILIARY_DATA_LOST = "image.note.auxiliary_data"
BIT_DEPTH_LOST = "image.note.bit_depth"
COLOUR_SPACE_LOST = "image.note.colour_space"
PAGES_LOST = "image.note.more_pages"
AVOIDABLE_LOSSES = {AUXILIARY_DATA_LOST, BIT_DEPTH_LOST, COLOUR_SPACE_LOST, PAGES_LOST}  # by not re-encoding

_INVERSE_ORIENTATIONS = {6: 8, 8: 6}  # each of the others is its own inverse


@dataclass(frozen=True, eq=False)
class PreparedPicture:
    picture: Picture
    notes: tuple[Note, ...] = ()
    colour_space: ColourSpace = SRGB  # of the frames
    orientation: int = 1  # that a viewer is to apply
    has_source_samples: bool = True  # the frames have the sample values of the source file

    def to_srgb(self, palette: Bytes) -> Bytes:
        """Return the (N, 3) or (N, 4) `palette` as a viewer shows it."""
        return _convert_frames((palette[None],), self.colour_space)[0][0]

    def to_upright(self, frame: Bytes) -> Bytes:
        return _orient_frame(frame, self.orientation)


def prepare_picture(
    picture: Picture, options: Options, format: str, force_srgb: bool = False
) -> PreparedPicture:
    """Return `picture` as a file of `format` is to store it, before any reduction or enlarging."""
    if (source := picture.source) is None:
        resized = downscale_picture(picture, options)
        notes = (Note(PAGES_LOST),) if picture.has_more_pages else ()
        return PreparedPicture(resized, notes, has_source_samples=resized is picture)
    selected, space = _select_colour_space(picture, source, options, format, force_srgb)
    is_converted = selected.frames is not (source.unconverted or picture).frames or (
        source.is_converted and not source.unconverted
    )
    resized = downscale_picture(selected, options)
    # Some viewers ignore the orientation in these formats, so all show the same only if nothing is rotated.
    keeps_orientation = format == source.format and (
        format == "webp" or (format == "png" and options.minimises_size)
    )
    orientation = source.orientation if keeps_orientation else 1

    kept = MODES[options.metadata] & ~Category.ENCODING
    if is_converted:
        kept &= ~Category.COLOUR
    if not keeps_orientation:
        kept &= ~Category.ORIENTATION
    if (
        resized is not selected
        or options.scale > 1
        or format != source.format
        or orientation != source.orientation
    ):
        kept &= ~Category.SIZE
    with convert_decoder_errors():
        _, filter_context = filter_metadata(source.data, source.format, kept)
        metadata = encode_metadata(filter_context, source.format, format, space)
    stored = _orient_picture(resized, _INVERSE_ORIENTATIONS.get(orientation, orientation))
    return PreparedPicture(
        replace(stored, metadata=metadata),
        tuple(_describe_losses(picture, source, filter_context, is_converted)),
        space,
        orientation,
        resized is selected and not is_converted and source.bit_depth <= 8,
    )


def find_losses(picture: Picture, options: Options) -> list[Note]:
    """Return what any re-encoding of `picture` would lose of its source file."""
    if (source := picture.source) is None:
        return []
    with convert_decoder_errors():
        _, filter_context = filter_metadata(
            source.data, source.format, MODES[options.metadata] & ~Category.ENCODING
        )
    return _describe_losses(picture, source, filter_context, source.is_converted and not source.unconverted)


def _describe_losses(
    picture: Picture, source: SourceFile, filter_context: FilterContext, is_converted: bool
) -> list[Note]:
    keeps_attachment = Category.PRIVATE in filter_context.kept
    losses = {
        PAGES_LOST: picture.has_more_pages,
        # AVIF and HEIC use 10 bits to compress photos better, not to hold data.
        BIT_DEPTH_LOST: source.bit_depth > 8 and source.format not in ("avif", "heic"),
        AUXILIARY_DATA_LOST: filter_context.has_auxiliary_data
        or (filter_context.has_attachment and keeps_attachment),
        ATTACHMENT_REMOVED: filter_context.has_attachment and not keeps_attachment,
        COLOUR_SPACE_LOST: is_converted,
    }
    return [Note(code) for code, is_lost in losses.items() if is_lost]


def _select_colour_space(
    picture: Picture, source: SourceFile, options: Options, format: str, force_srgb: bool
) -> tuple[Picture, ColourSpace]:
    """Return `picture` in its source's colour space where `format` and `options` allow, or else in sRGB."""
    space, unconverted = source.colour_space, source.unconverted
    if source.is_converted:
        # Colours that the user names are sRGB, and the named distance spaces are defined from it.
        names_colours = (
            len(options.locked)
            or options.palette is not None
            or (options.space and not options.minimises_size)
        )
        if force_srgb or names_colours or format == "gif" or not unconverted:
            return picture, SRGB
        if compute_checksum(picture.frames) != unconverted.srgb_checksum:
            return picture, SRGB
        return replace(picture, frames=unconverted.frames, palette=unconverted.palette), space
    if format != "png" or options.palette is not None:  # only PNG can declare a gamma
        gamma_space = ColourSpace(space.get_gamma_profile())
        if (frames := _convert_frames(picture.frames, gamma_space)) is not picture.frames:
            return replace(picture, frames=frames, palette=None, indices=None), SRGB
    if space.profile and not (space.has_rgb_profile and options.metadata == "keep"):
        return picture, space.without_profile()
    return picture, space


def _convert_frames(frames: tuple[Bytes, ...], space: ColourSpace) -> tuple[Bytes, ...]:
    """Return `frames` in sRGB. They are the same object if `space` is equivalent to that."""
    if not (converter := make_srgb_converter("RGB", space)):
        return frames
    converted = tuple(np.array(frame) for frame in frames)
    for frame in converted:
        frame[..., :3] = convert_pixels(Image.fromarray(frame[..., :3]), 1, converter)
    return converted


def _orient_picture(picture: Picture, orientation: int) -> Picture:
    if orientation == 1:
        return picture
    return replace(
        picture,
        frames=tuple(_orient_frame(frame, orientation) for frame in picture.frames),
        indices=None if picture.indices is None else _orient_frame(picture.indices, orientation),
        dpi=picture.dpi and orient_size(picture.dpi, orientation),
    )


def _orient_frame(frame: Bytes, orientation: int) -> Bytes:
    return frame if orientation == 1 else np.asarray(orient_image(Image.fromarray(frame), orientation))
