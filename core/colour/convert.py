"""The pipeline from decoded images to encoded files, shared by the pages, the CLI and the library."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..pixels.errors import compute_psnr
from ..run import Floats, Run
from ..utils.note import Note
from .clustering.palette_selection import Step
from .clustering.unused_entries import count_entry_pixels
from .formats.gif_writer import to_centiseconds
from .formats.writers import FORMATS, apply_matte
from .kernels.pixels import MAX_COLOURS, Bytes, as_colours, as_image, as_read_only
from .mapping.remap import as_palette
from .options import Options
from .palette_order import restore_palette_order
from .palettes import to_hex
from .picture import Picture
from .preparation import PreparedPicture, prepare_picture
from .quantisation_search import QuantisationSearch
from .resize import upscale_frames

DEFAULT_TRADE_OFF_KS = (2, 4, 8, 16, 32, 64, 128, 256)


@dataclass(frozen=True, eq=False)
class Result:
    """An encoded indexed image, with its palette and quantisation error."""

    data: bytes = field(repr=False)  # the encoded file
    format: str
    palette: Bytes  # (k, 3) or (k, 4), in sRGB regardless of the file's colour space
    indices: tuple[Bytes, ...]  # (height, width) for each frame, with the orientation applied
    run: Run[Step]
    error: float  # mean squared error per channel, in 8-bit levels of the file's colour space
    notes: tuple[Note, ...]
    is_exact: bool  # every sample equals that of the source file

    @property
    def quality(self) -> float:
        """The PSNR in decibels."""
        return compute_psnr(self.error)

    @cached_property
    def shares(self) -> Floats:
        """The fraction of pixels assigned to each palette entry, of shape (k,)."""
        counts = count_entry_pixels(self.indices, len(self.palette))
        return counts / counts.sum()


@dataclass(frozen=True)
class TradeOff:
    """The mean squared error, PSNR and file size at a palette size `k`."""

    k: int
    error: float
    quality: float
    byte_count: int


def convert(pictures: Sequence[Picture], options: Options | None = None) -> list[Result]:
    """Quantise and encode images.

    Parameters
    ----------
    pictures : sequence of Picture
        The images to convert.
    options : Options, optional
        With `share_palette`, all images get one palette and each of them meets the quality or size target.

    Returns
    -------
    list of Result
        One file in `options.format` for each of `pictures`, in order.
    """
    options = options or Options()
    groups = [pictures] if options.share_palette and pictures else [[picture] for picture in pictures]
    return [result for group in groups for result in _convert_group(group, options)]


def trade_offs(
    picture: Picture, options: Options, ks: Iterable[int] = DEFAULT_TRADE_OFF_KS
) -> Iterator[TradeOff]:
    """Yield the measured error and file size of `picture` for each palette size in `ks`.

    A size that is too small for `options.locked` is skipped.
    """
    quantisation_options = replace(options, k=MAX_COLOURS, palette=None, looks=None, max_bytes=None)
    search = QuantisationSearch([_prepare_indexed(picture, options).picture], quantisation_options)
    for k in ks:
        if k >= search.min_k:
            candidate = search.quantise_with_k(k)
            yield TradeOff(k, candidate.errors[0], candidate.quality, candidate.byte_count)


def animated_gif(frames: Sequence[ArrayLike], durations: float | Sequence[float], k: int = 256) -> bytes:
    """Encode RGB or RGBA `frames` as an endlessly looping GIF with at most `k` colours.

    `durations` is in milliseconds: one number for all frames, or one per frame.
    """
    frame_durations = tuple(durations) if isinstance(durations, Iterable) else (durations,) * len(frames)
    return convert([Picture(tuple(map(as_image, frames)), frame_durations)], Options(k, format="gif"))[0].data


def _convert_group(pictures: Sequence[Picture], options: Options) -> Iterator[Result]:
    profiles = {
        source.colour_space.get_profile() if (source := picture.source) and source.unconverted else None
        for picture in pictures
    }
    inputs = [_prepare_indexed(picture, options, force_srgb=len(profiles) > 1) for picture in pictures]
    search = QuantisationSearch([prepared.picture for prepared in inputs], options)
    candidate = restore_palette_order(search.find_best())
    for prepared, indices, data, error in zip(
        inputs, candidate.indices, candidate.files, candidate.errors, strict=True
    ):
        picture, notes = prepared.picture, prepared.notes
        if picture.byte_count and len(data) > picture.byte_count:
            notes += (Note("image.note.larger", {"before": picture.byte_count, "after": len(data)}),)
        is_exact = (
            not error
            and prepared.has_source_samples
            and _keeps_transparent_colours(picture, candidate.palette, indices)
        )
        frames = upscale_frames([*map(prepared.to_upright, indices)], options.scale)
        palette = prepared.to_srgb(candidate.palette)
        yield Result(data, options.format, palette, frames, candidate.run, error, notes, is_exact)


def _keeps_transparent_colours(picture: Picture, palette: Bytes, indices: Sequence[Bytes]) -> bool:
    """Return whether fully transparent pixels keep their RGB samples, which the error metric ignores."""
    colours = as_colours(palette)
    return all(
        frame.shape[2] == 3 or np.array_equal(colours[frame_indices], frame)
        for frame, frame_indices in zip(picture.frames, indices, strict=True)
    )


def _prepare_indexed(picture: Picture, options: Options, force_srgb: bool = False) -> PreparedPicture:
    """Return `picture` adapted to the constraints of `options.format`, with a note for each change."""
    durations = picture.durations
    picture = replace(picture, frames=tuple(map(as_image, picture.frames)))
    sizes = {frame.shape[:2] for frame in picture.frames}
    if (
        len(sizes) != 1
        or len(durations) != len(picture.frames)
        or not all(0 <= duration < math.inf for duration in durations)
    ):
        raise InputError(
            "image.bad_frames", frame_count=len(picture.frames), sizes=sorted(sizes), durations=durations
        )
    prepared = prepare_picture(picture, options, options.format, force_srgb)
    frames, notes = prepared.picture.frames, [*prepared.notes]
    height, width = frames[0].shape[:2]
    FORMATS[options.format].check_size(width * options.scale, height * options.scale)
    matted = [apply_matte(frame, options.format, options.matte) for frame in frames]
    if has_matte := any(new is not old for old, new in zip(frames, matted, strict=True)):
        notes.append(Note("image.note.matte", {"colour": to_hex(options.matte)}))
    if (
        options.palette is not None
        and any(map(_has_partial_alpha, matted))
        and not _has_partial_alpha(as_palette(options.palette))
    ):
        notes.append(Note("image.note.hard_edges"))
    if options.format == "gif" and [10 * delay for delay in to_centiseconds(durations)] != [*durations]:
        notes.append(Note("image.note.timing"))
    return replace(
        prepared,
        picture=replace(prepared.picture, frames=tuple(map(as_read_only, matted))),
        notes=tuple(notes),
        has_source_samples=prepared.has_source_samples and not has_matte,
    )


def _has_partial_alpha(colours: Bytes) -> bool:
    alpha = colours[..., 3:]
    return bool(((alpha > 0) & (alpha < 255)).any())
