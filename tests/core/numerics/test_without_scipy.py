"""The pure-NumPy replacements that Pyodide uses, tested against SciPy and Pillow."""

import base64
import io
import sys

import numpy as np
import pytest
from PIL import Image
from scipy.optimize import linprog, nnls
from scipy.special import stdtrit

from core import margins, neighbours
from core.board.drawing import create_indexed_raster
from core.board.view import View
from core.numerics import separability, student_t
from core.numerics.min_norm import MinNormSolver
from core.numerics.neighbour_index import NeighbourIndex


@pytest.mark.parametrize("level", [0.5, 0.8, 0.95])
@pytest.mark.parametrize("degrees_of_freedom", [1, 2, 3, 10, 400, 100_000])
def test_critical_value_matches_scipy(level, degrees_of_freedom):
    assert student_t.compute_critical_value(level, degrees_of_freedom) == pytest.approx(
        stdtrit(degrees_of_freedom, (1 + level) / 2), rel=1e-8
    )


def test_min_norm_solver_matches_least_distance_programming(fuzz_seed):
    rng, outcomes = np.random.default_rng(fuzz_seed), set()
    for _ in range(200):
        dimension = rng.integers(1, 8)
        rows = rng.normal(size=(rng.integers(1, 4 * dimension), dimension))
        lower_bounds = rng.normal(size=len(rows))
        # Lawson and Hanson: w comes from the residual of one non-negative least squares.
        stacked, target = np.vstack([rows.T, lower_bounds]), np.eye(dimension + 1)[-1]
        multipliers, distance = nnls(stacked, target)
        if 1e-10 < distance < 1e-4:  # borderline feasibility
            continue
        solver, residual = MinNormSolver(dimension, 1e-12, max_norm=1e6), stacked @ multipliers - target
        outcomes.add(is_feasible := solver.solve_constraints(rows, lower_bounds))
        assert is_feasible == (distance > 1e-10)
        if is_feasible:
            np.testing.assert_allclose(solver.w, -residual[:-1] / residual[-1], rtol=1e-5, atol=1e-8)
    assert outcomes == {True, False}


def test_separability_with_ties_matches_linear_programming(fuzz_seed):
    rng, outcomes = np.random.default_rng(fuzz_seed), set()
    for _ in range(200):
        x = rng.integers(-2, 3, (rng.integers(3, 14), rng.integers(1, 4))).astype(float)
        t = np.append([-1, 1], np.where(x[2:, 0] + rng.normal(0, 0.5, len(x) - 2) > 0, 1, -1))
        signed = np.column_stack([np.ones(len(x)), x]) * t[:, None]
        strictly = linprog(np.zeros(signed.shape[1]), -signed, -np.ones(len(x)), bounds=(None, None)).success
        with_ties = -linprog(-signed.sum(axis=0), -signed, np.zeros(len(x)), bounds=(-1, 1)).fun > 1e-7
        assert (separability.is_separable(x, t), separability.is_weakly_separable(x, t)) == (
            strictly,
            with_ties,
        )
        assert (margins.bound(x, t) is not None) == strictly
        outcomes.add((strictly, with_ties))
    assert len(outcomes) == 3


@pytest.mark.parametrize("grid", [False, True])
@pytest.mark.parametrize("columns", [1, 2, 5])
def test_neighbour_index_is_identical_without_scipy(monkeypatch, columns, grid):
    points, queries = np.random.default_rng(0).normal(0, 3, (2, 900, columns)).round(0 if grid else 9)
    with_scipy = NeighbourIndex(points, 9).find_nearest(queries, 9)
    monkeypatch.setitem(sys.modules, "scipy.spatial", None)
    np.testing.assert_array_equal(NeighbourIndex(points, 9).find_nearest(queries, 9), with_scipy)
    np.testing.assert_array_equal(with_scipy, neighbours.find_nearest(queries, points, 9))


@pytest.mark.parametrize("mode", ["RGB", "RGBA"])
def test_indexed_field_encodes_valid_png(mode):
    rng = np.random.default_rng(0)
    indices, palette = (
        rng.integers(0, 200, (7, 11), np.uint8),
        rng.integers(0, 256, (200, len(mode)), np.uint8),
    )
    png = base64.b64decode(create_indexed_raster(indices, palette, View(0, 1, 0, 1)).source.partition(",")[2])
    Image.open(io.BytesIO(png)).verify()
    np.testing.assert_array_equal(Image.open(io.BytesIO(png)).convert(mode), palette[indices])
