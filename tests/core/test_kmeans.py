import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score

from core import choosing_k, datasets, kmeans, lloyd
from core.clustering.similarity import SIMILARITIES

THREE_BLOBS = datasets.CLUSTERS["three_clouds"]().points
METRICS = {"euclidean": "sqeuclidean", "manhattan": "cityblock", "cosine": "cosine"}


def test_run_matches_manual_calculation():
    run = kmeans.fit([0, 2, 10, 12], 2, start=[0, 2], swaps=False)
    assert [step.kind for step in run.steps] == ["start", "assign", "move", "assign", "move", "assign"]
    assert [step.objective for step in run.steps] == [164, 164, 56, 24, 4, 4]
    assert [step.changed for step in run.steps] == [0, 4, 0, 1, 0, 0]
    assert run.steps[2].centres.tolist() == [[0], [8]]
    assert (run.last.sizes.tolist(), run.last.labels.dtype, run.stop) == ([2, 2], np.uint8, "converged")
    assert kmeans.fit([0, 2, 10, 12], 2, start=[0, 2], swaps=False, max_steps=5).stop == "converged"
    truncated = kmeans.fit([0, 2, 10, 12], 2, start=[0, 2], max_steps=4)
    assert (truncated.stop, truncated.last.number) == ("step_limit", 4)


def test_fit_without_swaps_matches_scikit_learn():
    x = np.random.default_rng(0).normal(size=(800, 5))
    oracle = KMeans(7, init=x[:7], n_init=1, tol=0).fit(x)
    last = kmeans.fit(x, 7, start=x[:7], swaps=False).last
    assert_allclose(last.centres, oracle.cluster_centers_)
    assert_array_equal(last.labels, oracle.labels_)


@pytest.mark.parametrize("similarity", METRICS)
@pytest.mark.parametrize("size", [90, 900])
def test_each_half_step_minimises_the_objective(similarity, size):
    x, rng = datasets.CLUSTERS["many"](size).points, np.random.default_rng(0)
    run = kmeans.fit(x, 9, start="random", similarity=similarity)
    for step in run.steps:
        costs = cdist(x, step.centres, METRICS[similarity])
        if step.kind == "move":
            assert step.objective == pytest.approx(costs[np.arange(size), step.labels].sum())
            perturbed = cdist(x, step.centres + 1e-3 * rng.normal(size=(9, 2)), METRICS[similarity])
            assert perturbed[np.arange(size), step.labels].sum() >= step.objective - 1e-9
        else:
            assert step.objective == pytest.approx(costs.min(axis=1).sum())
    assert_array_equal(run.last.predict(x), run.last.labels)


@pytest.mark.parametrize("similarity", METRICS)
@pytest.mark.parametrize("offset", [0.5, 1e6])
def test_optimised_search_matches_brute_force(similarity, offset):
    metric, rng = SIMILARITIES[similarity], np.random.default_rng(0)
    points = metric.preprocess(
        np.vstack([rng.normal(size=(5000, 3)), rng.integers(5, size=(5000, 3))]) + offset
    )
    centres = points[4980:5020]  # those on the lattice tie with each other, and lie on points
    for actual, expected in zip(
        metric.create_search(points)(centres),
        lloyd.assign_clusters(points, centres, metric.cost),
        strict=True,
    ):
        assert_allclose(actual, expected, rtol=1e-12)


def test_empty_cluster_is_reseeded():
    run = kmeans.fit(THREE_BLOBS, 3, start=[[0, 0], [10, -10], [500, 500]], swaps=False)
    assert (run.steps[1].sizes[2], run.steps[2].reseeded) == (0, (2,))
    assert run.last.sizes.min() > 0


def test_swap_step_escapes_local_minimum():
    x, start = np.array([0, 1, 20, 21, 30, 31]), [0, 1, 25]
    assert kmeans.fit(x, 3, start=start, swaps=False).last.objective == 101
    run = kmeans.fit(x, 3, start=start)
    [swap] = [step for step in run.steps if step.kind == "swap"]
    assert swap.centres[swap.jumped] == x[swap.onto]
    assert np.sum(swap.centres != run.steps[swap.number - 1].centres) == 1
    assert run.last.objective == 1.5


