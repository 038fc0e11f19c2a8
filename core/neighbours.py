"""k-nearest neighbours: a non-parametric classifier, whose model is the training points themselves.

Model       a new point takes the most frequent class among its k nearest points; the nearest breaks a tie
Criterion   leave-one-out error: the number of points that their k nearest *other* points misclassify
Fit         k is the only parameter, so the steps are k = 1, 2, …
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from . import checks
from .numerics.neighbour_index import NeighbourIndex
from .numerics.scaling import Scaling
from .run import Floats, Ints, Run, StepGenerator, Stop, run_to_end
from .utils.recording import record_arguments

MAX_K = 100
MAX_BRUTE_FORCE_PAIRS = 100_000  # with more distances to compute, the index is faster


def find_nearest(queries: Floats, points: Floats, k: int) -> Ints:
    """Return the row indices of the `k` nearest `points` to each row of `queries`, nearest first."""
    distances = np.sqrt(((queries[:, None] - points) ** 2).sum(axis=2))
    return np.argsort(distances, axis=1, kind="stable")[:, :k]


def accumulate_votes(votes: Ints, class_count: int) -> Iterator[Floats]:
    """Yield the votes per class after 1, 2, … neighbours. A row of `votes` lists classes, nearest first."""
    vote_counts, rows = np.zeros((len(votes), class_count)), np.arange(len(votes))
    for rank, vote in enumerate(votes.T):
        tie_break = 1 / (rank + 2)  # added to a class's first vote, so that the nearest breaks a tie
        vote_counts[rows, vote] = np.maximum(vote_counts[rows, vote], tie_break) + 1  # [step]
        yield vote_counts


def count_errors_by_k(neighbour_indices: Ints, t: Ints, class_count: int) -> Iterator[tuple[int, int, int]]:
    """Yield k, the training errors and the leave-one-out errors. The classes `t` are 0, 1, …

    Each row of `neighbour_indices` lists a point's nearest other points.
    """
    votes = np.column_stack([t, t[neighbour_indices]])  # each point's own class, then its neighbours'
    counts = zip(
        accumulate_votes(votes[:, :-1], class_count), accumulate_votes(votes[:, 1:], class_count), strict=True
    )
    for k, (including_self, excluding_self) in enumerate(counts, 1):
        mistakes = np.sum(including_self.argmax(axis=1) != t)  # [step]
        left_out = np.sum(excluding_self.argmax(axis=1) != t)  # [step]
        yield k, int(mistakes), int(left_out)


TEXTBOOK = (find_nearest, accumulate_votes, count_errors_by_k)


@dataclass(frozen=True)
class Step:
    number: int  # k
    mistakes: int  # training errors: each point votes on its own class
    left_out: int  # leave-one-out errors: it does not
    classes: np.ndarray  # the sorted labels
    t: Ints  # each point's index into `classes`
    scaling: Scaling
    neighbour_index: NeighbourIndex  # of the points after `scaling`

    CRITERION = "left_out"

    def find_neighbours(self, points: ArrayLike) -> Ints:
        """Return the row indices of the neighbours of `points`, nearest first, with shape (n_samples, k)."""
        queries = self.scaling.apply(checks.validate_points(points, len(self.scaling.centre)))
        return _query_neighbours(queries, self.neighbour_index, self.number)

    def count_votes(self, points: ArrayLike) -> Floats:
        """Return the votes for `points`, with shape (n_samples, n_classes). The fractions break ties."""
        *_, vote_counts = accumulate_votes(self.t[self.find_neighbours(points)], len(self.classes))
        return vote_counts

    def predict(self, points: ArrayLike) -> np.ndarray:
        """Return the label for each row of `points`."""
        return self.classes[self.count_votes(points).argmax(axis=1)]


@record_arguments
@run_to_end
def fit(points: ArrayLike, labels: ArrayLike, k: int, *, standardise: bool = True) -> StepGenerator[Step]:
    """Evaluate the k-nearest-neighbours classifier for 1 to `k` neighbours.

    Parameters
    ----------
    points : array-like of shape (n_samples, n_features)
    labels : array-like of shape (n_samples,)
        Class labels of any sortable type.
    k : int
        Largest number of neighbours, from 1 to 100. It is lowered to n_samples − 1.
    standardise : bool
        Whether to measure distances between z-scores.

    Returns
    -------
    Run[Step]
        One step for each number of neighbours.
    """
    x = checks.validate_points(points)
    classes, t = checks.encode_labels(labels, len(x))
    k = min(checks.validate_integer("k", k, 1, MAX_K), len(x) - 1)
    scaling = Scaling.from_points(x, standardise)
    neighbour_index = NeighbourIndex(scaling.apply(x), k + 1)

    # A point is usually its own nearest neighbour, but among duplicates it may rank later or be absent.
    indices = _query_neighbours(neighbour_index.points, neighbour_index, k + 1)
    order = np.argsort(indices == np.arange(len(x))[:, None], axis=1, kind="stable")
    neighbour_indices = np.take_along_axis(indices, order[:, :k], axis=1)
    for counts in count_errors_by_k(neighbour_indices, t, len(classes)):
        yield Step(*counts, classes, t, scaling, neighbour_index)
    return Stop.CONVERGED


def select_best_step(run: Run[Step]) -> Step:
    """Return the step with the fewest leave-one-out errors. Ties go to the largest k, the smoothest."""
    return min(reversed(run.steps), key=lambda step: step.left_out)


def _query_neighbours(queries: Floats, neighbour_index: NeighbourIndex, k: int) -> Ints:
    if len(queries) * len(neighbour_index.points) <= MAX_BRUTE_FORCE_PAIRS:
        return find_nearest(queries, neighbour_index.points, k)
    return neighbour_index.find_nearest(queries, k)
