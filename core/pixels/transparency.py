"""The two steps of Lloyd's algorithm, constrained so that an opaque pixel never becomes translucent.

The fourth coordinate of a point is its transparency. For a photo it is 0, and these are the plain steps.
"""

import numpy as np

from .. import lloyd
from ..numerics.nearest_centre import create_matmul_search
from ..run import Floats, Ints


def create_search(points: Floats) -> lloyd.Search:
    """Return a search for each point's nearest centre, which for an opaque point must be opaque."""
    is_opaque, cost = points[:, 3] == 0, lloyd.compute_squared_distance
    if is_opaque.all() or not is_opaque.any():
        return create_matmul_search(points, cost)
    search_all = create_matmul_search(points[~is_opaque], cost)
    search_opaque = create_matmul_search(points[is_opaque], cost)

    def search_centres(centres: Floats) -> tuple[Ints, Floats]:
        labels, costs = np.empty(len(points), np.intp), np.empty(len(points))
        labels[~is_opaque], costs[~is_opaque] = search_all(centres)
        candidates = np.flatnonzero(centres[:, 3] == 0)
        nearest, costs[is_opaque] = search_opaque(centres[candidates])
        labels[is_opaque] = candidates[nearest]
        return labels, costs

    return search_centres


def compute_means(points: Floats, weights: Floats, labels: Ints, sizes: Floats) -> Floats:
    """Return each cluster's mean. A cluster with an opaque point stays opaque."""
    means = lloyd.compute_means(points, weights, labels, sizes)
    if means[:, 3].any():
        means[labels[points[:, 3] == 0], 3] = 0
    return means
