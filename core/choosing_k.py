"""Selection of the number of clusters, by the elbow of the objective or the peak of the silhouette."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from . import checks, kmeans
from .clustering.similarity import SIMILARITIES
from .numerics.scaling import Scaling
from .run import Floats, Ints

MAX_SAMPLE_SIZE = 2000  # the silhouette compares every pair of points, so larger tables are sampled


@dataclass(frozen=True)
class ClusteringScore:
    k: int
    objective: float  # J; for a large table, estimated from the sample
    silhouette: float | None  # None for one cluster


def by_k(
    points: ArrayLike,
    max_k: int = 10,
    *,
    similarity: str = "euclidean",
    standardise: bool = False,
    seed: int = 0,
) -> list[ClusteringScore]:
    """Run k-means for each k from 1 to `max_k`, and return the objective and silhouette of each result.

    `points` has shape (n_samples, n_features), and k stops at the number of distinct points. The other
    parameters are those of `kmeans.fit`.
    """
    x = checks.validate_points(points)
    metric = SIMILARITIES[checks.validate_choice("similarity", similarity, SIMILARITIES)]
    sample = Scaling.from_points(x, standardise).apply(x)
    if len(x) > MAX_SAMPLE_SIZE:
        sample = sample[checks.create_rng(seed).choice(len(x), MAX_SAMPLE_SIZE, replace=False)]
    distances = metric.compute_cost_matrix(metric.preprocess(sample), metric.preprocess(sample))
    if similarity == "euclidean":  # its cost is the squared distance
        distances = np.sqrt(distances)

    results = []
    for k in range(1, checks.validate_integer("max_k", max_k, 1) + 1):
        last_step = kmeans.fit(sample, k, similarity=similarity, seed=seed).last
        if len(last_step.working) < k:
            break
        score = compute_silhouette(distances, last_step.predict(sample))
        results.append(ClusteringScore(k, last_step.objective * len(x) / len(sample), score))
    return results


def compute_silhouette(distances: Floats, labels: Ints) -> float | None:
    """Return the mean of (b − a) / max(a, b), given pairwise `distances` of shape (n_samples, n_samples).

    a is a point's mean distance to the rest of its cluster, and b its mean distance to the nearest other
    cluster. A singleton cluster scores 0. Return None if `labels` has only one cluster.
    """
    membership = labels[:, None] == np.unique(labels)
    if membership.shape[1] < 2:
        return None
    sums, sizes = distances @ membership, membership.sum(axis=0)
    peer_counts = membership @ sizes - 1
    a = sums[membership] / np.maximum(peer_counts, 1)
    b = np.where(membership, np.inf, sums / sizes).min(axis=1)
    denominator = np.maximum(np.maximum(a, b), np.finfo(float).tiny)
    return float(np.mean(np.where(peer_counts > 0, b - a, 0) / denominator))
