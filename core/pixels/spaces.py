"""Colour spaces: colours as points whose squared Euclidean distance is the error to minimise.

A point has three coordinates for the colour composited over mid-grey, and one for transparency. In sRGB the
squared distance is then exactly the mean of the squared errors over black and over white. An opaque colour is
(r, g, b, 0). The perceptual spaces, Oklab and JPEG XL's XYB, are scaled so that the distance from black to
white is the same as in sRGB.
"""

import math

import numpy as np
from numpy.typing import NDArray

from ..run import Floats

Bytes = NDArray[np.uint8]

SPACES = ("srgb", "oklab", "xyb")  # the arrays below have one entry for each
_DIAGONAL = 255 * math.sqrt(3)
MAX_TRANSPARENCY = _DIAGONAL / 2  # the fourth coordinate of a fully transparent pixel
GREY = np.array([[127.5, 127.5, 127.5], [_DIAGONAL / 2, 0, 0], [0, _DIAGONAL / 2, 0]])

# A perceptual space maps linear sRGB to LMS cone responses, adds a small bias, takes cube roots, and mixes
# those into lightness and two opponent axes.
RGB_TO_LMS = np.array(
    [
        np.eye(3),
        [
            [0.4122214708, 0.5363325363, 0.0514459929],
            [0.2119034982, 0.6806995451, 0.1073969566],
            [0.0883024619, 0.2817188376, 0.6299787005],
        ],
        [[0.30, 0.622, 0.078], [0.23, 0.692, 0.078], [0.2434226892, 0.2047674442, 0.5518098666]],
    ]
)
LMS_BIAS = np.array([0, 0, 0.0037930733])
BLACK = np.cbrt(LMS_BIAS)
LMS_TO_OPPONENT = (_DIAGONAL / (np.cbrt(1 + LMS_BIAS) - BLACK))[:, None, None] * np.array(
    [
        np.eye(3),
        [
            [0.2104542553, 0.7936177850, -0.0040720468],
            [1.9779984951, -2.4285922050, 0.4505937099],
            [0.0259040371, 0.7827717662, -0.8086757660],
        ],
        [[3.5, -3.5, 0], [0.5, 0.5, 0], [-0.5, -0.5, 1]],  # 7 X, Y, and B − Y
    ]
)
_LEVELS = np.arange(256) / 255
_LINEAR_LEVELS = np.where(_LEVELS < 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4)


def to_points(colours: Bytes, space: str) -> Floats:
    """Return RGBA `colours` (N, 4) as points (N, 4) in `space`."""
    i, points = SPACES.index(space), colours.astype(float, order="F")
    if space != "srgb":
        lms = _LINEAR_LEVELS[colours[:, :3]] @ RGB_TO_LMS[i].T + LMS_BIAS[i]
        points[:, :3] = (np.cbrt(lms) - BLACK[i]) @ LMS_TO_OPPONENT[i].T
    transparency = 1 - points[:, 3:] / 255
    if transparency.any():
        points[:, :3] += (GREY[i] - points[:, :3]) * transparency
    points[:, 3:] = transparency * MAX_TRANSPARENCY
    return points


def to_colours(points: Floats, space: str) -> Bytes:
    """Return `points` (..., 4) in `space` as the nearest 8-bit RGBA colours (..., 4)."""
    i = SPACES.index(space)
    alpha = np.minimum(255 - points[..., 3:] * (255 / MAX_TRANSPARENCY), 255)
    levels = GREY[i] + (points[..., :3] - GREY[i]) * 255 / np.maximum(alpha, 0.5)
    if space != "srgb":
        lms = (levels @ np.linalg.inv(LMS_TO_OPPONENT[i]).T + BLACK[i]) ** 3 - LMS_BIAS[i]
        linear = (lms @ np.linalg.inv(RGB_TO_LMS[i]).T).clip(0, 1)
        levels = 255 * np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    colours = np.concatenate([levels, alpha], axis=-1) * (alpha > 0.5)
    return np.rint(colours.clip(0, 255)).astype(np.uint8)
