"""Search for the k or the `looks` that just meets a goal: a minimum PSNR or a maximum file size.

Each candidate is measured on its actual pixels or encoded file. Quality and size are almost, but not
strictly, monotonic in both parameters, so the guarantee is that the result meets the goal and that its
neighbour does not. An `InputError` has the value `picture`: the index of the image furthest from the goal,
among those that share the palette.
"""

import math
from collections.abc import Callable, Sequence

from ..errors import InputError
from .candidate import Candidate
from .rate_distortion.rate_weight import ZERO_WEIGHT_LOOKS

# The search variable is the loss, ZERO_WEIGHT_LOOKS - looks. Its maximum is well outside the option's range,
# but still gives better quality than a handful of colours.
_MIN_LOSS, _MAX_LOSS = ZERO_WEIGHT_LOOKS - 100, 260
_MAX_ADDED_ERROR = 0.2  # the relative error that a size limit may add
Quantiser = Callable[[int], Candidate]  # takes k, looks or a loss
Margin = Callable[[Candidate], float]  # by how much a candidate meets a goal; negative if it fails


def find_min_k_for_quality(quality: float, quantise: Quantiser, min_k: int, max_k: int) -> Candidate:
    """Return the candidate with the smallest k in [`min_k`, `max_k`] whose PSNR reaches `quality` dB."""

    def get_margin(candidate: Candidate) -> float:
        return min(candidate.quality - quality, 60)

    if get_margin(best := quantise(max_k)) < 0:
        best_quality, worst_index = math.floor(10 * best.quality) / 10, best.errors.index(max(best.errors))
        raise InputError(
            "image.cannot_reach_quality", k=max_k, best=best_quality, quality=quality, picture=worst_index
        )
    return _find_min_k(quantise, get_margin, best, min_k, max_k)[0]


def find_max_k_for_size(
    max_bytes: int, quantise: Quantiser, min_k: int, max_k: int, oversized: Sequence[Candidate] = ()
) -> Candidate:
    """Return the candidate with the largest k in [`min_k`, `max_k`] whose files fit in `max_bytes`.

    If none does, the `InputError` reports the smallest candidate of acceptable error, including the
    `oversized` ones from an earlier search.
    """

    def get_margin(candidate: Candidate) -> float:
        return max_bytes - candidate.byte_count

    if get_margin(best := quantise(max_k)) >= 0:
        return best
    get_error_margin = _make_error_margin(best)
    smallest, min_k = _find_min_k(quantise, get_error_margin, best, min_k, max_k)
    if get_margin(smallest) < 0:
        acceptable = [c for c in (smallest, best, *oversized) if get_error_margin(c) >= 0]
        sizes = [*map(len, max(acceptable, key=get_margin).files)]
        raise InputError(
            "image.cannot_fit", smallest=max(sizes), limit=max_bytes, picture=sizes.index(max(sizes))
        )
    result = _search_boundary(quantise, get_margin, smallest, min_k, max_k, get_margin(best))[0]
    return result if get_error_margin(result) >= 0 else smallest


def find_max_looks_for_size(
    max_bytes: int, quantise_with_looks: Quantiser, quantise_with_k: Quantiser, min_k: int, max_k: int
) -> Candidate:
    """Return the candidate with the highest `looks` that fits in `max_bytes`, or else search over k."""

    def get_margin(candidate: Candidate) -> float:
        return math.log(max_bytes / candidate.byte_count)

    def quantise_with_loss(loss: int) -> Candidate:
        return quantise_with_looks(ZERO_WEIGHT_LOOKS - loss)

    if get_margin(best := quantise_with_loss(_MIN_LOSS)) >= 0:
        return best
    get_error_margin, loss = _make_error_margin(best), _MAX_LOSS
    if get_error_margin(worst := quantise_with_loss(loss)) < 0:
        worst, loss = _search_boundary(
            quantise_with_loss, get_error_margin, best, _MIN_LOSS, loss, get_error_margin(worst)
        )
    if get_margin(worst) < 0:
        return find_max_k_for_size(max_bytes, quantise_with_k, min_k, max_k, [worst])
    return _search_boundary(quantise_with_loss, get_margin, worst, loss, _MIN_LOSS, get_margin(best))[0]


def _make_error_margin(best: Candidate) -> Margin:
    """Measure from `best`, so that error due to other options, such as a small k, does not count."""
    return lambda candidate: best.relative_error + _MAX_ADDED_ERROR - candidate.relative_error


def _find_min_k(
    quantise: Quantiser, get_margin: Margin, best: Candidate, min_k: int, max_k: int
) -> tuple[Candidate, int]:
    if (fail_margin := get_margin(smallest := quantise(min_k))) >= 0:
        return smallest, min_k
    return _search_boundary(quantise, get_margin, best, max_k, min_k, fail_margin)


def _search_boundary(
    quantise: Quantiser, get_margin: Margin, best: Candidate, passing: int, failing: int, fail_margin: float
) -> tuple[Candidate, int]:
    """Narrow the bracket from `passing` to `failing`, and return the last passing candidate and its value.

    `best` is the candidate at `passing`. Margins are nearly linear in the value's logarithm, so regula falsi
    needs fewer evaluations than bisection. The margin of an end that is retained twice in a row is halved, so
    that it cannot stall the search (the Illinois method).
    """
    pass_margin, previous_passed = get_margin(best), None
    while abs(passing - failing) > 1:
        fraction = pass_margin / (pass_margin - fail_margin) if pass_margin else 0.1
        estimate = passing * (failing / passing) ** fraction
        value = min(max(round(estimate), min(passing, failing) + 1), max(passing, failing) - 1)
        margin = get_margin(candidate := quantise(value))
        passed = margin >= 0
        damping = 0.5 if passed == previous_passed else 1
        if passed:
            best, passing, pass_margin, fail_margin = candidate, value, margin, fail_margin * damping
        else:
            failing, fail_margin, pass_margin = value, margin, pass_margin * damping
        previous_passed = passed
    return best, passing
