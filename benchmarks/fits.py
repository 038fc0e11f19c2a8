"""Time the library's fits, history included, against scikit-learn's: `python -m benchmarks.fits`.

Both use one thread. Each figure is the minimum CPU time of a few runs, which other load hardly affects.
"""

import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from sklearn.cluster import KMeans
from sklearn.linear_model import LinearRegression, LogisticRegression, Perceptron
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from threadpoolctl import threadpool_limits

from core import datasets, kmeans, line, logistic, neighbours, perceptron, polynomial

SMALL_ROW_COUNT, LARGE_ROW_COUNT = 20_000, 200_000
REPEAT_COUNT = 3

Fit = Callable[[], object]


def measure_cpu_ms(fit: Fit) -> float:
    times = []
    for _ in range(REPEAT_COUNT):
        start = time.process_time()
        fit()
        times.append(time.process_time() - start)
    return 1e3 * min(times)


def create_cases(row_count: int) -> Iterator[tuple[str, Fit, Fit | None]]:
    rng = np.random.default_rng(0)
    overlap, wide_points = datasets.CLASSES["overlap"](row_count), rng.normal(size=(row_count, 20))
    points, labels = overlap.points, np.array(overlap.labels)
    x, t = datasets.CURVES["x_sin_x"](row_count).points.T
    yield "line", partial(line.fit, x, t), partial(LinearRegression().fit, x[:, None], t)
    yield "perceptron", partial(perceptron.fit, points, labels), partial(Perceptron().fit, points, labels)

    # scikit-learn's default tolerance stops at three or four digits of the weights, and ours at seven.
    baseline = LogisticRegression(alpha=0, tol=1e-8, max_iter=1000)
    for table, classes in (
        (points, labels),
        (wide_points, wide_points.sum(axis=1) > 5 * rng.logistic(size=row_count)),
    ):
        name = f"logistic, {table.shape[1]} columns"
        yield name, partial(logistic.fit, table, classes), partial(baseline.fit, table, classes)

    def fit_and_predict() -> object:
        return KNeighborsClassifier(15).fit(points, labels).predict(points)

    yield "k-NN, k = 15", partial(neighbours.fit, points, labels, 15), fit_and_predict
    counts = rng.poisson(0.1, (row_count, 2))  # no baseline: a tree of all these copies takes quadratic time
    yield "k-NN, mostly zero counts", partial(neighbours.fit, counts, labels, 15), None

    for degree in (3, 20):
        # Without scaling and a smaller `tol`, scikit-learn drops the higher powers.
        baseline = make_pipeline(StandardScaler(), PolynomialFeatures(degree), LinearRegression(tol=1e-14))
        fit = partial(polynomial.fit, x, t, degree)
        yield f"polynomial, degree {degree}", fit, partial(baseline.fit, x[:, None], t)

    blobs = 2 * rng.normal(size=(15, 10))[rng.integers(15, size=row_count)] + rng.normal(size=(row_count, 10))
    for table, k in (
        (datasets.CLUSTERS["many"](row_count).points, 9),
        (blobs, 15),
        (rng.random((row_count, 2)), 50),
    ):
        name = f"k-means, k = {k}, {table.shape[1]} columns"
        yield name, partial(kmeans.fit, table, k), partial(KMeans(k, random_state=0).fit, table)


def main() -> None:
    columns = f"{SMALL_ROW_COUNT:,} rows, ms | {LARGE_ROW_COUNT:,} rows, ms"
    print(f"| fit | {columns} | scikit-learn, ms | ours / theirs |")
    print("| --- | ---: | ---: | ---: | ---: |")
    with threadpool_limits(1):
        for (name, small, _), (_, large, baseline) in zip(
            create_cases(SMALL_ROW_COUNT), create_cases(LARGE_ROW_COUNT), strict=True
        ):
            fit_ms, baseline_ms = measure_cpu_ms(large), measure_cpu_ms(baseline) if baseline else None
            comparison = f"{baseline_ms:.0f} | {fit_ms / baseline_ms:.1f}" if baseline_ms else "|"
            print(f"| {name} | {measure_cpu_ms(small):.0f} | {fit_ms:.0f} | {comparison} |", flush=True)


if __name__ == "__main__":
    main()
