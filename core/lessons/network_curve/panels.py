"""The network panels that apply to regression."""

from ..network.panels import COMMON_PANELS

PANELS = COMMON_PANELS
