"""The colour lesson's settings. The defaults are textbook k-means."""

from dataclasses import dataclass
from typing import Any

from ...pixels.kmeans import MAX_COLOURS
from ...pixels.spaces import SPACES
from ..settings import Choice, DiscreteSlider, Number, SettingValues, create_seed_setting


@dataclass(frozen=True)
class ColourCountSlider(DiscreteSlider):
    """A link or a notebook may also set any count between those of the slider."""

    def is_valid(self, value: Any) -> bool:
        return type(value) is int and self.values[0] <= value <= self.values[-1]


# One more colour matters most when there are few, so the slider's values are densest there.
K = ColourCountSlider("k", 8, (*range(2, 17), 20, 24, 28, 32, 40, 48, 64, 80, 96, 128, 160, 192, MAX_COLOURS))
START = Choice("start", "random", ("random", "split"))
SPACE = Choice("space", "srgb", SPACES)
DITHER = Choice("dither", "none", ("none", "floyd-steinberg", "ordered"), namespace="colour")
STRENGTH = Number(
    "strength",
    1.0,
    0.05,
    1.0,
    0.05,
    namespace="colour",
    enabled_when=lambda values: values["dither"] != "none",
)
# With this seed, the first sample starts far from convergence.
SEED = create_seed_setting(enabled_when=lambda values: values["start"] == "random", default=1)


def get_dither_options(values: SettingValues) -> dict[str, Any]:
    """Return the dithering settings as keyword arguments for the reducer."""
    return {} if values["dither"] == "none" else {"dither": values["strength"], "pattern": values["dither"]}
