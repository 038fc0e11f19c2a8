"""The home page, as `HomeView` of static/page.d.ts."""

from functools import cache
from typing import Any

from ..lessons.registry import LESSONS
from ..text import load_catalogue, translate
from . import contents


@cache
def describe_home_page(pages: tuple[str, ...], language: str) -> dict[str, Any]:
    """Describe the home page of a host that has `pages`."""
    text = load_catalogue("home", language)

    def describe_card(page: str) -> dict[str, Any]:
        return {
            "page": page,
            "badge": translate(f"app.{LESSONS[page]}", language) if page in LESSONS else text["tool"],
            "title": translate(f"{page}.title", language),
            "summary": load_catalogue(page, language).get("summary", ""),
            "images": {theme: path.name for theme, path in contents.find_card_images(page).items()},
        }

    return {
        "labels": text,
        "introduction": text["introduction" if "reduce" in pages else "introduction_lessons_only"],
        "lessons": [describe_card(page) for page in LESSONS],
        "tools": [describe_card(page) for page in contents.TOOLS if page in pages],
        "sections": [
            (translate(f"app.{section}", language), text[f"section_summary.{section}"])
            for section in dict.fromkeys(LESSONS.values())
        ],
    }
