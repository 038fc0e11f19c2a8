"""Rate-distortion optimisation of an image's indices, frame by frame."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..clustering.unused_entries import count_entry_pixels
from ..formats.gif_writer import get_code_size
from ..formats.indexed import FULL_FRAME, Patch, find_transparent_index, get_bounding_box, get_unchanged_mask
from ..kernels.pixels import MAX_TILE_WIDTH, Bytes, as_colours, as_read_only, pack_colours
from ..kernels.simd import LANES
from ..kernels.spaces import to_points
from .distortion import Frame, PaletteTables
from .lz77 import optimise_for_lz77
from .lzw import optimise_for_lzw

_NO_FRAME = as_read_only(np.empty((0, 0), np.uint8))


class OptimisedFrames(NamedTuple):
    frames: list[Bytes]  # the entry that each pixel displays
    patches: list[Patch]  # how the file should encode each frame
    distortion: float


def optimise_indices(
    images: Sequence[Bytes],
    nearest: Sequence[Bytes],
    palette: Bytes,
    reserved: Bytes,
    rate_weight: float,
    format: str,
) -> OptimisedFrames:
    """Return indices for the frames `images` that minimise distortion + `rate_weight` × bits in `format`.

    `nearest` holds each frame's nearest-entry indices (H, W) in `palette`. Pixels that have one of the
    `reserved` colours (N, 4) keep it.
    """
    colours = as_colours(palette)
    tables = _build_palette_tables(colours, reserved, nearest)

    def optimise_frame(frame: Frame) -> tuple[Bytes, float]:
        if format == "gif":
            return optimise_for_lzw(frame, tables, rate_weight, get_code_size(colours, len(images)))
        return _optimise_tiles_for_lz77(frame, tables, rate_weight)

    displayed, total = optimise_frame(Frame(images[0], as_read_only(nearest[0]), _NO_FRAME, _NO_FRAME, -1))
    frames, patches = [displayed], [Patch(*FULL_FRAME, displayed)]
    for previous, image, entries in zip(images, images[1:], nearest[1:], strict=False):
        is_unchanged = get_unchanged_mask(previous, image)
        box, index = get_bounding_box(~is_unchanged), _find_unchanged_index(colours, entries[~is_unchanged])
        crops = (as_read_only(a[box]) for a in (image, entries, displayed, is_unchanged.view(np.uint8)))
        indices, distortion = optimise_frame(Frame._make([*crops, -1 if index is None else index]))
        displayed, total = displayed.copy(), total + distortion
        np.copyto(displayed[box], indices, where=True if index is None else indices != index)
        frames.append(displayed)
        patches.append(Patch(*box, indices, index))
    return OptimisedFrames(frames, patches, total)


def _optimise_tiles_for_lz77(frame: Frame, tables: PaletteTables, rate_weight: float) -> tuple[Bytes, float]:
    """Tile a very wide `frame`. Its previous row is beyond deflate's window, so this costs few bytes."""
    width = frame.nearest.shape[1]
    if width <= MAX_TILE_WIDTH:
        return optimise_for_lz77(frame, tables, rate_weight)
    indices, total_distortion = np.empty_like(frame.nearest), 0.0
    for left in range(0, width, MAX_TILE_WIDTH):
        columns = slice(left, left + MAX_TILE_WIDTH)
        tile = Frame._make([*(as_read_only(a[:, columns]) for a in frame[:-1]), frame.unchanged_index])
        indices[:, columns], distortion = optimise_for_lz77(tile, tables, rate_weight)
        total_distortion += distortion
    return indices, total_distortion


def _find_unchanged_index(colours: Bytes, changed_entries: Bytes) -> int | None:
    """Return the index that keeps the previous frame's pixel, or None. Only opaque pixels can overlay it."""
    alphas = colours[:, 3]
    can_overlay = np.isin(alphas, (0, 255)).all() and alphas[changed_entries].all()
    return find_transparent_index(colours) if can_overlay else None


def _build_palette_tables(colours: Bytes, reserved: Bytes, nearest: Sequence[Bytes]) -> PaletteTables:
    points = to_points(colours, "xyb").astype(np.float32)
    distances = ((points[:, None] - points) ** 2).sum(axis=2) - np.eye(len(points))
    neighbours = distances.argsort(1, kind="stable").take(range(LANES), axis=1, mode="wrap").astype(np.uint8)
    counts = 1 + count_entry_pixels(nearest, len(points))
    bits = 1 + np.log2(counts.sum() / counts)  # one bit for the literal flag, plus the entry's entropy code
    table = np.ascontiguousarray(np.column_stack([points, bits])[neighbours.ravel()].T, np.float32)
    is_reserved = np.isin(pack_colours(colours), pack_colours(reserved)).view(np.uint8)
    return PaletteTables(points, pack_colours(colours), is_reserved, neighbours, table)
