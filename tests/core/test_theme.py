"""The pinned run's colour can be told from every other, also with a colour vision deficiency."""

import numpy as np
import pytest
from skimage.color import deltaE_ciede2000, rgb2lab

from core.board.theme import PALETTES, SYMBOLS, get_group_colour

# Approximate dichromatic vision, as matrices on linear RGB.
VISION_MATRICES = {
    "normal": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
MIN_COLOUR_DIFFERENCE = 10  # CIEDE2000
MIN_CONTRAST = 3  # WCAG's ratio for graphics


def to_linear_rgb(colour):
    srgb = np.array(list(bytes.fromhex(colour[1:]))) / 255
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def simulate_lab(colour, vision):
    linear = (VISION_MATRICES[vision] @ to_linear_rgb(colour)).clip(0, 1)
    return rgb2lab(np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055))


@pytest.mark.parametrize("vision", VISION_MATRICES)
@pytest.mark.parametrize("theme", PALETTES)
def test_pinned_colour_differs_from_groups_and_curves(theme, vision):
    palette = PALETTES[theme]
    pinned = simulate_lab(palette["pinned"], vision)
    for name in ("ink", "accent", *map(get_group_colour, range(len(SYMBOLS)))):
        assert deltaE_ciede2000(pinned, simulate_lab(palette[name], vision)) > MIN_COLOUR_DIFFERENCE, name


@pytest.mark.parametrize("theme", PALETTES)
def test_pinned_colour_contrasts_with_background(theme):
    darker, lighter = sorted(
        to_linear_rgb(PALETTES[theme][name]) @ (0.2126, 0.7152, 0.0722) + 0.05 for name in ("pinned", "paper")
    )
    assert lighter / darker >= MIN_CONTRAST
