"""The colour spaces of core/pixels/spaces.py, as SIMD kernels on tables of points."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...pixels.spaces import BLACK, GREY, LMS_BIAS, LMS_TO_OPPONENT, MAX_TRANSPARENCY, RGB_TO_LMS, SPACES
from ...run import Floats
from .jit import inline, kernel, subroutine
from .simd import LANES, broadcast, load, maximum, sqrt, store, where_less

SRGB, OKLAB, XYB = range(3)  # indices into SPACES, which kernels take in place of names
BLOCK_SIZE = 64  # points are searched in blocks of this many
Table = NDArray[np.float32]  # a row for each coordinate and a column for each point, padded to full blocks

# The SIMD vectors have no power function but `sqrt`, so polynomials are fitted to two powers.
_GRID = np.linspace(0, 1, 50)
_POWER_0_8_FIT = np.polyfit(0.3 + 0.7 * _GRID, (0.3 + 0.7 * _GRID) ** 0.8, 6).astype(np.float32)
_CUBE_ROOT_FIT = np.polyfit(0.05 + 0.95 * _GRID, (0.05 + 0.95 * _GRID) ** (1 / 3), 4).astype(np.float32)


def to_table(colours: NDArray[Any], space: str) -> Table:
    """Return RGBA `colours` (N, 4), from 0 to 255, as a table of points in `space`.

    The table is padded with the last point, by at least one block.
    """
    table = np.empty((4, (len(colours) // BLOCK_SIZE + 2) * BLOCK_SIZE), np.float32)
    _fill_table(np.ascontiguousarray(colours, np.float32), table, SPACES.index(space))
    return table


def to_points(colours: NDArray[Any], space: str) -> Floats:
    """Return RGBA `colours` (N, 4) as points (N, 4) in `space`."""
    return np.ascontiguousarray(to_table(colours, space)[:, : len(colours)].T, float)


@kernel
def _fill_table(colours: NDArray[np.float32], table: Table, space: int) -> None:
    for column in range(table.shape[1]):
        row = np.uintp(min(column, len(colours) - 1))
        for axis in range(4):
            table[axis, column] = colours[row, axis] if len(colours) else 0
    for column in range(0, table.shape[1], LANES):
        transform_columns(table, column, space)


@subroutine
def transform_columns(table: Table, column: int, space: int) -> None:
    """Convert LANES columns of `table`, from `column` on, from RGBA colours to points in place."""
    x, y, z = load(table, 0, column), load(table, 1, column), load(table, 2, column)
    if space != SRGB:
        bias, black = LMS_BIAS[space], BLACK[space]
        x, y, z = _multiply_matrix(RGB_TO_LMS[space], _to_linear(x), _to_linear(y), _to_linear(z))
        x, y, z = _compute_cube_root(x + bias), _compute_cube_root(y + bias), _compute_cube_root(z + bias)
        x, y, z = _multiply_matrix(LMS_TO_OPPONENT[space], x - black, y - black, z - black)
    grey = GREY[space]
    transparency = (255.0 - load(table, 3, column)) / 255.0
    store(table, 0, column, x + (grey[0] - x) * transparency)
    store(table, 1, column, y + (grey[1] - y) * transparency)
    store(table, 2, column, z + (grey[2] - z) * transparency)
    store(table, 3, column, transparency * MAX_TRANSPARENCY)


@inline
def _multiply_matrix(m: Floats, x: Any, y: Any, z: Any) -> tuple[Any, Any, Any]:
    return (
        x * m[0, 0] + y * m[0, 1] + z * m[0, 2],
        x * m[1, 0] + y * m[1, 1] + z * m[1, 2],
        x * m[2, 0] + y * m[2, 1] + z * m[2, 2],
    )


@inline
def _to_linear(level: Any) -> Any:
    """Invert the sRGB transfer function. The power 2.4 is computed as base² · (√base)^0.8."""
    base = level * (1 / 255 / 1.055) + 0.055 / 1.055
    curve = base * base * _evaluate_polynomial(_POWER_0_8_FIT, sqrt(base))
    return where_less(level, 0.04045 * 255, level * (1 / 255 / 12.92), curve)


@inline
def _compute_cube_root(x: Any) -> Any:
    """Estimate the cube root from the fourth root, and refine it by one step of Halley's method."""
    fourth_root = sqrt(sqrt(maximum(x, 1e-24)))
    estimate = fourth_root * _evaluate_polynomial(_CUBE_ROOT_FIT, fourth_root)
    cube = estimate * estimate * estimate
    return estimate * (cube + x + x) / (cube + cube + x)


@inline
def _evaluate_polynomial(coefficients: Floats, x: Any) -> Any:
    total = broadcast(coefficients[0])
    for i in range(1, len(coefficients)):
        total = total * x + coefficients[i]
    return total
