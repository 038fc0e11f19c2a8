"""Selection of a polynomial's degree and ridge penalty, by its error on held-out points."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from . import checks, polynomial
from .errors import InputError
from .run import Floats, Ints

DEFAULT_RIDGES = tuple(10.0**power for power in np.arange(-8, 4.5, 0.5))


@dataclass(frozen=True)
class ValidationErrors:
    """Root-mean-square errors, indexed by degree. Each ends at the highest determined degree."""

    training: Floats  # fitted to all the points, and evaluated on them
    held_out: Floats  # fitted without `test_rows`, and evaluated on them
    cross_validated: Floats  # each point evaluated by the fit that held out its fold
    test_rows: Ints
    best: int  # the lowest degree with the minimum cross-validated error


@dataclass(frozen=True)
class BiasVariance:
    """Fits of one degree to independent samples. Their mean squared error is bias² + variance."""

    curves: Floats  # (samples, len(grid))
    bias_squared: float  # the mean squared distance of their mean from the true curve
    variance: float  # their mean squared distance from their mean


def errors_by_degree(
    x: ArrayLike, t: ArrayLike, degree: int, *, ridge: float = 0.0, folds: int = 5, seed: int = 0
) -> ValidationErrors:
    """Return the training, held-out and cross-validated errors of each degree up to `degree`.

    `x` and `t` have shape (n_samples,). The first fold is also the held-out set. If `folds` exceeds
    n_samples, each point is a fold.
    """
    x, t = checks.validate_xy(x, t)
    if len(x) < 2:
        raise InputError("fit.too_few_to_validate", detail=f"x has shape {x.shape}")
    order = checks.create_rng(seed).permutation(len(x))
    fold_rows = np.array_split(order, min(checks.validate_integer("folds", folds, 2), len(x)))

    def sum_squared_errors(test_rows: Ints) -> list[float]:
        run = polynomial.fit(np.delete(x, test_rows), np.delete(t, test_rows), degree, ridge=ridge)
        return [np.sum((step.predict(x[test_rows]) - t[test_rows]) ** 2) for step in run.steps]

    sums = [sum_squared_errors(test_rows) for test_rows in fold_rows]
    cross_validated = np.sqrt([sum(degree_sums) / len(x) for degree_sums in zip(*sums, strict=False)])
    training = np.array([step.rms for step in polynomial.fit(x, t, degree, ridge=ridge).steps])
    held_out = np.sqrt(np.array(sums[0]) / len(fold_rows[0]))
    tolerance = 1e-9 * cross_validated[0]  # so that rounding cannot favour a higher degree
    best = int(np.argmax(cross_validated <= cross_validated.min() + tolerance))
    return ValidationErrors(training, held_out, cross_validated, np.sort(fold_rows[0]), best)


def ridge_path(
    x: ArrayLike, t: ArrayLike, degree: int, ridges: ArrayLike = DEFAULT_RIDGES
) -> list[polynomial.Step]:
    """Return the fit of `degree` for each λ in `ridges`. The penalty shrinks its `working` weights."""
    penalties = checks.validate_numbers(ridges, "ridges").ravel()
    return [polynomial.fit(x, t, degree, ridge=ridge).last for ridge in penalties]


def refits(
    sample: Callable[[int], Floats],
    curve: Callable[[Floats], Floats],
    grid: ArrayLike,
    degree: int,
    *,
    ridge: float = 0.0,
    samples: int = 30,
) -> list[BiasVariance]:
    """Return the bias² and variance on `grid` of each degree up to `degree`, over `samples` refits.

    `sample(i)` returns the i-th independent sample of the true `curve`, as rows (x, t).
    """
    x = checks.validate_points(grid, 1, "grid")[:, 0]
    samples = checks.validate_integer("samples", samples, 2)
    tables = (checks.validate_points(sample(i), 2, f"sample({i})") for i in range(samples))
    runs = [polynomial.fit(table[:, 0], table[:, 1], degree, ridge=ridge).steps for table in tables]
    by_degree = (np.array([step.predict(x) for step in steps]) for steps in zip(*runs, strict=False))
    return [
        BiasVariance(
            curves, float(np.mean((curves.mean(axis=0) - curve(x)) ** 2)), float(curves.var(axis=0).mean())
        )
        for curves in by_degree
    ]
