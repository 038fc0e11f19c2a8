"""Decision regions and boundaries of any model that assigns points to groups."""

from collections.abc import Callable

import numpy as np

from ..board import drawing
from ..board.layers import Layer, Path
from ..board.view import View
from ..run import Floats, Ints

GRID_COLUMNS, GRID_ROWS = 120, 64
REFINEMENT = 4  # the factor on the grid's resolution near a boundary


def draw_regions(predict: Callable[[Floats], Ints], view: View) -> list[Layer]:
    """Return a filled region for each group except −1, followed by one layer with the boundaries."""
    grid, groups = _predict_grid(predict, view)
    level_sets = {int(group): _smooth_mask(groups == group) - 0.5 for group in np.unique(groups)}
    boundaries = [drawing.compute_contour(grid, values) for values in list(level_sets.values())[1:]]
    regions = [drawing.draw_region(grid, values, group) for group, values in level_sets.items() if group >= 0]
    return [*regions, Path(drawing.join_polylines(boundaries), width=2)]


def _predict_grid(predict: Callable[[Floats], Ints], view: View) -> tuple[Floats, Ints]:
    grid = view.sample_grid(GRID_COLUMNS * REFINEMENT + 1, GRID_ROWS * REFINEMENT + 1)
    coarse = predict(grid[::REFINEMENT, ::REFINEMENT].reshape(-1, 2)).reshape(GRID_ROWS + 1, GRID_COLUMNS + 1)
    padded = np.pad(coarse, (0, 1), mode="edge")
    is_boundary = (coarse != padded[1:, :-1]) | (coarse != padded[:-1, 1:]) | (coarse != padded[1:, 1:])
    cell = np.ix_(np.arange(grid.shape[0]) // REFINEMENT, np.arange(grid.shape[1]) // REFINEMENT)
    groups, needs_refinement = coarse[cell], is_boundary[cell]
    if needs_refinement.any():
        groups[needs_refinement] = predict(grid[needs_refinement])
    return grid, groups


def _smooth_mask(mask: np.ndarray) -> Floats:
    """Return the 3 × 3 box filter of `mask`, which anti-aliases diagonal boundaries."""
    padded = np.pad(mask, 1, mode="edge").astype(float)
    rows = padded[:-2] + padded[1:-1] + padded[2:]
    return (rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:]) / 9
