"""Colour quantisation: k-means in which each pixel is a point, and the centres are the palette.

Model       k colours m₁…m_k; a pixel is repainted with the nearest
Criterion   E = Σ |x − its colour|² / 3N, the mean squared error of a channel
Fit         assign each pixel to its nearest colour; move each colour to the mean of its pixels; repeat
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from .. import lloyd
from ..run import Floats, Run, Stop
from . import transparency
from .spaces import MAX_TRANSPARENCY, Bytes, to_colours, to_points

MAX_COLOURS = 256
MAX_ROUNDS = 100
TOLERANCE = 1e-3  # the minimum relative decrease of E per round
LIGHTNESS_WEIGHTS = (3, 6, 1, 10)  # of red, green, blue and alpha, to sort a palette


@dataclass(frozen=True)
class Step:
    number: int
    kind: Literal["start", "move", "finish"]  # "finish" is the last move, rounded to 8 bits
    palette: Bytes  # (k, 4) RGBA; a colour keeps its index from step to step
    means: Floats  # (k, 4): the colours as points of the colour space, before rounding
    error: float  # E, with each pixel at its nearest colour
    sizes: Floats | None = None  # (k,): the number of pixels that each colour is the mean of
    reseeded: tuple[int, ...] = ()  # the colours that had no pixels, and jumped to the highest-error ones


def pick_random_centres(points: Floats, counts: Floats, k: int, seed: int) -> Floats:
    """Return `k` distinct points, drawn in proportion to their `counts`."""
    priorities = np.random.default_rng(seed).exponential(size=len(points)) / counts
    return points[np.argsort(priorities)[:k]]  # [start]


def split_into_centres(points: Floats, counts: Floats, k: int) -> Floats:
    """Return the means of `k` groups, by repeatedly cutting the widest group across its principal axis."""

    def measure_group(rows: np.ndarray) -> tuple[float, Floats, np.ndarray, np.ndarray]:
        mean = counts[rows] @ points[rows] / counts[rows].sum()
        offsets = points[rows] - mean
        variances, axes = np.linalg.eigh((offsets.T * counts[rows]) @ offsets)
        is_above = offsets @ axes[:, -1] > 0
        return variances[-1], mean, rows[is_above], rows[~is_above]

    groups = [measure_group(np.arange(len(points)))]
    while len(groups) < k:
        _, _, above, below = groups.pop(max(range(len(groups)), key=lambda index: groups[index][0]))
        groups += measure_group(above), measure_group(below)  # [start]
    return np.array([mean for _, mean, _, _ in groups])


def fit(
    colours: Bytes, counts: Floats, k: int, *, start: str = "random", space: str = "srgb", seed: int = 0
) -> Run[Step]:
    """Choose a palette of `k` colours.

    Parameters
    ----------
    colours : uint8 array of shape (n_colours, 4)
        Distinct RGBA colours. A fully transparent one is (0, 0, 0, 0), and gets an entry of its own.
    counts : array of shape (n_colours,)
        The number of pixels of each colour.
    k : int
        The size of the palette, from 2 to 256.
    start : {"random", "split"}
    space : {"srgb", "oklab", "xyb"}
        Where distances are measured.
    seed : int

    Returns
    -------
    Run[Step]
        The start, then one step for each round. With at most `k` colours, the start is exact.
    """
    points, is_visible = to_points(colours, space), colours[:, 3] > 0
    if len(colours) <= k:
        order = np.argsort(colours @ LIGHTNESS_WEIGHTS, kind="stable")
        return Run((Step(0, "start", colours[order], points[order], 0.0),), Stop.CONVERGED)

    pixels = points[is_visible], counts[is_visible], k - int((~is_visible).sum())
    centres = pick_random_centres(*pixels, seed) if start == "random" else split_into_centres(*pixels)
    if (colours[:, 3] == 255).any():
        centres[centres[:, 3].argmin(), 3] = 0  # opaque pixels need an opaque colour
    centres = np.vstack([points[~is_visible], centres])

    search, locked = transparency.create_search(points), centres[:, 3] == MAX_TRANSPARENCY
    options = {"max_rounds": MAX_ROUNDS, "tolerance": TOLERANCE, "locked": locked}
    rounds = list(
        lloyd.iterate_rounds(points, counts, centres, search, transparency.compute_means, **options)
    )

    means = np.array([centres, *(result.next_centres for result in rounds)])
    palettes = to_colours(means, space)  # [finish]
    final_costs = search(to_points(palettes[-1], space))[1]
    errors = np.array([*(result.objective for result in rounds), counts @ final_costs]) / (3 * counts.sum())
    order = np.argsort(palettes[-1] @ LIGHTNESS_WEIGHTS, kind="stable")
    steps = [Step(0, "start", palettes[0, order], means[0, order], float(errors[0]))]
    for number, result in enumerate(rounds, 1):
        kind: Literal["move", "finish"] = "move" if number < len(rounds) else "finish"
        reseeded = tuple(np.flatnonzero(np.isin(order, result.reseeded)).tolist())
        fields = palettes[number, order], means[number, order], float(errors[number]), result.sizes[order]
        steps.append(Step(number, kind, *fields, reseeded))
    return Run(tuple(steps), Stop.CONVERGED if rounds[-1].converged else Stop.STEP_LIMIT)


TEXTBOOK = (
    lloyd.compute_squared_distance,
    lloyd.assign_clusters,
    lloyd.compute_means,
    lloyd.iterate_rounds,
    pick_random_centres,
    split_into_centres,
    fit,
)
