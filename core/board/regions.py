"""Decision regions of a classifier, from class scores of shape (n_rows, n_columns, n_classes) on a grid."""

import numpy as np

from ..run import Floats, Ints
from .drawing import compute_contour, create_indexed_raster, draw_region, join_polylines
from .layers import Layer, Path, Raster
from .theme import PALETTES, get_group_colour
from .view import View

SHADE_COUNT, MAX_ALPHA = 32, 80  # per class in a raster; alpha is 0–255


def draw_regions(grid: Floats, scores: Floats, labels: Ints) -> list[Layer]:
    return draw_consensus_regions(grid, [scores], labels)


def draw_regions_with_boundaries(grid: Floats, scores: Floats, labels: Ints) -> list[Layer]:
    return [*draw_regions(grid, scores, labels), Path(compute_boundaries(grid, scores), width=2)]


def draw_consensus_regions(grid: Floats, model_scores: list[Floats], labels: Ints) -> list[Layer]:
    """Return the regions where the same class has the highest score in every array of `model_scores`."""
    margins = (
        np.array([_compute_margin(scores, k) for scores in model_scores]).min(axis=0)
        for k in range(len(labels))
    )
    return [draw_region(grid, margin, label) for margin, label in zip(margins, labels, strict=True)]


def compute_boundaries(grid: Floats, scores: Floats) -> Floats:
    """Return the `xy` of the decision boundaries.

    Only the lower of two adjacent classes contributes their boundary, since overdrawing would fill in dashes.
    """
    row_count, column_count, class_count = scores.shape
    nodes = View(0, column_count - 1, 0, row_count - 1).sample_grid(column_count, row_count)
    predicted, lines = scores.argmax(axis=2), []
    for k in range(class_count - 1):
        line = compute_contour(nodes, _compute_margin(scores, k))
        # Each vertex of the line lies between two grid nodes.
        neighbours = (np.nan_to_num(f(line.round(6))).astype(int) for f in (np.floor, np.ceil))
        is_owned = np.minimum(*(predicted[node[:, 1], node[:, 0]] for node in neighbours)) >= k
        line[~(is_owned | np.roll(is_owned, 1) | np.roll(is_owned, -1))] = np.nan
        lines.append(grid[0, 0] + line * (grid[1, 1] - grid[0, 0]))
    return join_polylines(line for line in lines if len(line))


def draw_probability_raster(probabilities: Floats, labels: Ints, view: View) -> Raster:
    """Return a raster in the most probable class's colour, with opacity proportional to its margin."""
    planes = np.moveaxis(probabilities[::-1], 2, 0)
    best, second, predicted = planes[0], np.zeros(planes[0].shape), np.zeros(planes[0].shape, int)
    for k, plane in enumerate(planes[1:], 1):  # much faster than sorting along the short class axis
        predicted[plane > best] = k
        best, second = np.maximum(best, plane), np.maximum(second, np.minimum(best, plane))
    indices = predicted * SHADE_COUNT + ((best - second) * (SHADE_COUNT - 1)).round()
    # One image serves both themes, so it uses the mean of their colours.
    names = [get_group_colour(label) for label in labels]
    colours = [[list(bytes.fromhex(theme[name][1:])) for name in names] for theme in PALETTES.values()]
    opacity = np.tile(np.linspace(0, MAX_ALPHA, SHADE_COUNT), len(labels))
    palette = np.column_stack([np.repeat(np.mean(colours, axis=0), SHADE_COUNT, axis=0), opacity])
    return create_indexed_raster(indices.astype(np.uint8), palette.astype(np.uint8), view)


def _compute_margin(scores: Floats, k: int) -> Floats:
    """Return the score of class `k` minus the highest score of the other classes."""
    return scores[..., k] - np.maximum.reduce([scores[..., j] for j in range(scores.shape[2]) if j != k])
