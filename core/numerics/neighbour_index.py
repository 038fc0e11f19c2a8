"""An index for k-nearest-neighbour queries. It is tested against `neighbours.find_nearest`."""

from functools import cached_property
from typing import Any

import numpy as np

from ..run import Floats, Ints
from .pruned_search import find_nearest_pruned


class NeighbourIndex:
    """Answers queries for k up to `max_k`. The k-d tree is built on first use."""

    def __init__(self, points: Floats, max_k: int) -> None:
        self.points, self.max_k = points, max_k

    def find_nearest(self, queries: Floats, k: int) -> Ints:
        """Return row indices of shape (len(queries), k), nearest first. Ties go to the lower index."""
        order, is_first = _group_duplicates(queries)
        distinct = queries[order[is_first]]
        if self._tree:
            indices = self._query_tree(distinct, k)
        else:
            indices = find_nearest_pruned(distinct, self.points[self._rows], k)
        return self._rows[indices][(np.cumsum(is_first) - 1)[order.argsort()]]

    def _query_tree(self, queries: Floats, k: int) -> Ints:
        count = len(self._rows)
        indices, pending, query_k = np.empty((len(queries), k), np.intp), np.arange(len(queries)), k + 1
        while len(pending):
            distances, candidates = self._tree.query(queries[pending], range(1, min(query_k, count) + 1))
            tied = np.flatnonzero((distances[:, 1:] == distances[:, :-1]).any(axis=1))
            order = np.lexsort((candidates[tied], distances[tied]))
            candidates[tied] = np.take_along_axis(candidates[tied], order, 1)
            indices[pending] = candidates[:, :k]
            # If the last candidate ties with the k-th, a lower index that was not returned may tie too.
            pending = pending[(distances[:, -1] == distances[:, k - 1]) & (query_k < count)]
            query_k *= 2
        return indices

    @cached_property
    def _rows(self) -> Ints:
        """The rows to index. A tree cannot split duplicates, and only the first `max_k` can be neighbours."""
        order, is_first = _group_duplicates(self.points)
        positions = np.arange(len(order))
        return np.sort(order[positions - np.maximum.accumulate(positions * is_first) < self.max_k])

    @cached_property
    def _tree(self) -> Any:
        try:
            from scipy.spatial import KDTree  # slow to import, and small tables never need it
        except ImportError:  # as in Pyodide
            return None
        return KDTree(self.points[self._rows])


def _group_duplicates(points: Floats) -> tuple[Ints, np.ndarray]:
    """Return an order in which duplicates are adjacent, and a mask of each group's first position."""
    order = np.lexsort(points.T)
    return order, np.append(True, np.diff(points[order], axis=0).any(axis=1))
