"""Lloyd's algorithm for k-means: assign each point to a centre, move each centre, and repeat.

Both the k-means lesson and the colour reducer use it. An image is a few thousand weighted colours.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .run import Floats, Ints

TIE_TOLERANCE = 1e-9  # costs within this relative difference are tied, and the lower index wins

# points (N, d), and one centre or one per point -> each point's cost (N,)
Cost = Callable[[Floats, Floats], Floats]
# centres (k, d) -> each point's cluster index (N,) and its cost (N,)
Search = Callable[[Floats], tuple[Ints, Floats]]
# points (N, d), weights (N,), labels (N,), each cluster's total weight (k,) -> centres (k, d)
Update = Callable[[Floats, Floats, Ints, Floats], Floats]


@dataclass(frozen=True)
class Round:
    """One assignment to `centres`, and the move that follows it."""

    centres: Floats
    labels: Ints
    objective: float  # the weighted sum of costs, before the move
    sizes: Floats  # each cluster's total weight
    next_centres: Floats
    reseeded: tuple[int, ...]  # clusters that were empty, and moved to the highest-cost points
    converged: bool  # another round would lower the objective by no more than the tolerance


def compute_squared_distance(x: Floats, m: Floats) -> Floats:
    return ((x - m) ** 2).sum(axis=1)


def assign_clusters(
    points: Floats, centres: Floats, cost: Cost = compute_squared_distance
) -> tuple[Ints, Floats]:
    """Return each point's nearest centre and its cost. Faster searches are tested against this one."""
    costs = np.array([cost(points, m) for m in centres]).T  # [assign]
    labels = (costs * get_tie_break_factors(len(centres))).argmin(axis=1)  # [assign]
    return labels, costs[np.arange(len(points)), labels]


def compute_means(points: Floats, weights: Floats, labels: Ints, sizes: Floats) -> Floats:
    """Return each cluster's weighted mean, which minimises its sum of squared distances."""
    sums = np.array([np.bincount(labels, weights * column, len(sizes)) for column in points.T])
    return (sums / np.where(sizes > 0, sizes, 1)).T


def iterate_rounds(
    points: Floats,
    weights: Floats,
    centres: Floats,
    search: Search,
    update: Update = compute_means,
    *,
    max_rounds: int = 300,
    tolerance: float = 0.0,
    relaxation: float = 1.0,
    locked: NDArray[np.bool_] | None = None,
) -> Iterator[Round]:
    """Yield at most `max_rounds` rounds, until J decreases by no more than the fraction `tolerance`.

    For the squared distance, `search` is `assign_clusters` on `points`, and `update` is `compute_means`. A
    `relaxation` between 1 and 2 moves each centre past its mean, which often converges in fewer rounds.
    `locked` is a mask of the centres that never move.
    """
    is_free = np.ones(len(centres), bool) if locked is None else ~locked
    previous_J = np.inf
    for round_number in range(1, max_rounds + 1):
        labels, costs = search(centres)  # [assign]
        J = float((weights * costs).sum())
        sizes = np.bincount(labels, weights, len(centres)).astype(float)
        next_centres = update(points, weights, labels, sizes)  # [move]
        next_centres = np.where((is_free & (sizes > 0))[:, None], next_centres, centres)

        is_stalled = previous_J - J <= tolerance * J or not np.count_nonzero(next_centres != centres)
        if relaxation != 1 and not is_stalled and round_number < max_rounds:
            next_centres = centres + relaxation * (next_centres - centres)
        empty = (is_free & (sizes == 0)).nonzero()[0]
        reseeded = _reseed_empty_clusters(next_centres, empty, points, weights, costs)
        yield Round(centres, labels, J, sizes, next_centres, reseeded, converged=is_stalled and not reseeded)
        if is_stalled and not reseeded:
            return
        centres, previous_J = next_centres, J


def get_tie_break_factors(k: int) -> Floats:
    """Return factors on the costs of `k` centres, so that ties go to the lower index despite rounding."""
    return 1 + TIE_TOLERANCE * np.arange(k)


def _reseed_empty_clusters(
    centres: Floats, empty: Ints, points: Floats, weights: Floats, costs: Floats
) -> tuple[int, ...]:
    """Move the `empty` clusters to the highest-cost points, in place. Return the indices that moved."""
    if not len(empty):
        return ()
    losses = weights * costs
    worst = np.argsort(-losses, kind="stable")[: len(empty)]
    worst = worst[losses[worst] > 0]
    centres[empty[: len(worst)]] = points[worst]
    return tuple(empty[: len(worst)].tolist())
