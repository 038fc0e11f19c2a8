"""k-means: find k centres that represent the points. The distance, the mean and the loop are in lloyd.py.

Model       centres m₁…m_k; a point belongs to the nearest
Criterion   J = Σ |x − its centre|², or another cost from clustering/similarity.py
Fit         assign each point to its nearest centre; move each centre to its cluster's mean; repeat.
            After convergence, try a swap (clustering/swaps.py), and continue from it if it lowers J.
"""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import checks, lloyd
from .clustering import seeding
from .clustering import swaps as swap_search
from .clustering.similarity import SIMILARITIES
from .errors import InputError
from .numerics.scaling import Scaling
from .run import Floats, Ints, StepGenerator, Stop, run_to_end
from .utils.recording import record_arguments

MAX_CLUSTERS = 1000
CORESET_THRESHOLD = 20_000  # with more points, swaps are searched on a coreset, and `TOLERANCE` applies
TOLERANCE = 1e-5  # the minimum relative decrease of J per round
TEXTBOOK = (
    lloyd.compute_squared_distance,
    lloyd.assign_clusters,
    lloyd.compute_means,
    lloyd.iterate_rounds,
    seeding.initialise_centres,
    swap_search.find_swap,
)


@dataclass(frozen=True)
class Step:
    number: int
    kind: Literal["start", "assign", "move", "swap"]
    working: Floats  # (k, n_features): the centres in scaled coordinates
    scaling: Scaling
    similarity: str
    objective: float  # J; after a start or a swap, with each point at its nearest centre
    labels: NDArray[np.unsignedinteger] | None = None  # each point's cluster; None at the start
    sizes: Ints | None = None  # (k,): the number of points in each cluster
    changed: int = 0  # assign: the number of points that changed cluster
    reseeded: tuple[int, ...] = ()  # move: the empty clusters, which moved to the highest-cost points
    jumped: int | None = None  # swap: the index of the centre that moved
    onto: int | None = None  # swap: the index of the point that it moved to
    rows: Ints | None = None  # the rows that `labels` refers to, while the run uses a coreset

    CRITERION = "objective"

    @property
    def centres(self) -> Floats:
        """The centres in the data's units, with shape (k, n_features)."""
        return self.scaling.invert(self.working)

    def predict(self, points: ArrayLike) -> Ints:
        """Return the index of the nearest centre for each row of `points`."""
        metric = SIMILARITIES[self.similarity]
        x = self.scaling.apply(checks.validate_points(points, self.working.shape[1]))
        return metric.create_search(metric.preprocess(x))(self.working)[0]


