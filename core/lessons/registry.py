"""The lesson registry. Each lesson is imported on first use, so that a page loads only its own."""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from itertools import count
from types import ModuleType
from typing import Any
from weakref import WeakValueDictionary

from ..errors import InputError
from .blocks import Panel
from .lesson import Lesson

# Each lesson's package and its section of the menu, in the order of the course.
LESSONS = {
    "line": "regression",
    "polynomial": "regression",
    "sales": "regression",
    "perceptron": "classification",
    "logistic": "classification",
    "spam": "classification",
    "network": "classification",
    "network_curve": "regression",
    "neighbours": "classification",
    "compare": "classification",
    "kmeans": "clustering",
    "colour": "clustering",
}
COUNTERPARTS = {"network": "network_curve", "network_curve": "network"}  # the same method, on other data
HOME_PAGE_LESSON = "kmeans"

# Lessons that a notebook creates around user code. Each lives as long as its board references it.
_dynamic_lessons: WeakValueDictionary[str, type[Lesson[Any]]] = WeakValueDictionary()
_dynamic_lesson_ids = count(1)


def register_lesson(lesson_class: type[Lesson[Any]]) -> str:
    """Register a dynamically created lesson, and return the unique name by which states refer to it."""
    _dynamic_lessons[name := f"{lesson_class.name} {next(_dynamic_lesson_ids)}"] = lesson_class
    return name


def is_registered(name: str) -> bool:
    return name in LESSONS or name in _dynamic_lessons


def get_lesson_class(name: str) -> type[Lesson[Any]]:
    if name in _dynamic_lessons:
        return _dynamic_lessons[name]
    if name not in LESSONS:
        raise InputError("share.unknown_lesson")
    return _import_lesson(name)


@cache
def _import_lesson(name: str) -> type[Lesson[Any]]:
    members = vars(import_module(f".{name}.lesson", __package__)).values()
    return next(member for member in members if isinstance(member, type) and vars(member).get("name") == name)


def get_panels(name: str) -> Mapping[str, Panel]:
    """Return the lesson's panels by id. The catalogue key `panel.<id>` is each one's title."""
    return getattr(_import_panels(name), "PANELS", {})


def get_primary_panel(name: str) -> Panel | None:
    """Return the lesson's panel that is always shown, after its primary settings."""
    return getattr(_import_panels(name), "PRIMARY_PANEL", None)


def _import_panels(name: str) -> ModuleType | None:
    module = f".{name}.panels"
    has_panels = name not in _dynamic_lessons and find_spec(module, __package__)
    return import_module(module, __package__) if has_panels else None
