"""Paths of the board's static files and of plotly.js, for a host to serve or an export to embed."""

import sys
from importlib.metadata import distribution
from pathlib import Path

STATIC_DIRECTORY = Path(__file__).parent / "static"
STYLESHEET_PATHS = tuple(
    STATIC_DIRECTORY / f"{name}.css" for name in ("board", "caption", "gallery", "layouts")
)  # in cascade order

if sys.platform == "emscripten":
    # The static site has no plotly package. Its worker writes this file before the first export.
    PLOTLY_PATH, PLOTLY_VERSION = Path("/tmp/plotly.min.js"), ""
else:
    _plotly = distribution("plotly")
    PLOTLY_PATH = Path(str(_plotly.locate_file("plotly/package_data/plotly.min.js")))
    PLOTLY_VERSION = _plotly.version
