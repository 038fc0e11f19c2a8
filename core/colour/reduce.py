"""Colour reduction of pixel arrays: survey the colours, choose a palette, and map each pixel to an entry."""

from collections.abc import Sequence
from dataclasses import dataclass

from numpy.typing import ArrayLike

from ..errors import InputError
from ..run import Run
from .clustering.colour_survey import survey
from .clustering.palette_selection import Event, Step, choose_palette, wrap_given_palette
from .clustering.unused_entries import restore_skipped_entries
from .kernels.pixels import Bytes, as_colours, as_images
from .mapping.remap import as_palette, assign_entries, check_remap_options


@dataclass(frozen=True)
class Reduction:
    """`palette[indices]` is the reduced image, and `run` holds the steps that led to the palette."""

    palette: Bytes  # (at most k, 3), or (at most k, 4) with alpha
    indices: Bytes  # (H, W)
    run: Run[Step]


def reduce_colours(
    pixels: ArrayLike,
    k: int,
    dither: float = 0.0,
    *,
    pattern: str = "floyd-steinberg",
    space: str = "srgb",
    locked: ArrayLike = (),
    palette: ArrayLike | None = None,
    start: str = "split",
    seed: int = 0,
) -> Reduction:
    """Reduce an image to at most `k` colours by k-means.

    Parameters
    ----------
    pixels : uint8 array of shape (H, W) or (H, W, C)
        Grey or RGB, with or without alpha.
    k : int
        The maximum number of colours, from 2 to 256.
    dither : float
        The strength of dithering, from 0 to 1.
    pattern : {"floyd-steinberg", "ordered"}
        The dithering method.
    space : {"srgb", "oklab", "xyb"}
        The colour space in which distances are measured.
    locked : array-like of shape (n_colours, 3 or 4)
        Colours that must be in the palette. They count towards `k`.
    palette : array-like of shape (n_colours, 3 or 4), optional
        Colours to map onto, in their order. `k` is then ignored, and a transparent entry is added if needed.
    start : {"split", "random"}
        The initialisation of k-means.
    seed : int
        The seed of the random start.

    Returns
    -------
    Reduction
        The palette, each pixel's index in it, and the steps of k-means.
    """
    return reduce_together([pixels], k, dither, pattern, space, locked, palette, start, seed)[0]


def reduce_together(
    images: Sequence[ArrayLike],
    k: int,
    dither: float = 0.0,
    pattern: str = "floyd-steinberg",
    space: str = "srgb",
    locked: ArrayLike = (),
    palette: ArrayLike | None = None,
    start: str = "split",
    seed: int = 0,
) -> list[Reduction]:
    """Apply `reduce_colours` to several `images` or frames, with one shared palette and run."""
    validated = as_images(images)
    check_remap_options(dither, pattern, space)
    if palette is None:
        run = choose_palette(
            survey(validated), k, space=space, locked=locked, start=start, seed=seed, dither=dither
        )
    elif len(as_colours(locked, "locked")):
        raise InputError("reduce.locked_and_palette")
    else:
        run = wrap_given_palette(survey(validated), as_palette(palette), space)
    mapped = map_images(run, validated, dither, pattern, space)
    return [Reduction(run.last.palette, indices, run) for indices in mapped]


def map_images(run: Run[Step], images: list[Bytes], dither: float, pattern: str, space: str) -> list[Bytes]:
    """Return the indices (H, W) of each of `images` in the final palette of `run`."""
    colours = as_colours(run.last.palette)

    def map_all(strength: float) -> list[Bytes]:
        return [assign_entries(image, colours, strength, pattern, space) for image in images]

    indices = map_all(0 if run.last.event is Event.EXACT else dither)
    if dither and run.last.event is Event.FINISH:
        restore_skipped_entries(indices, len(colours), lambda: map_all(0))
    return indices
