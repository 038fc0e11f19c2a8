"""The network against scikit-learn's: `python -m benchmarks.network [epochs] [spirals] [memory]`.

Both use one thread. Each time is the minimum CPU time of a few runs.
"""

import sys
import time
import tracemalloc
import warnings
from functools import partial

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from core import network
from tests.support.spirals import sample_spirals

from .fits import measure_cpu_ms

EPOCHS, SEED_COUNT, TEST_POINT_COUNT, TARGET_ACCURACY = 300, 20, 2000, 0.97
# Points, arms, turns, and noise as a fraction of the gap between arms.
SPIRALS = [(200, 2, 1.5, 0.08), (300, 2, 2, 0.12), (600, 2, 3, 0.06), (300, 3, 1, 0.1), (600, 3, 2, 0.08)]
BASELINE_OPTIONS: dict[str, dict[str, object]] = {
    "sgd": {"solver": "sgd", "momentum": 0},
    "momentum": {"solver": "sgd", "nesterovs_momentum": False},
    "adam": {"solver": "adam"},
}


def measure_epochs() -> None:
    print("| classes | hidden | h | solver | batch | µs an epoch | scikit-learn | ours / theirs |")
    print("| ---: | --- | --- | --- | ---: | ---: | ---: | ---: |")
    warnings.simplefilter("ignore", ConvergenceWarning)
    for arm_count, hidden, h, solver, batch in [
        (2, (8, 8), "tanh", "adam", 200),
        (2, (16, 16), "tanh", "adam", 200),
        (3, (16, 16), "tanh", "adam", 200),
        (2, (16, 16), "relu", "adam", 200),
        (2, (16, 16), "tanh", "momentum", 200),
        (2, (16, 16), "tanh", "sgd", 200),
        (2, (16, 16), "tanh", "adam", 20),
    ]:
        points, labels = sample_spirals(200, arm_count, 1.5, 0.08, np.random.default_rng(0))
        baseline = MLPClassifier(
            hidden, h, batch_size=batch, max_iter=EPOCHS, n_iter_no_change=EPOCHS, **BASELINE_OPTIONS[solver]
        )
        fit = partial(
            network.fit, points, labels, hidden, activation=h, solver=solver, batch=batch, epochs=EPOCHS
        )
        epoch_us, baseline_us = (
            1e3 * measure_cpu_ms(function) / EPOCHS
            for function in (fit, partial(baseline.fit, points, labels))
        )
        times = f"{epoch_us:.0f} | {baseline_us:.0f} | {epoch_us / baseline_us:.2f}"
        print(f"| {arm_count} | {hidden} | {h} | {solver} | {batch} | {times} |")


def measure_spiral_accuracy() -> None:
    goal_heading = f"seeds of {SEED_COUNT} at {TARGET_ACCURACY:.0%}"
    print(f"| points | arms | turns | {goal_heading} | worst | median | s a fit |")
    print("| ---: | ---: | ---: | ---: | ---: | ---: | ---: |")
    for size, *shape in SPIRALS:
        scores, start = [], time.process_time()
        for seed in range(SEED_COUNT):
            rng = np.random.default_rng(seed)
            unit, offset = 10 ** rng.uniform(-6, 6, 2), rng.normal(0, 1000, 2)
            points, labels = sample_spirals(size, *shape, rng)
            test_points, test_labels = sample_spirals(TEST_POINT_COUNT, *shape, rng)
            last = network.fit((points + offset) * unit, labels, hidden=(16, 16), seed=seed).last
            scores.append(np.mean(last.predict((test_points + offset) * unit) == test_labels))
        seconds = (time.process_time() - start) / SEED_COUNT
        success_count = sum(score >= TARGET_ACCURACY for score in scores)
        cells = f"{success_count} | {min(scores):.1%} | {np.median(scores):.1%} | {seconds:.1f}"
        print(f"| {size} | {shape[0]} | {shape[1]} | {cells} |", flush=True)


def measure_memory() -> None:
    points, labels = sample_spirals(200_000, 3, 1.5, 0.08, np.random.default_rng(0))
    tracemalloc.start()
    accuracy = np.mean(network.fit(points, labels, hidden=(16, 16)).last.predict(points) == labels)
    print(f"200,000 rows: accuracy {accuracy:.1%}, peak {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
    tracemalloc.stop()


if __name__ == "__main__":
    benchmarks = {"epochs": measure_epochs, "spirals": measure_spiral_accuracy, "memory": measure_memory}
    with threadpool_limits(1):
        for name in sys.argv[1:] or benchmarks:
            benchmarks[name]()
