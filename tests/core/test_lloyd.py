import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import KMeans

from core import lloyd

POINTS = np.array([[0.0], [2.0], [10.0], [14.0]])


def run_lloyd(points, centres, weights=None, **options):
    weights = np.ones(len(points)) if weights is None else np.array(weights, float)
    centres = np.array(centres, float)
    return list(
        lloyd.iterate_rounds(points, weights, centres, lambda c: lloyd.assign_clusters(points, c), **options)
    )


def test_rounds_match_manual_calculation():
    rounds = run_lloyd(POINTS, [[0], [2]])
    assert [result.objective for result in rounds] == pytest.approx([208, 4 + (16 + 256) / 9, 10])
    assert_array_equal(rounds[-1].next_centres, [[1], [12]])
    assert [result.converged for result in rounds] == [False, False, True]


def test_centres_are_weighted_means():
    assert_array_equal(run_lloyd(POINTS, [[0], [10]], [3, 1, 1, 3])[-1].next_centres, [[0.5], [13]])


def test_locked_empty_centre_does_not_move():
    last = run_lloyd(POINTS, [[99], [0], [9]], locked=np.array([True, True, False]))[-1]
    assert_array_equal(last.next_centres, [[99], [0], [12]])


def test_empty_cluster_moves_to_highest_cost_point():
    first = run_lloyd(POINTS, [[1], [99]])[0]
    assert first.reseeded == (1,)
    assert first.next_centres[1] == 14


def test_over_relaxation_overshoots_and_ends_at_means():
    first, last = run_lloyd(POINTS, [[0], [10]], relaxation=1.5, max_rounds=2)
    assert_array_equal(first.next_centres, [[1.5], [13]])
    assert_array_equal(last.next_centres, [[1], [12]])


@pytest.mark.parametrize("seed", range(3))
def test_weighted_centres_match_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    points, weights = rng.normal(size=(300, 3)), rng.uniform(0.1, 5, 300)
    oracle = KMeans(6, init=points[:6], n_init=1, tol=0).fit(points, sample_weight=weights)
    rounds = run_lloyd(points, points[:6], weights)
    assert_allclose(rounds[-1].next_centres, oracle.cluster_centers_)
    assert np.all(np.diff([result.objective for result in rounds]) <= 0)
