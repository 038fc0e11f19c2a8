"""Polynomial features. A linear boundary in x, y, x², xy, y² is a curved one in x and y."""

from collections.abc import Callable, Sequence
from itertools import combinations_with_replacement
from math import comb

import numpy as np
from numpy.typing import ArrayLike

from . import checks
from .errors import InputError
from .run import Floats

MAX_DEGREE = 4
MAX_FEATURES = 500
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
# The network's optional inputs, as functions of standardised coordinates.
NAMED_FEATURES: dict[str, Callable[[Floats, Floats], Floats]] = {
    "x": lambda x, _: x,
    "y": lambda _, y: y,
    "x²": lambda x, _: x * x,
    "y²": lambda _, y: y * y,
    "xy": lambda x, y: x * y,
    "sin 3x": lambda x, _: np.sin(3 * x),
    "sin 3y": lambda _, y: np.sin(3 * y),
}


def compute_named_features(points: ArrayLike, inputs: Sequence[str]) -> Floats:
    """Return one column for each key of `NAMED_FEATURES` in `inputs`. `points` has shape (n_samples, 2)."""
    if not inputs:
        raise InputError("fit.no_inputs", detail=f"inputs={inputs!r}")
    x, y = checks.validate_points(points, column_count=2).T
    functions = [NAMED_FEATURES[checks.validate_choice("inputs", name, NAMED_FEATURES)] for name in inputs]
    return np.transpose([function(x, y) for function in functions])


def expand(points: ArrayLike, degree: int) -> Floats:
    """Return every monomial up to `degree` (1 to 4) of `points`, in the column order of `names`.

    `points` has shape (n_samples, n_features). The constant term is omitted, because the fits add it.
    Standardise values far from 0, such as years, first: their powers are nearly collinear.
    """
    x = checks.validate_points(points)
    return np.transpose([x[:, factors].prod(axis=1) for factors in _list_monomials(x.shape[1], degree)])


def names(degree: int, columns: Sequence[str] = ("x", "y")) -> list[str]:
    """Return the names of the columns of `expand`: x, y, x², xy, y², … Longer names are joined by "·"."""
    separator = "" if all(len(name) == 1 for name in columns) else "·"
    return [
        separator.join(format_power(columns[j], factors.count(j)) for j in sorted(set(factors)))
        for factors in _list_monomials(len(columns), degree)
    ]


def format_power(name: str, exponent: int) -> str:
    return {0: "", 1: name}.get(exponent, name + str(exponent).translate(SUPERSCRIPTS))


def _list_monomials(column_count: int, degree: int) -> list[tuple[int, ...]]:
    degree = checks.validate_integer("degree", degree, 1, MAX_DEGREE)
    count = comb(column_count + degree, degree) - 1
    if degree > 1 and count > MAX_FEATURES:
        detail = f"degree={degree} on {column_count} columns"
        raise InputError("fit.too_many_features", count=count, limit=MAX_FEATURES, detail=detail)
    columns = range(column_count)
    return [p for size in range(1, degree + 1) for p in combinations_with_replacement(columns, size)]