@record_arguments
@run_to_end
def fit(
    points: ArrayLike,
    k: int,
    *,
    start: str | ArrayLike = "k-means++",
    swaps: bool = True,
    similarity: str = "euclidean",
    standardise: bool = False,
    max_steps: int = 10_000,
    seed: int = 0,
) -> StepGenerator[Step]:
    """Cluster `points` by k-means.

    Parameters
    ----------
    points : array-like of shape (n_samples, n_features)
    k : int
        Number of clusters, at most 1,000. It is lowered to the number of distinct points.
    start : {"k-means++", "random"} or array-like of shape (k, n_features)
        Initialisation method, or initial centres in the data's units.
    swaps : bool
        Whether to search for swaps that lower the objective after convergence.
    similarity : {"euclidean", "manhattan", "cosine"}
    standardise : bool
        Whether to cluster z-scores. Use it when the columns have different units.
    max_steps : int
        Maximum number of steps after step 0.
    seed : int

    Returns
    -------
    Run[Step]
        The start, then one step for each assignment, move and swap.
    """
    x = checks.validate_points(points)
    k, rng = checks.validate_integer("k", k, 1), checks.create_rng(seed)
    max_steps = checks.validate_integer("max_steps", max_steps, 0)
    metric = SIMILARITIES[checks.validate_choice("similarity", similarity, SIMILARITIES)]
    scaling = Scaling.from_points(x, standardise)
    x = scaling.apply(x)
    if similarity == "cosine" and not x.any(axis=1).all():
        raise InputError("fit.zero_vector", detail=f"points[{x.any(axis=1).argmin()}] is at the origin")
    x = metric.preprocess(x)

    methods = ("random", "k-means++")
    plus_plus = isinstance(start, str) and checks.validate_choice("start", start, methods) != "random"
    centres = seeding.initialise_centres(x, min(k, MAX_CLUSTERS + 1), metric, rng, plus_plus=plus_plus)
    if len(centres) > MAX_CLUSTERS:
        raise InputError("fit.integer_range", name="k", low=1, high=MAX_CLUSTERS, value=k)
    if not isinstance(start, str):
        initial_centres = checks.validate_centres(start, k, x.shape[1])
        centres = metric.preprocess(scaling.apply(initial_centres[: len(centres)]))

    objective = float(metric.create_search(x)(centres)[1].sum())
    initial_step = Step(0, "start", centres, scaling, similarity, objective)
    steps = _generate_steps(x, initial_step, swaps, rng)
    yield initial_step
    for number, step in enumerate(islice(steps, max_steps), 1):
        yield replace(step, number=number)
    return Stop.CONVERGED if next(steps, None) is None else Stop.STEP_LIMIT


def _generate_steps(x: Floats, step: Step, swaps: bool, rng: np.random.Generator) -> Iterator[Step]:
    """Yield the steps after the start. A large table is fitted on a coreset first, then on every row."""
    metric, k, is_large = SIMILARITIES[step.similarity], len(step.working), len(x) > CORESET_THRESHOLD
    stages: list[tuple[Floats, Floats, Ints | None, bool]] = []  # points, weights, rows, use_swaps
    if swaps and is_large:
        size = max(CORESET_THRESHOLD // 2, 50 * k)
        sample, sample_weights = seeding.sample_coreset(x, step.working, size, metric, rng)
        stages.append((np.asfortranarray(x[sample]), sample_weights, sample, True))
    stages.append((x, np.ones(len(x)), None, swaps and not is_large))

    for points, weights, rows, use_swaps in stages:
        search = metric.create_search(points)
        step = replace(step, labels=None, rows=rows)
        while True:
            step = yield from _run_lloyd(points, weights, search, step, TOLERANCE if is_large else 0.0)
            if not use_swaps:
                break
            if (swap := swap_search.find_swap(points, weights, step.working, search, metric, rng)) is None:
                break
            point_index = swap.point_index if rows is None else int(rows[swap.point_index])
            step = replace(step, kind="swap", working=swap.centres, objective=swap.objective)
            yield replace(step, jumped=swap.centre_index, onto=point_index)


def _run_lloyd(
    points: Floats, weights: Floats, search: lloyd.Search, step: Step, tolerance: float
) -> Generator[Step, None, Step]:
    """Run Lloyd's algorithm from `step`, yielding two steps per round. Return the last assignment."""
    metric, label_dtype = SIMILARITIES[step.similarity], np.min_scalar_type(len(step.working) - 1)
    rounds = lloyd.iterate_rounds(
        points, weights, step.working, search, metric.update, max_rounds=10**9, tolerance=tolerance
    )
    for result in rounds:
        labels, sizes = result.labels.astype(label_dtype), result.sizes.round().astype(int)
        changed = len(labels) if step.labels is None else int(np.count_nonzero(labels != step.labels))
        step = replace(step, working=result.centres, labels=labels, sizes=sizes)
        yield replace(step, kind="assign", objective=result.objective, changed=changed)
        if not result.converged:
            centres = result.next_centres
            objective = float(weights @ metric.cost(points, centres.T.take(result.labels, axis=1).T))
            yield replace(step, kind="move", working=centres, objective=objective, reseeded=result.reseeded)
    return step
