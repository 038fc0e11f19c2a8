"""Swap-based local search for k-means: move one centre onto a point in another cluster.

Lloyd's algorithm moves centres only locally. It can converge with two centres in one cluster and one centre
between two clusters. A swap escapes that local minimum, and is kept only if it lowers the objective.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from .. import lloyd
from ..run import Floats, Ints
from .seeding import sample_indices
from .similarity import Similarity

MAX_CANDIDATES = 64  # points that are considered as a centre's new position
MAX_TRIALS = 4  # swaps that are tried, in order of their immediate objective
MAX_ROUNDS = 20  # rounds of Lloyd's algorithm within which a swap must reach the target
LOOKAHEAD_ROUNDS = 2  # a trial stops if this many rounds at the latest gain would miss the target
MIN_RELATIVE_GAIN = 5e-4  # the fraction by which a swap must lower the objective


@dataclass(frozen=True)
class Swap:
    centre_index: int  # the centre that moves
    point_index: int  # the point that it moves to
    centres: Floats  # all centres, after the swap
    objective: float  # immediately after the swap; often higher than before, until the centres converge


def find_swap(
    points: Floats,
    weights: Floats,
    converged_centres: Floats,
    search: lloyd.Search,
    metric: Similarity,
    rng: Generator,
) -> Swap | None:
    """Return a swap that leads to a lower objective than that of `converged_centres`, or None."""
    labels, costs = search(converged_centres)
    target = (1 - MIN_RELATIVE_GAIN) * (weights @ costs)
    if len(converged_centres) == 1 or target == 0:
        return None
    for centre_index, point_index in _rank_swaps(points, weights, converged_centres, labels, metric, rng):
        centres = converged_centres.copy()
        centres[centre_index] = points[point_index]  # [swap]
        objectives = [np.inf]
        rounds = lloyd.iterate_rounds(points, weights, centres, search, metric.update, max_rounds=MAX_ROUNDS)
        for trial in rounds:
            objectives.append(trial.objective)
            if trial.objective < target:
                return Swap(centre_index, point_index, centres, objectives[1])
            if (objectives[-2] - trial.objective) * LOOKAHEAD_ROUNDS < trial.objective - target:
                break
    return None


def _rank_swaps(
    points: Floats, weights: Floats, centres: Floats, labels: Ints, metric: Similarity, rng: Generator
) -> list[tuple[int, int]]:
    """Return (centre index, point index) pairs, ranked by the objective immediately after the swap."""
    k = len(centres)
    nearest_costs, second_costs = np.partition(metric.compute_cost_matrix(points, centres), 1, axis=0)[:2]
    candidates = sample_indices(weights * nearest_costs, min(8 + 2 * k, MAX_CANDIDATES), rng)
    candidate_costs = metric.compute_cost_matrix(points, points[candidates])
    base_costs = np.minimum(candidate_costs, nearest_costs)  # a point's cost if its centre stays
    removal_costs = (np.minimum(candidate_costs, second_costs) - base_costs) * weights  # added if it moves
    objectives = (base_costs @ weights)[:, None] + [np.bincount(labels, row, k) for row in removal_costs]

    # One trial per pair of centre and other cluster: a swap within a cluster converges back. Rounding keeps
    # tied swaps in the same order in any unit.
    best_swaps: dict[tuple[int, int], int] = {}
    for flat_index in np.argsort(np.round(objectives / objectives.max(), 9), axis=None, kind="stable"):
        row, centre_index = divmod(int(flat_index), k)
        if labels[candidates[row]] != centre_index:
            best_swaps.setdefault((centre_index, labels[candidates[row]]), int(candidates[row]))
        if len(best_swaps) == MAX_TRIALS:
            break
    return [(centre_index, point_index) for (centre_index, _), point_index in best_swaps.items()]
