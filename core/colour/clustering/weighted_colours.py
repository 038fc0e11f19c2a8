"""A survey's colours as weighted points, with the assignment and update steps of Lloyd's algorithm."""

from dataclasses import dataclass

import numpy as np

from ...run import Floats, Ints
from ..kernels.jit import inline, kernel
from ..kernels.nearest_centre import find_nearest_centres
from ..kernels.pixels import Words, pack_colours
from ..kernels.spaces import Table, to_table
from .colour_survey import Survey


@dataclass(frozen=True)
class WeightedColours:
    points: Floats  # (N, 4), the opaque ones first
    weights: Floats
    opaque_count: int
    scatter: float  # the squared error within the bins, which no palette can remove
    table: Table  # `points` in the layout of the search kernel

    def find_nearest(self, centres: Floats) -> tuple[Ints, Floats]:
        """Return each point's nearest centre (N,) among `centres` (k, 4), and the squared distance (N,)."""
        return find_nearest_centres(self.table, len(self.points), self.opaque_count, centres)

    def compute_means(self, points: Floats, weights: Floats, labels: Ints, sizes: Floats) -> Floats:
        """Return the clusters' weighted means (k, 4). A cluster with an opaque point stays opaque."""
        centres = np.zeros((len(sizes), 4))
        _accumulate_means(points, weights, labels, sizes, self.opaque_count, centres)
        return centres


def build_weighted_colours(survey: Survey, space: str, target_count: int) -> WeightedColours:
    """Return the bins of `survey` as points in `space`.

    If there are more than `target_count`, adjacent bins are merged, down to no fewer than half of that.
    """
    colours, weights, added_error = survey.colours, survey.weights, 0.0
    count = len(weights)
    if count > target_count:
        max_cost = float(weights.sum()) / target_count
        colours, weights, count = np.zeros(colours.shape), np.zeros(count), 0
        while count < target_count / 2:
            count, added_error = _merge_adjacent_bins(
                survey.colours, survey.weights, pack_colours(survey.examples), max_cost, colours, weights
            )
            max_cost /= 8
    table = to_table(colours[:count], space)
    opaque_count = count - int(np.count_nonzero(table[3, :count]))
    points = np.ascontiguousarray(table[:, :count].T, float)
    return WeightedColours(points, weights[:count], opaque_count, survey.scatter + added_error, table)


@kernel
def _merge_adjacent_bins(
    colours: Floats, weights: Floats, examples: Words, max_cost: float, means: Floats, merged_weights: Floats
) -> tuple[int, float]:
    """Merge adjacent bins that cost less than `max_cost`. Return the count and the added error."""
    count, added_error = 0, 0.0
    for i in range(len(weights)):
        last = np.uintp(max(count - 1, 0))
        distance = 0.0
        for c in range(4):
            distance += (colours[i, c] - means[last, c]) ** 2
        fraction = weights[i] / (weights[i] + merged_weights[last])
        cost = distance * fraction * merged_weights[last]
        if count and cost < max_cost and _are_mergeable(examples[i - 1], examples[i]):
            for c in range(4):
                means[last, c] += fraction * (colours[i, c] - means[last, c])
            merged_weights[last] += weights[i]
            added_error += cost
        else:
            for c in range(4):
                means[count, c] = colours[i, c]
            merged_weights[count] = weights[i]
            count += 1
    return count, added_error


@inline
def _are_mergeable(a: int, b: int) -> bool:
    """Return whether two packed colours share a 16-level cube, and are both opaque or both not."""
    return (a ^ b) & 0xF0F0F0F0 == 0 and (a >> 24 == 255) == (b >> 24 == 255)


@kernel
def _accumulate_means(
    points: Floats, weights: Floats, labels: Ints, sizes: Floats, opaque_count: int, centres: Floats
) -> None:
    for i in range(len(labels)):
        for axis in range(4):
            centres[np.uintp(labels[i]), axis] += weights[i] * points[i, axis]
    if opaque_count < len(labels):
        for i in range(opaque_count):
            centres[np.uintp(labels[i]), 3] = 0
    for j in range(len(sizes)):
        for axis in range(4):
            centres[j, axis] /= sizes[j] if sizes[j] else 1
