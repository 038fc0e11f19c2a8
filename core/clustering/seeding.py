"""Random sampling for k-means: the initial centres, and a coreset of a large table."""

import numpy as np
from numpy.random import Generator

from ..run import Floats, Ints
from .similarity import Similarity


def sample_indices(sampling_weights: Floats, count: int, rng: Generator) -> Ints:
    """Draw `count` indices with replacement, with probabilities proportional to `sampling_weights`."""
    cumulative = np.cumsum(sampling_weights)
    return cumulative.searchsorted(rng.random(count) * cumulative[-1], side="right")


def initialise_centres(
    points: Floats, k: int, metric: Similarity, rng: Generator, *, plus_plus: bool
) -> Floats:
    """Return up to `k` distinct points, drawn uniformly or, with `plus_plus`, by k-means++.

    k-means++ favours points that are far from the centres drawn so far.
    """
    priorities = rng.random(len(points))  # the lowest are drawn, so an added point seldom changes the start
    indices = [int(priorities.argmin())]
    costs = metric.cost(points, points[indices[0]])
    while len(indices) < k and costs.any():
        index = sample_indices(costs, 1, rng)[0] if plus_plus else np.where(costs > 0, priorities, 1).argmin()
        indices.append(int(index))
        costs = np.minimum(costs, metric.cost(points, points[indices[-1]]))
    return points[indices]  # [start]


def sample_coreset(
    points: Floats, centres: Floats, size: int, metric: Similarity, rng: Generator
) -> tuple[Ints, Floats]:
    """Return at most `size` row indices, and the number of points that each row represents.

    Points far from `centres`, and points in small clusters, are drawn more often and weighted less. This
    keeps a small, distant cluster that a uniform sample would miss.
    """
    labels, costs = metric.create_search(points)(centres)
    sampling_weights = (
        1 / len(points) + costs / (costs.sum() or 1) + 1 / (len(centres) * np.bincount(labels)[labels])
    )
    rows, draw_counts = np.unique(sample_indices(sampling_weights, size, rng), return_counts=True)
    weights = draw_counts / sampling_weights[rows]
    return rows, weights * len(points) / weights.sum()