@pytest.mark.parametrize("seed", range(5))
def test_fit_recovers_forty_clusters(seed):
    rng = np.random.default_rng(seed)
    true_centres = np.mgrid[:8, :5].reshape(2, -1).T + rng.uniform(-0.15, 0.15, (40, 2))
    x = np.repeat(true_centres, 60, axis=0) + 0.19 * rng.normal(size=(2400, 2))
    assert len(set(cdist(kmeans.fit(x, 40, seed=seed).last.centres, true_centres).argmin(axis=1))) == 40


def test_coreset_keeps_tiny_cluster_and_final_step_uses_all_rows():
    x = np.random.default_rng(0).normal(size=(60_000, 2))
    x[:30_000] += 8
    x[:3] += 2000
    run = kmeans.fit(x, 3, start="random")
    assert sorted(run.last.sizes) == [3, 29_997, 30_000]
    assert run.last.rows is None
    assert len(run.steps[1].labels) == len(run.steps[1].rows) < len(x)
    assert run.steps[0].objective == pytest.approx(cdist(x, run.steps[0].centres, "sqeuclidean").min(1).sum())


@pytest.mark.parametrize(("offset", "unit"), [(2020, 1), (0, 1e-4), (1e6, 1e3), (0.7, 0.1)])
@pytest.mark.parametrize("x", [THREE_BLOBS, np.mgrid[:6, :6].reshape(2, -1).T], ids=["clouds", "ties"])
def test_fit_is_invariant_to_uniform_scale_and_offset(x, offset, unit):
    for seed in range(5):
        expected, transformed = (
            kmeans.fit(x, 5, seed=seed).last,
            kmeans.fit(x * unit + offset, 5, seed=seed).last,
        )
        assert_array_equal(expected.labels, transformed.labels)
        assert_allclose((transformed.centres - offset) / unit, expected.centres, atol=1e-8)


def test_standardised_fit_is_invariant_to_column_scales():
    expected, rescaled = (
        kmeans.fit(x, 3, standardise=True).last for x in (THREE_BLOBS, THREE_BLOBS * [1e6, 1e-4])
    )
    assert_allclose(rescaled.centres, expected.centres * [1e6, 1e-4])


def test_extreme_outlier_does_not_affect_other_clusters():
    x = np.vstack([datasets.CLUSTERS["three_clouds"](900).points, [[1e13, 1e13]]])
    assert sorted(kmeans.fit(x, 4).last.sizes) == [1, 300, 300, 300]


@pytest.mark.parametrize("start", ["random", "k-means++", np.arange(12).reshape(6, 2)])
def test_k_is_capped_at_distinct_point_count(start):
    distinct = [[0.1, 0.7], [0.2, 0.3], [5, 5]]
    run = kmeans.fit(np.repeat(distinct, 3, axis=0), 6, start=start)
    assert run.stop == "converged"
    assert_allclose(sorted(run.last.centres.tolist()), distinct)


def test_cosine_caps_k_at_distinct_direction_count():
    assert len(kmeans.fit([[1, 1], [3, 3], [0.1, 0.1], [0, 2]], 4, similarity="cosine").last.centres) == 2


@pytest.mark.parametrize("similarity", METRICS)
def test_silhouettes_match_scikit_learn(similarity):
    results = choosing_k.by_k(THREE_BLOBS, 6, similarity=similarity)
    assert results[0].silhouette is None
    for result in results[1:]:
        last = kmeans.fit(THREE_BLOBS, result.k, similarity=similarity).last
        assert result.objective == pytest.approx(last.objective)
        assert result.silhouette == pytest.approx(
            silhouette_score(THREE_BLOBS, last.labels, metric=similarity)
        )


def test_silhouette_peaks_at_true_cluster_count():
    assert max(choosing_k.by_k(THREE_BLOBS)[1:], key=lambda result: result.silhouette).k == 3


def test_sampled_objective_approximates_full_objective():
    x = datasets.CLUSTERS["three_clouds"](30_000).points
    assert choosing_k.by_k(x, 3)[-1].objective == pytest.approx(kmeans.fit(x, 3).last.objective, rel=0.1)


def test_random_start_is_stable_under_added_point():
    points = np.random.default_rng(0).normal(size=(91, 2))

    def get_initial_centres(count, seed):
        return kmeans.fit(points[:count], 3, start="random", swaps=False, seed=seed).steps[0].centres

    assert (
        sum(
            np.array_equal(get_initial_centres(90, seed), get_initial_centres(91, seed)) for seed in range(20)
        )
        >= 17
    )
