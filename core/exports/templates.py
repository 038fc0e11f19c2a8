"""Rendering of this package's Jinja templates. Values are HTML-escaped unless marked `safe`."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..lessons.lesson import Lesson
from .plain_text import prevent_vector_breaks

if TYPE_CHECKING:
    from jinja2 import Environment


@cache
def _get_environment() -> Environment:
    import jinja2  # the static site fetches it only before the first download

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["prevent_vector_breaks"] = prevent_vector_breaks
    return environment


def render_template(name: str, lesson: Lesson[Any], **values: object) -> str:
    context = {"language": lesson.language, "translate": lesson.translate, "credit": lesson.credit}
    return _get_environment().get_template(name).render(values, lesson=lesson, **context)
