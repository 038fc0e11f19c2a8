"""Detection of large single-colour areas, such as a white background, whose colour must stay exact.

Otherwise k-means would shift their entry towards nearby colours, and the image's edge would be visible
against a page of the original colour.
"""

from typing import NamedTuple

import numpy as np

from ...run import Floats
from ..kernels.jit import kernel
from ..kernels.pixels import Bytes, Words, read_pixel, unpack_colours

_PROBE_COUNT = 2048
# (dy, dx) from a probe: adjacent pixels detect noise, and more distant ones a gradient.
_NEIGHBOUR_OFFSETS = ((0, 1), (1, 0), (-1, -1), (3, 3), (-3, 3), (3, -3), (-3, -3))
_MAX_BAND_STEP = 2  # in 8-bit levels, between adjacent bands of a gradient


class FlatAreas(NamedTuple):
    colours: Bytes  # (N, 4), by decreasing area
    fractions: Floats  # of all pixels

    def select_reserved(self, k: int) -> Bytes:
        """Return the colours that get their own entry: at most half of `k`, or their share of it by area."""
        large = np.flatnonzero(self.fractions >= min(0.02, 0.5 / k))
        # Each band of a shallow gradient is flat too, but has a band of similar colour next to it.
        distances = np.abs(self.colours[large, None].astype(int) - self.colours).max(axis=2, initial=0)
        large = large[(distances <= _MAX_BAND_STEP) @ self.fractions < 1.25 * self.fractions[large]]
        return self.colours[large[: max(k // 2, round(k * self.fractions[large].sum()))]]


def find_flat_areas(images: list[Bytes]) -> FlatAreas:
    probe_count = max(_PROBE_COUNT // len(images), 256)
    samples = np.concatenate([_probe_image(image, probe_count) for image in images])
    packed, counts = np.unique(samples, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return FlatAreas(unpack_colours(packed[order]), counts[order] / (probe_count * len(images)))


def _probe_image(image: Bytes, count: int) -> Words:
    flat_colours = np.empty(count, np.uint32)
    return flat_colours[: _collect_flat_colours(image, flat_colours)]


@kernel
def _collect_flat_colours(image: Bytes, flat_colours: Words) -> int:
    """Store the colour of each visible probe pixel that equals its neighbours, and return the count."""
    (height, width), count = image.shape[:2], 0
    for i in range(len(flat_colours)):
        y, x = int((i + 0.5) * height / len(flat_colours)), int(i * 0.618034 % 1 * width)
        flat_colours[count] = rgba = read_pixel(image[y], x)
        for dy, dx in _NEIGHBOUR_OFFSETS:
            if read_pixel(image[min(max(y + dy, 0), height - 1)], min(max(x + dx, 0), width - 1)) != rgba:
                break
        else:
            count += rgba >> 24 > 0
    return count
