"""The built-in guides, which are `<language>/<lesson>.md`, and their order."""

from functools import cache
from pathlib import Path

from ..lessons import registry
from .format import Guide, parse_guide

COURSE = tuple(registry.LESSONS)


@cache
def load_guide(lesson: str, language: str = "en") -> Guide | None:
    """Return the guide of `lesson`, if it has one. Only its text depends on `language`."""
    path = Path(__file__).parent / language / f"{lesson}.md"
    return parse_guide(path.read_text(encoding="utf-8")) if lesson in COURSE and path.exists() else None


def get_next_lesson(lesson: str) -> str | None:
    return next(iter(COURSE[COURSE.index(lesson) + 1 :]), None)


@cache
def collect_terms(language: str) -> dict[str, str]:
    """Return the terms that the guides define, in the order of the course."""
    guides = filter(None, (load_guide(lesson, language) for lesson in COURSE))
    return {term: definition for guide in guides for term, definition in guide.header.data.terms.items()}
