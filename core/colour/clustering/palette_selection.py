"""Palette selection by k-means on a survey's colours, with the history of its steps."""

from dataclasses import dataclass, replace
from enum import StrEnum
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from ...errors import InputError
from ...pixels.spaces import SPACES, to_colours
from ...run import Run, Stop
from ..kernels.pixels import (
    MAX_COLOURS,
    Bytes,
    as_colours,
    check_choice,
    check_dither,
    deduplicate_colours,
    describe_value,
)
from ..kernels.spaces import to_points
from .colour_survey import Survey
from .kmeans import fit_from_random_start, fit_from_split_start, spread_centres
from .unused_entries import get_canonical_order, reseed_unused_entries
from .weighted_colours import WeightedColours, build_weighted_colours

STARTS = ("split", "random")
_BASE_POINT_COUNT, _POINTS_PER_ENTRY = 800, 20  # roughly how many weighted points k-means needs
_WEIGHT_EXPONENT = 2 / 3
_TRANSPARENT_ENTRY = np.zeros((1, 4), np.uint8)


class Event(StrEnum):
    START = "start"
    MOVE = "move"  # each entry moved towards the mean of its pixels
    RESEED = "reseed"  # a move in which an unused entry also jumped to a high-error colour
    FINISH = "finish"  # rounding to 8 bits, and spreading the entries for dithering
    EXACT = "exact"  # the palette holds every colour of the images
    GIVEN = "given"  # the caller supplied the palette


@dataclass(frozen=True)
class Step:
    palette: Bytes  # (k, 3), or (k, 4) with alpha; an entry keeps its index from step to step
    error: float  # mean squared error per channel in the chosen space, estimated from the survey
    event: Event


def choose_palette(
    survey: Survey,
    k: int,
    *,
    space: str = "srgb",
    locked: ArrayLike = (),
    start: str = "split",
    seed: int = 0,
    dither: float = 0.0,
) -> Run[Step]:
    """Choose a palette of `k` colours for the images of `survey`, or of fewer if they have fewer.

    `space`, `locked`, `start` and `seed` are as in `reduce_colours`. If the images will be dithered, pass the
    strength as `dither`: the last step then spreads the entries. The result's `last.palette` is the palette.
    """
    check_k(k)
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError("reduce.seed", value=describe_value(seed))
    check_choice("space", space, SPACES)
    check_choice("start", start, STARTS)
    check_dither(dither)
    k = int(k)
    fixed = _get_fixed_entries(survey, as_colours(locked, "locked"))
    if len(fixed) and (required_count := count_required_entries(survey, fixed)) > k:
        raise InputError("reduce.locked", needed=required_count, k=k)
    if len(survey.examples) <= k:
        exact = survey.examples
        if len(fixed):
            exact = deduplicate_colours(np.concatenate([fixed, exact]))
        if len(exact) <= k:
            return _build_run(survey, exact[None, get_canonical_order(exact)], [0.0], [Event.EXACT])

    is_perceptual = space == "xyb" and not dither  # then the last small gains in mean error are invisible
    point_count = _BASE_POINT_COUNT + _POINTS_PER_ENTRY * k
    colours = build_weighted_colours(_temper_weights(survey) if is_perceptual else survey, space, point_count)
    fixed_centres = to_points(fixed, space) if len(fixed) else np.empty((0, 4))
    if start == "random":
        fit = fit_from_random_start(colours, fixed_centres, k, int(seed))
    else:
        fit = fit_from_split_start(colours, fixed_centres, k, survey, space, is_coarse=is_perceptual)
    final_centres = fit.rounds[-1].next_centres
    if dither:
        final_centres = spread_centres(colours, final_centres, len(fit.fixed_centres), float(dither))

    palettes = to_colours(np.array([*(iteration.centres for iteration in fit.rounds), final_centres]), space)
    palettes[:, : len(fixed)] = fixed
    order = reseed_unused_entries(palettes[-1], len(fixed), survey.examples, space)
    objectives = [
        *(iteration.objective + colours.scatter for iteration in fit.rounds),
        _compute_objective(colours, palettes[-1], space),
    ]
    move_events = [Event.RESEED if iteration.reseeded else Event.MOVE for iteration in fit.rounds[:-1]]
    stop = Stop.CONVERGED if fit.rounds[-1].converged else Stop.STEP_LIMIT
    return _build_run(survey, palettes[:, order], objectives, [Event.START, *move_events, Event.FINISH], stop)


def wrap_given_palette(survey: Survey, palette: Bytes, space: str) -> Run[Step]:
    """Return a one-step run for the RGBA `palette`, in its order, plus a transparent entry if required."""
    if survey.has_transparent and palette[:, 3].min() > 0:
        if len(palette) == MAX_COLOURS:
            raise InputError("reduce.no_transparent_entry")
        palette = np.vstack([palette, _TRANSPARENT_ENTRY])
    if survey.has_opaque and palette[:, 3].max() < 255:
        raise InputError("reduce.no_opaque_entry")
    objective = 0.0
    if bin_count := len(survey.weights):
        objective = _compute_objective(build_weighted_colours(survey, space, bin_count), palette, space)
    return _build_run(survey, palette[None], [objective], [Event.GIVEN])


def check_k(k: int) -> None:
    if not isinstance(k, Integral) or not 2 <= k <= MAX_COLOURS:
        raise InputError("reduce.k", maximum=MAX_COLOURS, value=describe_value(k))


def count_required_entries(survey: Survey, locked: Bytes) -> int:
    """Return the minimum k: the `locked` colours, plus a transparent and an opaque entry where required."""
    fixed = _get_fixed_entries(survey, locked)
    return max(len(fixed) + int(survey.has_opaque and fixed[:, 3].max(initial=0) < 255), 2)


def _get_fixed_entries(survey: Survey, locked: Bytes) -> Bytes:
    """Return the `locked` colours, plus a transparent entry if any pixel is fully transparent."""
    transparent = _TRANSPARENT_ENTRY[: survey.has_transparent]
    return deduplicate_colours(np.concatenate([locked, transparent])) if len(locked) else transparent


def _temper_weights(survey: Survey) -> Survey:
    """Reduce the relative weight of common colours, since perceived quality depends on the worst regions."""
    weights = survey.weights**_WEIGHT_EXPONENT
    return replace(survey, weights=weights * (survey.weights.sum() / weights.sum()))


def _compute_objective(colours: WeightedColours, palette: Bytes, space: str) -> float:
    _, costs = colours.find_nearest(to_points(palette, space))
    return float((colours.weights * costs).sum()) + colours.scatter


def _build_run(
    survey: Survey, palettes: Bytes, objectives: list[float], events: list[Event], stop: Stop = Stop.CONVERGED
) -> Run[Step]:
    """Return a run of read-only `palettes` (n_steps, k, 4), without alpha if nothing needs it."""
    palettes = palettes[..., : 4 if survey.channel_count == 4 or palettes[..., 3].min() < 255 else 3].copy()
    palettes.flags.writeable = False
    errors = [objective / (3 * survey.pixel_count) for objective in objectives]
    return Run(tuple(map(Step, palettes, errors, events, strict=True)), stop)
