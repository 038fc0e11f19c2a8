"""Re-encoding of JPEG, AVIF and lossy WebP images in their original format."""

from dataclasses import replace

from ..utils.note import Note
from .formats import lossy_writer
from .options import Options
from .picture import Picture
from .preparation import prepare_picture
from .rate_distortion.rate_weight import DEFAULT_LOOKS
from .resize import scale_dpi, upscale_frames


def encode_lossy(picture: Picture, format: str, options: Options) -> tuple[bytes, tuple[Note, ...]]:
    """Return `picture` encoded as `format`, and notes on the source data that is lost.

    `options.format` is ignored.
    """
    prepared = prepare_picture(picture, replace(options, format="png", locked=()), format)
    picture, scale = prepared.picture, options.scale
    picture = replace(
        picture, frames=upscale_frames(picture.frames, scale), dpi=scale_dpi(picture.dpi, scale, scale)
    )
    looks = DEFAULT_LOOKS if options.looks is None else options.looks
    return lossy_writer.encode_to_target(picture, format, looks, options.max_bytes), prepared.notes
