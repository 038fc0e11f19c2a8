"""The colours and symbols of every chart. A layer names a colour, and the page's theme resolves it.

The first of c0, c1, … are Okabe and Ito's colour-blind-safe set, darkened in the light theme to keep their
contrast. Each has its own symbol, so colour is never the only difference. A pinned run is magenta, which
stays apart from all of them under simulated protanopia, deuteranopia and tritanopia.
"""

from .layers import Symbol

SYMBOLS = (
    *("circle", "triangle-up", "square", "diamond", "cross", "x"),
    *("triangle-down", "star", "pentagon", "hourglass", "bowtie", "hexagram"),
)
MARKER_SYMBOLS: tuple[Symbol, ...] = ("circle", "triangle", "square", "diamond", "cross", "x")

_LIGHT_GROUP_COLOURS = (
    "#0072b2 #cc5500 #008a64 #b8548d #9a7b00 #2f8fbf #5a5a66 #882255 #667a1e #332288 #8c510a #00767a"
)
_DARK_GROUP_COLOURS = (
    "#56b4e9 #f59a42 #2cc79b #e58fc0 #e8d94a #a5d8f5 #b8b8c4 #f2707f #a9c34d #8f9bff #d2a56b #4fd1d6"
)


def _create_palette(group_colours: str, **named_colours: str) -> dict[str, str]:
    return named_colours | {f"c{i}": colour for i, colour in enumerate(group_colours.split())}


PALETTES = {
    "light": _create_palette(
        _LIGHT_GROUP_COLOURS,
        paper="#ffffff",
        panel="#f3f3f8",
        grid="#e9e9f0",
        rule="#c4c5d2",
        muted="#5c5f72",
        point="#4a4d60",
        ink="#1d1f2b",
        accent="#5b45c9",
        pinned="#f03cff",
    ),
    "dark": _create_palette(
        _DARK_GROUP_COLOURS,
        paper="#12131a",
        panel="#20222e",
        grid="#292b39",
        rule="#4b4e63",
        muted="#a6a9bd",
        point="#c3c6d8",
        ink="#eceef5",
        accent="#b3a5ff",
        pinned="#c326bc",
    ),
}


def get_group_colour(group: int) -> str:
    """Return the palette key of the class or cluster with index `group`."""
    return f"c{group % len(SYMBOLS)}"
