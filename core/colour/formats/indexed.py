"""The indexed image that the encoders take, and its inter-frame delta patches."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..kernels.pixels import Bytes, as_colours
from .lazy_image import Dpi

Mask = NDArray[np.bool_]
FULL_FRAME = slice(0, None), slice(0, None)


class Patch(NamedTuple):
    """A rectangle of palette indices that is drawn over the previous frame."""

    rows: slice
    columns: slice
    indices: Bytes
    unchanged_index: int | None = None  # the index that leaves the previous frame's pixel visible


@dataclass(frozen=True, eq=False)
class IndexedImage:
    """A palette of shape (k, 3) or (k, 4), and a (height, width) array of indices for each frame."""

    palette: Bytes
    frames: Sequence[Bytes]
    durations: Sequence[float] = (0.0,)  # milliseconds
    loop: int = 0  # total number of plays; 0 is infinite
    planned_patches: Sequence[Patch] = ()  # per frame, if its indices were optimised for that patch
    high_effort: bool = False  # spend more time on compression
    dpi: Dpi | None = None

    @property
    def size(self) -> tuple[int, int]:
        height, width = self.frames[0].shape
        return width, height

    @property
    def rgba_palette(self) -> Bytes:
        return as_colours(self.palette)

    def get_candidate_patches(self, frame_index: int, unchanged_index: int | None) -> list[Patch]:
        """Return the alternative patches that produce a frame. An encoder picks the one that is smallest."""
        frame = self.frames[frame_index]
        if not frame_index:
            return [Patch(*FULL_FRAME, frame)]
        changed = self.frames[frame_index - 1] != frame
        return [
            *self.planned_patches[frame_index : frame_index + 1],
            *self.build_patches(frame, changed, get_bounding_box(changed), unchanged_index),
        ]

    def build_patches(
        self, frame: Bytes, changed: Mask, box: tuple[slice, slice], unchanged_index: int | None
    ) -> list[Patch]:
        """Return the patch of `frame` within `box`, and a masked variant if all `changed` pixels are opaque.

        In the variant, all other pixels have `unchanged_index`.
        """
        full_patch, changed = Patch(*box, frame[box]), changed[box]
        if unchanged_index is None or (self.rgba_palette[full_patch.indices[changed], 3] < 255).any():
            return [full_patch]
        masked_indices = np.where(changed, full_patch.indices, np.uint8(unchanged_index))
        return [full_patch, Patch(*box, masked_indices, unchanged_index)]

    def find_unused_index(self, frame_index: int) -> int | None:
        """Return an index that can mark a frame's unchanged pixels, for formats that set one per frame."""
        if (index := find_transparent_index(self.rgba_palette)) is not None or not frame_index:
            return index
        frame = self.frames[frame_index]
        counts = np.bincount(frame[frame != self.frames[frame_index - 1]], minlength=256)
        return None if counts.all() else int(counts.argmin())


def find_transparent_index(rgba_palette: Bytes) -> int | None:
    """Return the index of a transparent entry, else the next free index, or None if the palette is full."""
    if rgba_palette[:, 3].min() == 0:
        return int(rgba_palette[:, 3].argmin())
    return len(rgba_palette) if len(rgba_palette) < 256 else None


def get_unchanged_mask(previous: Bytes, current: Bytes) -> Mask:
    """Return a mask of the pixels that are equal in two frames, ignoring the RGB of transparent pixels."""
    is_equal = np.ones(current.shape[:2], bool)
    for channel in range(min(previous.shape[2], current.shape[2], 3)):
        is_equal &= previous[..., channel] == current[..., channel]
    previous_alpha, current_alpha = (
        frame[..., 3] if frame.shape[2] == 4 else 255 for frame in (previous, current)
    )
    return (is_equal | (current_alpha == 0)) & (previous_alpha == current_alpha)


def get_bounding_box(changed: Mask) -> tuple[slice, slice]:
    """Return the row and column slices that enclose the mask `changed`.

    The box is never empty, and starts at even offsets, as WebP requires.
    """
    rows, columns = (np.flatnonzero(changed.any(axis=axis)).tolist() or [0] for axis in (1, 0))
    return slice(rows[0] & ~1, rows[-1] + 1), slice(columns[0] & ~1, columns[-1] + 1)
