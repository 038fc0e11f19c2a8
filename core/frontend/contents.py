"""The pages that the menu and the home page list in every host."""

from pathlib import Path

from ..board.theme import PALETTES
from ..lessons import registry

# The menu: each name is the page's address and its catalogue file.
SECTIONS = {"": ["home"], "classification": [], "regression": ["linear_regression"]}
for lesson, section in (registry.LESSONS | {"colour": "clustering", "reduce": "clustering"}).items():
    SECTIONS.setdefault(section, []).append(lesson)
FEATURED = ("line", "reduce")  # their cards are at the top of the home page
ALIASES = {"linear_regression": "line"}  # a lesson's second entry in the menu
CARDS = Path(__file__).parent / "cards"  # made by docs/pictures.py


def get_lesson_name(page: str) -> str:
    """Return the lesson whose board `page` shows."""
    return registry.AT_HOME if page == "home" else ALIASES.get(page, page)


PAGES = tuple(page for pages in SECTIONS.values() for page in pages)
LESSON_PAGES = tuple(page for page in PAGES if registry.knows(get_lesson_name(page)))


def find_card_images(page: str) -> dict[str, Path]:
    """Return the card's image by theme. One image may serve both themes, and a page may have none."""
    stem = ALIASES.get(page, page)
    paths = ((theme, CARDS / f"{name}.webp") for theme in PALETTES for name in (stem, f"{stem}-{theme}"))
    return {theme: path for theme, path in paths if path.exists()}
