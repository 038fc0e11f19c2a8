"""Repair of palette entries that rounding, sampling or dithering would leave unused."""

from collections.abc import Callable, Sequence

import numpy as np
from PIL import Image

from ...run import Ints
from ..kernels.nearest_centre import find_nearest_centres
from ..kernels.pixels import Bytes, pack_colours
from ..kernels.spaces import to_points, to_table

# Transparent entries first, which shortens PNG's tRNS chunk, then from dark to light.
_SORT_WEIGHTS = np.array([3, 6, 1, 4096])  # of red, green, blue and alpha


def reseed_unused_entries(palette: Bytes, fixed_count: int, examples: Bytes, space: str) -> Ints:
    """Edit `palette` in place until each entry is nearest to one of `examples`, and return its sort order.

    `examples` (N, 4) are actual pixels. An unused entry is set to a high-error example exactly, so it cannot
    become unused again. The first `fixed_count` entries stay. The order is computed here because a tie goes
    to the lower index.
    """
    table, opaque_count = to_table(examples, space), int(np.count_nonzero(examples[:, 3] == 255))
    while True:
        order = palette.dot(_SORT_WEIGHTS).argsort(kind="stable")
        centres = to_points(palette[order], space)
        labels, costs = find_nearest_centres(table, len(examples), opaque_count, centres)
        unused = order[(np.bincount(labels, minlength=len(palette)) == 0) & (order >= fixed_count)]
        if not len(unused) or np.count_nonzero(costs) < len(unused):
            return order
        palette[unused] = examples[np.argsort(-costs, kind="stable")[: len(unused)]]


def get_canonical_order(palette: Bytes) -> Ints:
    """Return the indices that sort `palette` (N, 4) by `_SORT_WEIGHTS`, with ties broken by packed colour."""
    return np.lexsort((pack_colours(palette), palette.dot(_SORT_WEIGHTS)))


def restore_skipped_entries(
    dithered: list[Bytes], entry_count: int, map_undithered: Callable[[], list[Bytes]]
) -> None:
    """Assign each entry that `dithered` omits to one pixel whose nearest entry it is, in place."""
    if count_entry_pixels(dithered, entry_count).all():
        return
    undithered = map_undithered()
    is_required = count_entry_pixels(undithered, entry_count) > 0
    while len(skipped := np.flatnonzero(is_required & (count_entry_pixels(dithered, entry_count) == 0))):
        for entry in skipped:
            image, nearest = next(pair for pair in zip(dithered, undithered, strict=True) if entry in pair[1])
            image.flat[np.argmax(nearest == entry)] = entry


def count_entry_pixels(images: Sequence[Bytes], entry_count: int) -> Ints:
    """Return the number of pixels (entry_count,) that use each entry, over the index arrays `images`."""
    return np.sum([Image.fromarray(indices).histogram()[:entry_count] for indices in images], axis=0)
