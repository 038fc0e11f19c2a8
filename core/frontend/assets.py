"""The files that a browser needs. Every host serves them as one flat directory, with no build step."""

from collections.abc import Mapping
from pathlib import Path

from ..board import files
from ..board.modules import trace_imports
from .contents import CARD_DIRECTORY

STATIC_DIRECTORY = Path(__file__).parent / "static"
STYLESHEETS = (
    *(path.name for path in files.STYLESHEET_PATHS),
    "page.css",
    "settings.css",
    "panel.css",
    "image.css",
    "compare.css",
    "guide.css",
    "home.css",
)


def list_assets(*directories: Path) -> dict[str, Path]:
    """Return the scripts, style sheets and icons in `directories`, by file name."""
    paths = sorted(path for directory in directories for path in directory.glob("*"))
    return {path.name: path for path in paths if path.suffix in (".js", ".css", ".svg")}


ASSETS = list_assets(files.STATIC_DIRECTORY, STATIC_DIRECTORY, STATIC_DIRECTORY.with_name("vendor"))
ASSETS |= {f"cards/{path.name}": path for path in sorted(CARD_DIRECTORY.iterdir())}


def get_module_graph(entry: str, extra_assets: Mapping[str, Path] | None = None) -> list[str]:
    """Return `entry` and every module that it imports statically, so that all can be fetched at once."""
    return trace_imports(entry, {**ASSETS, **(extra_assets or {})})
