"""Lloyd's algorithm on weighted colours, from a random or a split-and-merge start.

The `fixed` centres (n, 4) come first, and never move.
"""

from typing import NamedTuple

import numpy as np

from ... import lloyd
from ...run import Floats
from ..kernels.nearest_centre import find_nearest_centres
from .colour_survey import Survey
from .patches import find_patches
from .split_merge import split_and_merge
from .weighted_colours import WeightedColours

# (boxes_per_centre, chroma_boost) for `split_and_merge`. The variants reach different local minima.
_START_VARIANTS = ((3, 0.0), (4, 0.4), (9, 0.0), (6, -0.3), (9, 0.4), (14, 0.0), (3, -0.3), (2, 0.4))
_PIXELS_PER_START = 100_000  # per centre: an image that is slow to remap can afford more starts
# Patches may raise the mean squared distance to _PATCH_FACTOR times its value, plus _PATCH_ALLOWANCE.
_PATCH_FACTOR, _PATCH_ALLOWANCE = 1.25, 12.0


class KMeansFit(NamedTuple):
    rounds: list[lloyd.Round]
    fixed_centres: Floats

    @property
    def objective(self) -> float:
        return self.rounds[-1].objective


def fit_from_random_start(colours: WeightedColours, fixed: Floats, k: int, seed: int) -> KMeansFit:
    """Run plain k-means from colours drawn at random, in proportion to their weights."""
    order = np.argsort(np.random.default_rng(seed).exponential(size=len(colours.weights)) / colours.weights)
    first_opaque = int(np.argmax(order < colours.opaque_count))  # opaque pixels need an opaque centre
    order[[0, first_opaque]] = order[[first_opaque, 0]]
    centres = np.vstack([fixed, colours.points[order[: k - len(fixed)]]])
    return _run_lloyd(colours, centres, fixed, k, max_rounds=100, tolerance=1e-4, relaxation=1.0)


def fit_from_split_start(
    colours: WeightedColours, fixed: Floats, k: int, survey: Survey, space: str, is_coarse: bool
) -> KMeansFit:
    """Return the best over-relaxed fit of several starts, refitted with any small patches as fixed centres.

    `is_coarse` loosens the tolerance tenfold and splits fewer boxes.
    """
    tolerance = min(max(400 / survey.pixel_count, 3e-4), 5e-3) * (10 if is_coarse else 1)

    def fit_variant(fixed: Floats, boxes_per_centre: int, chroma_boost: float) -> KMeansFit:
        # With many centres, sRGB allocates more of them to lightness than perception warrants.
        chroma_boost = chroma_boost + k / 1024 if space == "srgb" else 0.0
        centres = split_and_merge(colours, fixed, k, boxes_per_centre - is_coarse, chroma_boost)
        return _run_lloyd(colours, centres, fixed, k, max_rounds=30, tolerance=tolerance, relaxation=1.7)

    variants = _START_VARIANTS[: max(survey.pixel_count // (_PIXELS_PER_START * k), 1)]
    fits = ((fit_variant(fixed, *variant), variant) for variant in variants)
    fit, best_variant = min(fits, key=lambda pair: pair[0].objective)
    total_weight = float(colours.weights.sum())
    error = (fit.objective + colours.scatter) / total_weight
    max_objective = (_PATCH_FACTOR * error + _PATCH_ALLOWANCE) * total_weight - colours.scatter
    free_count = k - len(fixed) - 1
    while free_count > 0:
        _, costs = colours.find_nearest(fit.rounds[-1].next_centres)
        patches = find_patches(colours, costs, error, survey.sample_stride)[:free_count]
        if not len(patches):
            break
        trial = fit_variant(np.vstack([fit.fixed_centres, patches]), *best_variant)
        if trial.objective <= max_objective:
            fit, free_count = trial, free_count - len(patches)
        else:
            free_count = len(patches) // 2
    return fit


def spread_centres(
    colours: WeightedColours, centres: Floats, fixed_count: int, strength: float, mix_size: int = 4
) -> Floats:
    """Return `centres` moved outwards, so that dithering can mix more colours. The first `fixed_count` stay.

    Each opaque colour is approximated greedily by the mean of `mix_size` centres. A centre then moves by
    `strength` times the mean residual of the colours that use it.
    """
    points, table = colours.points[: colours.opaque_count], colours.table.copy()
    residuals, mix_labels = np.zeros_like(points), []
    for _ in range(mix_size):
        table[:, : len(points)] = (points + residuals).T
        mix_labels.append(find_nearest_centres(table, len(points), len(points), centres)[0])
        residuals += points - centres.take(mix_labels[-1], axis=0)
    labels, weights = np.concatenate(mix_labels), np.tile(colours.weights[: len(points)], mix_size)
    sizes = np.bincount(labels, weights, len(centres)).astype(float)
    moves = lloyd.compute_means(np.tile(residuals / mix_size, (mix_size, 1)), weights, labels, sizes)
    moves[:fixed_count] = 0
    return centres + strength * moves


def _run_lloyd(
    colours: WeightedColours,
    centres: Floats,
    fixed: Floats,
    k: int,
    *,
    max_rounds: int,
    tolerance: float,
    relaxation: float,
) -> KMeansFit:
    if len(centres) < k:  # the duplicates will be reseeded
        centres = np.resize(centres, (k, 4))
    rounds = lloyd.iterate_rounds(
        colours.points,
        colours.weights,
        centres,
        colours.find_nearest,
        colours.compute_means,
        max_rounds=max_rounds,
        tolerance=tolerance,
        relaxation=relaxation,
        locked=np.arange(k) < len(fixed),
    )
    return KMeansFit(list(rounds), fixed)
