"""Formatting of a fitted polynomial with the fewest digits that reproduce its curve."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.polynomial import polyval

from .features import format_power
from .polynomial import Step

TOLERANCE = 1e-4  # relative to the curve's range at the data: less than a pixel
MAX_UNSHIFTED_DIGITS = 9  # if powers of x need more, a shifted variable is more readable


@dataclass(frozen=True)
class Equation:
    """f = Σ coefficientsₘ·uᵐ, with u = (x − centre) / scale. u is x unless `is_shifted`."""

    coefficients: tuple[float, ...]
    centre: float = 0.0
    scale: float = 1.0
    faithful: bool = True  # False if 17 digits are too few, as for a high degree on clustered x

    @property
    def is_shifted(self) -> bool:
        return (self.centre, self.scale) != (0, 1)

    @property
    def text(self) -> str:
        name = "u" if self.is_shifted else "x"
        terms = [_format_signed(c) + format_power(name, m) for m, c in enumerate(self.coefficients) if c]
        expression = re.sub(r"^− ", "−", " ".join(terms).removeprefix("+ ")) or "0"
        shift = f",  u = (x {_format_signed(-self.centre)}) / {_format_number(self.scale)}"
        return f"f(x) = {expression}{shift if self.is_shifted else ''}"


def equation(step: Step) -> Equation:
    """Return the polynomial of `step` in powers of x, or of a shifted u if x needs too many digits.

    The result reproduces `step.predict` over the range of the training data.
    """
    basis, term_count = step.basis, step.number + 1
    x = np.append(np.linspace(basis.low, basis.high, 201), basis.nodes)
    f = step.predict(x)
    f_at_data = step.predict([basis.low, basis.high, *basis.nodes])
    extent, level = np.ptp(f_at_data), abs(f_at_data[0])
    min_tolerance = TOLERANCE * (extent if extent > 1e-13 * level else level)  # constant up to rounding
    tolerances = np.maximum(min_tolerance, TOLERANCE * np.abs(f - f_at_data[0]))  # larger off the plot

    half_range = (basis.high - basis.low) / 2 or 1.0
    decimals = 1 - int(np.floor(np.log10(half_range)))
    shift = round(basis.low + half_range, decimals), round(half_range, decimals)
    with np.errstate(all="ignore"):  # powers of x may overflow, and then fail the comparison
        for (centre, scale), max_digits in (((0.0, 1.0), MAX_UNSHIFTED_DIGITS), (shift, 17)):
            exact = basis.to_monomials(centre, scale)[:term_count, :term_count] @ step.coefficients
            u = (x - centre) / scale
            term_sizes = np.abs(exact) * np.abs(u).max() ** np.arange(term_count)
            exact[term_sizes < min_tolerance * 1e-6] = 0  # rounding noise
            for digits in range(3, max_digits + 1):
                rounded = tuple(float(f"{c:.{digits}g}") for c in exact)
                if np.all(np.abs(polyval(u, rounded) - f) <= tolerances):
                    return Equation(rounded, centre, scale)
    return Equation(rounded, centre, scale, faithful=False)


def _format_signed(value: float) -> str:
    return f"{'−' if value < 0 else '+'} {_format_number(abs(value))}"


def _format_number(value: float) -> str:
    return repr(value).removesuffix(".0")
