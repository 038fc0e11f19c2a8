"""Similarity measures for k-means. Each cost is paired with the centre that minimises it over a cluster.

euclidean   Σ (x − m)²      the mean
manhattan   Σ |x − m|       the median of each coordinate
cosine      1 − cos(x, m)   the normalised mean of the unit vectors
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .. import lloyd
from ..numerics.nearest_centre import assign_in_blocks, create_matmul_search
from ..run import Floats, Ints


@dataclass(frozen=True)
class Similarity:
    cost: lloyd.Cost
    update: lloyd.Update
    is_squared_distance: bool  # whether the cost is a multiple of the squared Euclidean distance
    preprocess: Callable[[Floats], Floats] = np.asarray  # applied to the points and to initial centres

    def compute_cost_matrix(self, points: Floats, centres: Floats) -> Floats:
        """Return the cost of every point at every centre, with shape (k, n_samples)."""
        columns = np.asfortranarray(points)  # in row-major order, a sum over short rows is slow
        return np.array([self.cost(columns, m) for m in centres])

    def create_search(self, points: Floats) -> lloyd.Search:
        """Return an equivalent of `lloyd.assign_clusters` that is optimised for repeated use on `points`."""
        if points.size < 1000:
            return lambda centres: lloyd.assign_clusters(points, centres, self.cost)
        if self.is_squared_distance:
            return create_matmul_search(points, self.cost)
        return lambda centres: assign_in_blocks(points, centres, self.cost)


def compute_manhattan_distance(x: Floats, m: Floats) -> Floats:
    return np.abs(x - m).sum(axis=1)


def compute_cosine_distance(x: Floats, m: Floats) -> Floats:
    """Return 1 − cos(x, m), which for unit vectors is half the squared distance."""
    return lloyd.compute_squared_distance(x, m) / 2


def compute_medians(points: Floats, weights: Floats, labels: Ints, sizes: Floats) -> Floats:
    """Return each cluster's weighted median, coordinate by coordinate."""
    midpoints = np.cumsum(sizes) - sizes / 2
    centres = np.empty((len(sizes), points.shape[1]))
    clusters = labels.astype(np.min_scalar_type(len(sizes)))  # narrow integers sort much faster
    for j, column in enumerate(points.T):
        value_order = column.argsort()
        order = value_order[clusters[value_order].argsort(kind="stable")]
        cumulative = np.cumsum(weights[order])[:-1]
        lower, upper = (order[cumulative.searchsorted(midpoints, side)] for side in ("left", "right"))
        centres[:, j] = (column[lower] + column[upper]) / 2
    return centres


def normalise_rows(points: Floats) -> Floats:
    """Return unit vectors, rounded so that (1, 1) and (3, 3) map to the same one.

    A zero row, for which every direction is optimal, maps to (1, 0, …).
    """
    norms = np.linalg.norm(points, axis=1, keepdims=True)
    unit_vectors = (points / np.where(norms > 0, norms, 1)).round(13)
    unit_vectors[norms[:, 0] == 0, 0] = 1
    return unit_vectors


def compute_mean_directions(points: Floats, weights: Floats, labels: Ints, sizes: Floats) -> Floats:
    return normalise_rows(lloyd.compute_means(points, weights, labels, sizes))


SIMILARITIES = {
    "euclidean": Similarity(lloyd.compute_squared_distance, lloyd.compute_means, is_squared_distance=True),
    "manhattan": Similarity(compute_manhattan_distance, compute_medians, is_squared_distance=False),
    "cosine": Similarity(
        compute_cosine_distance, compute_mean_directions, is_squared_distance=True, preprocess=normalise_rows
    ),
}
