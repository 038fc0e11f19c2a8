"""Nearest-centre searches for large tables. They are tested against `lloyd.assign_clusters`."""

import numpy as np

from .. import lloyd
from ..run import Floats, Ints

BLOCK_SIZE = 1 << 16  # costs per block: few enough to fit in the CPU cache


def assign_in_blocks(points: Floats, centres: Floats, cost: lloyd.Cost) -> tuple[Ints, Floats]:
    results = [lloyd.assign_clusters(block, centres, cost) for block in _split_rows(points, 2048)]
    return np.concatenate([labels for labels, _ in results]), np.concatenate([costs for _, costs in results])


def create_matmul_search(points: Floats, cost: lloyd.Cost) -> lloyd.Search:
    """Return a search for a `cost` proportional to |x − m|² = |x|² − 2x·m + |m|², as one matrix product."""
    origin = points.mean(axis=0)
    squared_norms = lloyd.compute_squared_distance(points, origin)
    terms = np.vstack([(points - origin).T, np.ones(len(points)), squared_norms]).T

    def search_centres(centres: Floats) -> tuple[Ints, Floats]:
        m = centres - origin
        tie_break = lloyd.get_tie_break_factors(len(m))
        factors = np.vstack([-2 * m.T, (m**2).sum(axis=1), np.ones(len(m))]) * tie_break
        blocks = _split_rows(terms, BLOCK_SIZE // len(m))
        labels = np.concatenate([_argmin_rows(factors.T @ block.T) for block in blocks], dtype=np.intp)
        costs = cost(points, centres.T.take(labels, axis=1).T)
        inexact = np.flatnonzero(costs < 1e-6 * squared_norms)  # catastrophic cancellation
        if len(inexact):
            labels[inexact], costs[inexact] = assign_in_blocks(points[inexact], centres, cost)
        return labels, costs

    return search_centres


def _argmin_rows(costs: Floats) -> Ints:
    """Return `costs.argmin(axis=0)`, which is slower in NumPy because it branches on every element."""
    countdown = np.arange(len(costs), 0, -1, dtype=np.min_scalar_type(len(costs)))[:, None]
    return len(costs) - ((costs == costs.min(axis=0)) * countdown).max(axis=0)


def _split_rows(rows: Floats, size: int) -> list[Floats]:
    return [rows[offset : offset + size] for offset in range(0, len(rows), size)]
