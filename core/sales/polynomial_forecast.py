"""Sales forecasting: fit the points up to a cut-off, forecast the rest, and measure the error.

Model   f(x) = a polynomial of degree M + a seasonal term, by least squares. The steps are the degrees.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.polynomial import Legendre
from numpy.typing import NDArray

from .. import checks, polynomial
from ..data import load_cafe_turnover
from ..errors import InputError
from ..numerics import student_t
from ..run import Floats, Run, Stop
from ..text import translate
from ..utils.note import Note
from .band import COVERAGE, estimate_half_widths
from .model import compute_rms, fit_all_degrees
from .outliers import find_refunds
from .seasons import compute_fourier_terms, forecast_seasonal_naive, get_identifiable_cycles
from .series import Series, make_series

MIN_HISTORY_LENGTH = 4
MAX_HORIZON = 1_000
TEXTBOOK = (compute_fourier_terms, fit_all_degrees, polynomial.solve_least_squares)


@dataclass(frozen=True)
class Band:
    """A prediction interval for the first `len(low)` points of a forecast."""

    low: Floats
    high: Floats
    is_covered: NDArray[np.bool_]  # for each of those with an actual value, whether it is inside


@dataclass(frozen=True)
class Step:
    number: int  # the degree
    trend: Legendre  # the polynomial alone, as a function of `Series.to_position`
    fitted: Floats  # at past_x
    forecast: Floats  # at future_x
    past_error: float  # root mean square
    future_error: float | None  # None if no point follows the cut-off
    band: Band  # from back-tests; it ends at the longest horizon that could be tested
    textbook_band: Band  # the 95% prediction interval, which assumes that the model is correct
    kind: str = "exact"  # least squares, without ridge


@dataclass(frozen=True)
class Forecast:
    series: Series
    run: Run[Step]
    past_x: Floats
    future_x: Floats
    actual: Floats  # the observed values at `future_x[: len(actual)]`
    seasons: tuple[str, ...]  # the names of the cycles in the seasonal term
    baseline_key: str  # the catalogue key of its name, such as "Same as last year"
    baseline: Floats  # at future_x
    baseline_error: float | None
    notes: tuple[Note, ...]

    def to_columns(self, language: str = "en", name: str = "") -> dict[str, np.ndarray]:
        """Return the last degree's forecast for `export_csv.to_csv`. `name` is the forecast quantity."""
        step, count = self.run.last, len(self.future_x)
        values = {"forecast": step.forecast, "low": step.band.low, "high": step.band.high}
        if len(self.actual):
            values["actual"] = self.actual
        padded = {key: np.append(column, [np.nan] * (count - len(column))) for key, column in values.items()}
        table = build_csv_columns(self.series.to_original_type(self.future_x), padded, language, name)
        return table | {translate(self.baseline_key, language): round_amounts(self.baseline, self.baseline)}


def build_csv_columns(
    x: np.ndarray, values: dict[str, Floats], language: str, name: str
) -> dict[str, np.ndarray]:
    """Return `x` and the rounded `values` under translated headings. `name` is the forecast quantity."""
    headings = {key: translate(f"forecast.column.{key}", language) for key in values}
    if name:
        headings["forecast"] = translate("forecast.column.named_forecast", language, name=name)
    rounded = {headings[key]: round_amounts(column, values["forecast"]) for key, column in values.items()}
    return {translate(f"forecast.column.{'date' if x.dtype.kind == 'M' else 'x'}", language): x, **rounded}


def round_amounts(amounts: Floats, reference: Floats) -> Floats:
    """Round to two decimals, or to more if a typical `reference` needs them for four significant digits."""
    magnitudes = np.abs(reference[reference != 0])
    decimals = 3 - int(np.floor(np.log10(np.median(magnitudes)))) if len(magnitudes) else 0
    return np.array([round(amount, max(decimals, 2)) for amount in amounts.tolist()]) + 0.0  # avoids −0.0


@cache
def load_cafes() -> Series:
    """Return Australia's monthly turnover of cafés and restaurants, April 1982 to September 2017."""
    series = make_series(*load_cafe_turnover())
    series.x.flags.writeable = series.t.flags.writeable = False  # all sessions share the cached arrays
    return series


def get_default_horizon(series: Series) -> int:
    """Return two of the longest cycles, in steps, but at most a quarter of the series."""
    step_count = 2 * series.cycles[0].length if series.cycles else MAX_HORIZON
    return max(round(min(step_count, len(series.x) / 4, MAX_HORIZON)), 1)


