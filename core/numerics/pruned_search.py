"""A k-nearest-neighbour search in pure NumPy, for Pyodide. It is tested against `neighbours.find_nearest`."""

import numpy as np

from ..run import Floats, Ints

MAX_BRUTE_FORCE_PAIRS = 8000


def find_nearest_pruned(queries: Floats, points: Floats, k: int) -> Ints:
    """Bisect `queries` recursively, keeping for each half only the `points` that can be its neighbours."""
    centre = queries.mean(axis=0)
    centre_distances = np.linalg.norm(points - centre, axis=1)
    # A query within ρ of the centre has its k-th neighbour within ρ + the centre's k-th distance.
    radius = np.partition(centre_distances, k - 1)[k - 1] + 2 * np.linalg.norm(queries - centre, axis=1).max()
    rows = np.flatnonzero(centre_distances <= radius * (1 + 1e-9))
    candidates = points[rows]
    if len(queries) * len(candidates) <= MAX_BRUTE_FORCE_PAIRS or len(queries) == 1:
        distances = np.sqrt(sum((a[:, None] - b) ** 2 for a, b in zip(queries.T, candidates.T, strict=True)))
        return rows[np.argsort(distances, axis=1, kind="stable")[:, :k]]
    indices = np.empty((len(queries), k), np.intp)
    for half in np.array_split(queries[:, np.ptp(queries, axis=0).argmax()].argsort(), 2):
        indices[half] = rows[find_nearest_pruned(queries[half], candidates, k)]
    return indices
