"""Compilation of all kernels before their first use."""

import numpy as np

from .clustering.colour_survey import survey
from .convert import convert
from .mapping.remap import PATTERNS, mean_squared_error
from .mapping.small_palette import SMALL_PALETTE_SIZE
from .options import Options
from .picture import Picture
from .reduce import reduce_colours


def warm_up() -> None:
    """Compile every kernel, or load it from the disk cache, so that the first real image is not delayed."""
    pixels = np.indices((16, 16, 16), np.uint8).reshape(3, 64, 64).T
    pixels[0, 0] = 100  # an outlier, so that patch detection runs
    reduce_colours(pixels, SMALL_PALETTE_SIZE + 1)
    for dither, pattern in ((0, PATTERNS[0]), *((1, name) for name in PATTERNS)):
        result = reduce_colours(pixels, 2, dither, pattern=pattern)
    mean_squared_error(pixels, result.palette, result.indices)
    survey([np.zeros((1000, 1000, 4), np.uint8)])  # large enough to be counted in parallel
    for format in ("png", "gif"):
        convert([Picture((pixels,))], Options(SMALL_PALETTE_SIZE + 1, format=format, looks=0))
