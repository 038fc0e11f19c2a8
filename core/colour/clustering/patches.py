"""Detection of small patches of a distinct colour, such as a map marker, which least squares would drop.

A patch is far from every centre and isolated in colour space. The tails of a photo's colour distribution are
not isolated.
"""

import numpy as np

from ...run import Floats
from ..kernels.jit import inline, kernel
from .weighted_colours import WeightedColours

MIN_DISTANCE = 40.0  # from the nearest centre, in 8-bit levels
MIN_DISTANCE_RATIO = 4.5  # that distance over its root mean square
MIN_ISOLATION_RATIO = 2.0  # a patch's weight over that of its surroundings
FLAT_RADIUS = 10.0  # of a single-colour patch, in 8-bit levels
_MAX_CANDIDATES = 128


def find_patches(colours: WeightedColours, costs: Floats, error: float, sample_stride: int) -> Floats:
    """Return one point of each patch, shape (n_patches, 4), the most severe first.

    `costs` are the squared distances of `colours` from their centres, and `error` is the mean of those.
    """
    threshold = max(MIN_DISTANCE**2, MIN_DISTANCE_RATIO**2 * error)
    if costs.max() <= threshold:
        return np.empty((0, 4))
    outliers = np.flatnonzero(costs > threshold / 16)  # nothing else can be near a patch
    outliers = outliers[np.argsort(-(costs[outliers] ** 2) * colours.weights[outliers], kind="stable")]
    # The higher the error, the more an entry is worth elsewhere.
    min_weight = min(max(error / 2, 4.0, 1.0 * sample_stride), max(16.0, 5.0 * sample_stride))
    patches = np.empty((_MAX_CANDIDATES, 4))
    points, weights = colours.points[outliers], colours.weights[outliers]
    return patches[: _select_patches(points, weights, costs[outliers], threshold, min_weight, patches)]


@kernel
def _select_patches(
    points: Floats, weights: Floats, costs: Floats, threshold: float, min_weight: float, patches: Floats
) -> int:
    patch_count = tested_count = 0
    for j in range(len(points)):
        is_candidate = costs[j] > threshold and tested_count < len(patches)
        for i in range(patch_count):
            is_candidate &= _compute_squared_distance(patches, i, points, j) > costs[j] / 4
        if not is_candidate:
            continue
        tested_count += 1
        if _is_isolated(points, weights, j, costs[j] / 16, min_weight):
            for axis in range(4):
                patches[patch_count, axis] = points[j, axis]
            patch_count += 1
    return patch_count


@inline
def _is_isolated(points: Floats, weights: Floats, j: int, blur_squared: float, min_weight: float) -> bool:
    """Return whether the weight within a radius of point `j` dominates the shell out to three radii.

    Two radii are tested: that of a flat patch, and that of one blurred over a quarter of the distance to the
    nearest centre.
    """
    flat = around_flat = blurred = around_blurred = 0.0
    for i in range(len(points)):
        distance, weight = _compute_squared_distance(points, i, points, j), weights[i]
        flat += weight * (distance < FLAT_RADIUS**2)
        around_flat += weight * (distance < 9 * FLAT_RADIUS**2)
        blurred += weight * (distance < blur_squared)
        around_blurred += weight * (distance < 9 * blur_squared)
    is_flat = flat >= max(min_weight, MIN_ISOLATION_RATIO * (around_flat - flat))
    return is_flat or blurred >= max(min_weight, MIN_ISOLATION_RATIO * (around_blurred - blurred))


@inline
def _compute_squared_distance(a: Floats, i: int, b: Floats, j: int) -> float:
    total = 0.0
    for axis in range(4):
        total += (a[i, axis] - b[j, axis]) ** 2
    return total
