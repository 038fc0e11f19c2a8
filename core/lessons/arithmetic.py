"""Arithmetic in captions, printed with the fewest digits for which it still holds on a calculator."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..features import SUPERSCRIPTS
from ..run import Floats
from .number_format import SIGNIFICANT_DIGITS, format_number

MIN_DIGITS, MAX_DIGITS = 3, 12  # significant digits
ROUNDOFF_TOLERANCE = 1e-9  # relative to the operands; anything smaller is floating-point error
EQUATION_TOLERANCE = 2e-3  # relative to the range of f: about one pixel
MAX_VECTOR_LENGTH, ABBREVIATED_LENGTH = 4, 3  # a longer vector is abbreviated to its first entries


def _is_exact(value: float) -> bool:
    return abs(float(f"{value:.{SIGNIFICANT_DIGITS}g}") - value) <= 1e-12 * abs(value)


def _count_digits(value: float, digits: int) -> int:
    """Return `digits`, increased to keep an exact value (115.6) or an integer part (13453.2) intact."""
    integer_digits = len(f"{abs(value):.0f}") if abs(value) < 1e9 else 0
    return max(digits, integer_digits, SIGNIFICANT_DIGITS * _is_exact(value))


def _get_last_digit_unit(value: float, digits: int) -> float:
    return 10.0 ** (math.floor(math.log10(abs(value))) + 1 - _count_digits(value, digits)) if value else 0.0


def round_significant(values: ArrayLike, digits: int = MIN_DIGITS) -> Floats:
    flat = np.ravel(values).tolist()
    rounded = [float(f"{value:.{_count_digits(value, digits)}g}") for value in flat]
    return np.reshape(rounded, np.shape(values))


def format_rounded(values: ArrayLike, digits: int = MIN_DIGITS, *, abbreviate: bool = False) -> str:
    """Format a number or a vector. Only magnitudes outside [1e-6, 1e9) use scientific notation.

    With `abbreviate`, a vector of more than MAX_VECTOR_LENGTH entries is printed as "(1, 2, 3, …)".
    """
    if np.ndim(values):
        entries = [format_rounded(value, digits) for value in np.ravel(values).tolist()]
        if abbreviate and len(entries) > MAX_VECTOR_LENGTH:
            entries[ABBREVIATED_LENGTH:] = ["…"]
        return f"({', '.join(entries)})"
    value = float(round_significant(values, digits))
    if value == 0 or 1e-6 <= abs(value) < 1e9:
        return np.format_float_positional(value + 0.0, trim="-").replace("-", "−")
    mantissa, exponent_text = f"{value:.{MAX_DIGITS}e}".split("e")
    exponent = str(int(exponent_text)).replace("-", "⁻").translate(SUPERSCRIPTS)
    return f"{format_number(float(mantissa), MAX_DIGITS)}×10{exponent}"


def parenthesise_negative(text: str) -> str:
    """Put a negative number in parentheses, so that it can follow an operator."""
    return f"({text})" if text.startswith("−") else text


def zero_roundoff(values: ArrayLike, scale: ArrayLike | None = None) -> Floats:
    """Return `values` with 0 for entries that are negligible relative to `scale`.

    Without `scale`, they are compared with the largest entry, and short exact decimals are kept.
    """
    array = np.asarray(values, float)
    if scale is not None:
        return np.where(np.abs(array) < ROUNDOFF_TOLERANCE * np.abs(scale), 0.0, array)
    is_exact = np.reshape([_is_exact(value) for value in array.ravel().tolist()], array.shape)
    zeroed = zero_roundoff(array, np.abs(array).max())
    return np.where(is_exact & (np.abs(array) > ROUNDOFF_TOLERANCE), array, zeroed)


def format_calculation(
    result: ArrayLike, operation: Callable[..., Any], *operands: ArrayLike, digits: int = MIN_DIGITS
) -> list[str]:
    """Format `operands` and `result`, so that `operation` of the printed operands gives the result."""
    rounded_result = round_significant(result, digits)
    half_unit = np.array([_get_last_digit_unit(value, digits) / 2 for value in np.ravel(result).tolist()])
    half_unit[half_unit == 0] = ROUNDOFF_TOLERANCE * max(np.abs(operand).max() for operand in operands)
    for operand_digits in range(digits, MAX_DIGITS + 1):
        recomputed = operation(*(round_significant(operand, operand_digits) for operand in operands))
        if np.all(np.ravel(np.abs(recomputed - rounded_result)) <= half_unit * (1 + 1e-6)):
            break
    operand_texts = [format_rounded(operand, operand_digits) for operand in operands]
    return [*operand_texts, format_rounded(result, digits)]


def count_distinguishing_digits(before: ArrayLike, after: ArrayLike) -> int | None:
    """Return the digits needed to distinguish `before` from `after`; None if over SIGNIFICANT_DIGITS."""
    pairs = list(zip(np.ravel(before).tolist(), np.ravel(after).tolist(), strict=True))
    for digits in range(MIN_DIGITS, SIGNIFICANT_DIGITS + 1):
        for a, b in pairs:
            if abs(a - b) >= _get_last_digit_unit(max(abs(a), abs(b)), digits) * (1 - ROUNDOFF_TOLERANCE) > 0:
                return digits
    return None


def describe_change(before: float, after: float) -> tuple[str, dict[str, str]]:
    """Return the trend ("decreased", "increased" or "unchanged") and both values, formatted."""
    digits = count_distinguishing_digits(before, after)
    trend = "unchanged" if digits is None else "decreased" if after < before else "increased"
    digits = digits or MIN_DIGITS
    return trend, {"before": format_rounded(before, digits), "after": format_rounded(after, digits)}


def format_update(before: Floats, rate: float, direction: Floats, after: Floats) -> dict[str, str] | None:
    """Format the terms of `before` + `rate` × `direction` = `after`, or return None for a negligible change.

    A negative `rate` is printed without its sign. Long vectors are abbreviated, as in `format_rounded`.
    """
    magnitude = np.maximum(np.abs(before), np.abs(after))
    before, after = zero_roundoff(before), zero_roundoff(zero_roundoff(after, magnitude))
    is_negligible = np.abs(rate * direction) < 1e-6 * magnitude
    direction = np.where(is_negligible, 0, zero_roundoff(direction))
    after = np.where(is_negligible, before, after)
    if (digits := count_distinguishing_digits(before, after)) is None:
        return None
    sign = np.sign(rate)
    is_abbreviated = len(after) > MAX_VECTOR_LENGTH
    if is_abbreviated:  # the omitted entries must not add digits to the printed ones
        before, direction, after = (vector[:ABBREVIATED_LENGTH] for vector in (before, direction, after))
        digits = count_distinguishing_digits(before, after) or MIN_DIGITS
    texts = format_calculation(
        after, lambda w, η, g: w + sign * η * g, before, abs(rate), direction, digits=digits
    )
    if is_abbreviated:
        texts = [text.replace(")", ", …)") for text in texts]
    return dict(zip(("before", "rate", "direction", "after"), texts, strict=True))


def format_halving(error: float, digits: int = MIN_DIGITS) -> str:
    """Format "½ × total = `error`"."""
    total, half = format_calculation(error, lambda total: total / 2, 2 * error, digits=digits)
    return f"½ × {total} = {half}"


def format_linear_equation(
    weights: Floats, feature_names: Sequence[str], inputs: Floats, f_range: float = 0
) -> str:
    """Format f as in "2 − 0.5x + y", with enough digits to reproduce it at the rows of `inputs`.

    `weights` starts with the bias, and `inputs` has shape (n_samples, n_features). `f_range` is the range of
    f that the board shows; by default, its range over `inputs`.
    """
    φ = np.column_stack([np.ones(len(inputs)), inputs])
    f = φ @ weights
    tolerance = EQUATION_TOLERANCE * (f_range or max(np.ptp(f), 1e-6 * np.abs(f).max()))
    significant = np.where(np.abs(φ * weights).max(axis=0) < tolerance / 100, 0, weights)
    for digits in range(MIN_DIGITS, MAX_DIGITS + 1):
        if np.abs(φ @ round_significant(significant, digits) - f).max() <= tolerance:
            break
    terms = []
    for w, name in zip(significant, ["", *feature_names], strict=True):
        if w:
            sign, coefficient = "−" if w < 0 else "+", format_rounded(abs(w), digits)
            terms.append(f"{sign} {'' if name and coefficient == '1' else coefficient}{name}")
    first, *rest = terms or ["0"]
    return " ".join([first.removeprefix("+ ").replace("− ", "−"), *rest])
