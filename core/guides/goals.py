"""A task's goal: conditions such as `mistakes == 0`, and the values of a fit that they can name."""

import operator
import re
import tomllib
from collections.abc import Callable
from functools import lru_cache
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from ..lessons.lesson import Lesson

OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}
CONDITION = re.compile(rf"([a-z][a-z0-9_]*) *({'|'.join(OPERATORS)}) *(.+)")


class Condition(NamedTuple):
    name: str
    operator: str
    expected: object

    def is_satisfied_by(self, value: object) -> bool:
        """Return False if `value` is None, or cannot be ordered against `expected`."""
        is_ordered = isinstance(value, Real) and isinstance(self.expected, Real)
        is_comparable = is_ordered or (value is not None and self.operator in ("==", "!="))
        return is_comparable and bool(OPERATORS[self.operator](value, self.expected))


@lru_cache(maxsize=256)  # a goal is read several times for each click
def parse_condition(text: str) -> Condition:
    """Parse a name, an operator and a TOML value. Raise ValueError if `text` has another form."""
    if not (match := CONDITION.fullmatch(text.strip())):
        raise ValueError(f"condition {text!r} is not of the form `name >= value`")
    return Condition(match[1], match[2], tomllib.loads(f"value = {match[3]}")["value"])


def measure_fit(lesson: Lesson[Any], step: Any, name: str) -> object:
    """Return the number or string `name` of `lesson` at `step`, or None if there is none.

    It is a metric, the result of `lesson.compute_<name>(step)`, or an attribute of the step or the lesson.
    """
    if compute := lesson.get_metrics().get(name) or getattr(lesson, f"compute_{name}", None):
        try:
            value = compute(step)
        except ZeroDivisionError:  # the accuracy on an empty test set
            return None
    else:
        value = getattr(step, name, getattr(lesson, name, None))
    value = value.item() if isinstance(value, np.generic) else value
    return value if isinstance(value, Real | str) else None