def forecast_polynomial(
    series: Series,
    cutoff: float | None,
    degree: int,
    *,
    seasonal: bool = False,
    horizon: int | None = None,
    ahead: int = 0,
    back_tests: bool = True,
) -> Forecast:
    """Fit each degree up to `degree` to the points with x ≤ `cutoff` (all if None), and forecast the rest.

    `horizon` limits the number of test points after the cut-off. `ahead` is the number of steps past the last
    date; without test points it defaults to `get_default_horizon`. `back_tests=False` is much faster, but
    gives only `textbook_band`.
    """
    degree = checks.validate_integer("degree", degree, 0, polynomial.MAX_DEGREE)
    n = len(series.x)
    if cutoff is not None:
        n = int(np.searchsorted(series.x, checks.validate_numbers(cutoff, "cutoff"), "right"))
    if n < MIN_HISTORY_LENGTH:
        raise InputError("forecast.cutoff_too_early", minimum=MIN_HISTORY_LENGTH)
    end = None if horizon is None else n + checks.validate_integer("horizon", horizon, 1)
    t, actual = series.t[:n], series.t[n:end]
    ahead = checks.validate_integer("ahead", ahead, 0, MAX_HORIZON)
    ahead = ahead or (0 if len(actual) else get_default_horizon(series))
    future_x = np.append(series.x[n:end], series.get_future_x(ahead))
    past, future = series.to_position(series.x[:n]), series.to_position(future_x)
    if past[-1] <= 0 or future[-1] > 1e6 * past[-1]:
        raise InputError("forecast.too_far")

    cycles = get_identifiable_cycles(series, past[-1]) if seasonal else ()
    past_terms, future_terms = compute_fourier_terms(cycles, past), compute_fourier_terms(cycles, future)
    fits = fit_all_degrees(past, past_terms, t, degree)
    fitted, predicted = fits.predict(past, past_terms).T, fits.predict(future, future_terms).T
    if np.abs(predicted).max() >= checks.MAX_MAGNITUDE**3:
        raise InputError("fit.prediction_overflow")
    leverage = fits.compute_leverage(future, future_terms).T
    cycle_length, horizons = cycles[0].length if cycles else 0, future - past[-1]
    half_widths = (
        estimate_half_widths(past, past_terms, t, fits.degree, horizons, cycle_length) if back_tests else []
    )
    lower_bound = 0 if np.all((t >= 0) | find_refunds(t)) else -np.inf

    def build_step(m: int) -> Step:
        trend = Legendre(fits.coefficients[fits.seasonal_column_count :, m][: m + 1], domain=[0, fits.end])
        f, error = predicted[m], float(compute_rms(fitted[m] - t))
        dof = n - fits.seasonal_column_count - m - 1  # residual degrees of freedom
        critical_value = student_t.compute_critical_value(COVERAGE, dof)
        textbook_band = _build_band(f, critical_value * error * np.sqrt(n / dof * (1 + leverage[m])), actual)
        band = _build_band(f, half_widths[m] if m < len(half_widths) else np.empty(0), actual, lower_bound)
        return Step(m, trend, fitted[m], f, error, compute_forecast_error(f, actual), band, textbook_band)

    run = Run(tuple(map(build_step, range(fits.degree + 1))), Stop.CONVERGED)
    notes = list(series.notes)
    if seasonal and not cycles:
        notes.append(Note("forecast.season_too_short" if series.cycles else "forecast.no_season"))
    if run.last.number < degree:
        notes.append(Note("forecast.degree_lowered", {"degree": run.last.number}))
    if (count := len(run.last.band.low)) < len(future):
        notes.append(Note("forecast.band_ends", {"count": count}) if count else Note("forecast.no_band"))
    name, baseline = forecast_seasonal_naive(series, past, future)
    return Forecast(
        series, run, series.x[:n], future_x, actual, tuple(cycle.name for cycle in cycles),
        f"forecast.baseline.{name}", baseline, compute_forecast_error(baseline, actual), tuple(notes),
    )  # fmt: skip


def _build_band(predicted: Floats, half_width: Floats, actual: Floats, lower_bound: float = -np.inf) -> Band:
    """Return `predicted` ± `half_width`. It goes below `lower_bound` only as far as `predicted` does."""
    centre = predicted[: len(half_width)]
    low = np.maximum(centre - half_width, np.minimum(centre, lower_bound))
    high = centre + half_width
    n = min(len(centre), len(actual))
    tolerance = 1e-12 * np.abs(actual[:n])  # so that a zero-width band covers an exact forecast
    is_covered = (low[:n] - tolerance <= actual[:n]) & (actual[:n] <= high[:n] + tolerance)
    return Band(low, high, is_covered)


def compute_forecast_error(predicted: Floats, actual: Floats) -> float | None:
    """Return the RMS error over the first `len(actual)` points, or None if `actual` is empty."""
    return float(compute_rms(predicted[: len(actual)] - actual)) if len(actual) else None
