"""Maps each pixel of an image to its nearest palette colour, as `transparency.create_search` would."""

import numpy as np

from .histogram import pack_colours, unpack_colours
from .spaces import Bytes, to_points

BLOCK_SIZE = 1 << 16  # costs per block: few enough to fit in the CPU cache
TRANSLUCENT_PENALTY = 1e7  # more than any squared distance


class PixelMapper:
    """Searches once for each distinct colour of `pixels`, of which a photo has far fewer than pixels."""

    def __init__(self, pixels: Bytes) -> None:
        codes, rows = np.unique(pack_colours(pixels), return_inverse=True)
        self.colours, self.rows = unpack_colours(codes), rows.astype(np.int32).reshape(pixels.shape[:2])

    def find_indices(self, palette: Bytes, space: str) -> Bytes:
        """Return each pixel's index (H, W) in the RGBA `palette`, by its distance in `space`."""
        m, labels = to_points(palette, space), np.empty(len(self.colours), np.uint8)
        # |x − m|² = |x|² − 2x·m + |m|², and the first term is the same for every m.
        factors, offsets = -2 * m.T, (m**2).sum(axis=1)
        opaque_offsets = offsets + TRANSLUCENT_PENALTY * (palette[:, 3] < 255)
        x, opaque_start = to_points(self.colours, space), np.count_nonzero(self.colours[:, 3] < 255)
        row_count = BLOCK_SIZE // len(palette)
        for first, last, terms in ((0, opaque_start, offsets), (opaque_start, len(x), opaque_offsets)):
            for start in range(first, last, row_count):  # the codes are sorted, so opaque colours come last
                rows = slice(start, min(start + row_count, last))
                costs = x[rows] @ factors
                costs += terms
                labels[rows] = costs.argmin(axis=1)
        return labels.take(self.rows)
