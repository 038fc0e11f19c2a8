"""The distinct colours of pixels. A colour is handled as one 32-bit code, which sorts far faster."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..run import Floats
from .spaces import Bytes

SAMPLE_SIZE = 10_000  # pixels
MAX_GRAPHIC_COLOURS = 256  # a sample with no more may have missed a colour that the palette has room for
STRIP_PIXELS = 1 << 20


def pack_colours(pixels: Bytes) -> NDArray[np.uint32]:
    """Return the code of each RGB or RGBA pixel, flattened. Every fully transparent pixel has the code 0."""
    rgba = np.full((*pixels.shape[:-1], 4), 255, np.uint8)
    rgba[..., : pixels.shape[-1]] = pixels
    codes = rgba.view("<u4").ravel()
    return codes * (codes >= 1 << 24)


def unpack_colours(codes: NDArray[np.uint32]) -> Bytes:
    return codes.astype("<u4").view(np.uint8).reshape(-1, 4)


def sample_colours(frames: Sequence[Bytes]) -> tuple[Bytes, Floats]:
    """Return the distinct RGBA colours of SAMPLE_SIZE random pixels of `frames`, and their pixel counts.

    A small image, or one of few colours, is counted in full instead.
    """
    rng, flattened = np.random.default_rng(0), [frame.reshape(-1, frame.shape[2]) for frame in frames]
    draw_count = -(-SAMPLE_SIZE // len(frames))
    drawn = np.concatenate([pixels[rng.integers(len(pixels), size=draw_count)] for pixels in flattened])
    codes, counts = np.unique(pack_colours(drawn), return_counts=True)
    if len(codes) <= MAX_GRAPHIC_COLOURS or sum(map(len, flattened)) <= SAMPLE_SIZE:
        codes, counts = _count_common_colours(flattened)
    if drawn.shape[1] == 4:  # the palette needs an entry for even one opaque or one transparent pixel
        extremes = np.concatenate([_find_alpha_extremes(pixels) for pixels in flattened])
        missing = np.setdiff1d(pack_colours(_find_alpha_extremes(extremes)), codes)
        codes, counts = np.append(codes, missing), np.append(counts, np.ones(len(missing)))
    return unpack_colours(codes), counts.astype(float)


def _find_alpha_extremes(pixels: Bytes) -> Bytes:
    return pixels[[pixels[:, 3].argmin(), pixels[:, 3].argmax()]]


def _count_common_colours(flattened: Sequence[Bytes]) -> tuple[NDArray[np.uint32], np.ndarray]:
    """Return the codes and the pixel counts of the SAMPLE_SIZE most common colours."""
    histograms = [
        np.unique(pack_colours(pixels[offset : offset + STRIP_PIXELS]), return_counts=True)
        for pixels in flattened
        for offset in range(0, len(pixels), STRIP_PIXELS)
    ]
    strip_codes, strip_counts = map(np.concatenate, zip(*histograms, strict=True))
    codes, rows = np.unique(strip_codes, return_inverse=True)
    counts = np.bincount(rows, strip_counts)
    common = np.argsort(-counts, kind="stable")[:SAMPLE_SIZE]
    return codes[common], counts[common]
