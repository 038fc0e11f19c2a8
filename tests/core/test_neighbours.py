import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.spatial import KDTree
from sklearn.neighbors import KNeighborsClassifier

from core import neighbours
from core.numerics.neighbour_index import NeighbourIndex

TABLES = {
    "spread": lambda rng, shape: rng.normal(size=shape),
    "a lattice": lambda rng, shape: rng.integers(6, size=shape) * 1.0,
    "mostly zeros": lambda rng, shape: rng.poisson(0.1, shape) * 1.0,
    "identical": lambda rng, shape: np.ones(shape),
}


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize(("size", "columns", "k"), [(5, 2, 5), (300, 1, 1), (300, 2, 7), (300, 5, 40)])
def test_neighbour_index_matches_brute_force(table, size, columns, k):
    points, queries = TABLES[table](np.random.default_rng(k), (2, size, columns))
    queries = np.vstack([points, queries, queries + 0.5])
    for max_k in (k, k + 3):
        assert_array_equal(
            NeighbourIndex(points, max_k).find_nearest(queries, k),
            neighbours.find_nearest(queries, points, k),
        )


def test_neighbour_index_deduplicates_points_and_queries(monkeypatch):
    sizes = []

    class RecordingKDTree(KDTree):
        def query(self, queries, k):
            sizes.append((self.n, len(queries)))
            return super().query(queries, k)

    monkeypatch.setattr("scipy.spatial.KDTree", RecordingKDTree)
    rng = np.random.default_rng(0)
    counts = rng.poisson(0.1, (20_000, 2))
    assert neighbours.fit(counts, counts[:, 0] > 0, 5).last.left_out < 10
    distinct = len(np.unique(counts, axis=0))
    assert np.all(np.max(sizes, axis=0) <= (6 * distinct, distinct))


def test_large_table_matches_scikit_learn():
    rng = np.random.default_rng(0)
    x, queries = rng.normal(size=(2, 2000, 3))
    t = np.sign(x[:, 0] + rng.normal(size=2000))
    last, oracle = neighbours.fit(x, t, 9, standardise=False).last, KNeighborsClassifier(9).fit(x, t)
    assert_array_equal(last.predict(queries), oracle.predict(queries))
    assert last.left_out == np.sum(oracle.predict(None) != t)
