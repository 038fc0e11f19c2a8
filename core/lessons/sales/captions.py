"""Captions and other text for the sales lesson."""

from typing import Any

import numpy as np

from ...board.renderer import Arithmetic, Equation, RunRenderer
from ...board.scene import join_sentences
from ...run import Floats
from ...sales import Forecast, Series, Step
from ..arithmetic import format_calculation, format_rounded
from ..number_format import format_number

SIGNIFICANT_DIGITS = 4


def format_x(series: Series, x: float) -> str:
    """Return `x` as text, at the precision of the series' spacing."""
    return series.format_x(x) if series.is_date else format_number(x, 9)


def get_error_tolerance(series: Series) -> float:
    """Return the magnitude below which an error is floating-point rounding."""
    return 1e-11 * float(np.abs(series.t).max())


def summarise_coverage(is_covered: np.ndarray) -> dict[str, float]:
    return {"covered": int(is_covered.sum()), "total": len(is_covered), "coverage": float(is_covered.mean())}


def _zero_roundoff(series: Series, value: float) -> float:
    return value if abs(value) > get_error_tolerance(series) else 0.0


def build_caption(lesson: RunRenderer[Any], result: Forecast, step: Step) -> str:
    series = result.series
    if step.future_error is None:
        value = format_rounded(_zero_roundoff(series, step.forecast[-1]))
        end = format_x(series, result.future_x[-1])
        return lesson.translate("caption.beyond", degree=step.number, end=end, value=value)
    error = format_rounded(_zero_roundoff(series, step.future_error))
    return lesson.translate("caption.test_error", degree=step.number, error=error)


def build_arithmetic(
    lesson: RunRenderer[Any],
    result: Forecast,
    step: Step,
    shows_textbook_band: bool,
    default_error: float | None,
) -> Arithmetic:
    series = result.series

    def create_rms_equation(error: float, count: int) -> Equation:
        error = _zero_roundoff(series, error)
        squares, root = format_calculation(error, lambda squares: np.sqrt(squares / count), error**2 * count)
        return Equation(f"RMS = √({squares} / {count}) = {root}")

    items: Arithmetic = [
        lesson.translate("arithmetic.past", cutoff=format_x(series, result.past_x[-1])),
        create_rms_equation(step.past_error, len(result.past_x)),
    ]
    if step.future_error is None or result.baseline_error is None:
        return items
    baseline = lesson.translate(f"/{result.baseline_key}")
    baseline_error, default = (
        format_rounded(_zero_roundoff(series, error)) for error in (result.baseline_error, default_error or 0)
    )
    items += [
        lesson.translate("arithmetic.future"),
        create_rms_equation(step.future_error, len(result.actual)),
        lesson.translate("arithmetic.baseline", name=baseline, error=baseline_error, default=default),
    ]
    bands = {"band": step.band} | ({"textbook": step.textbook_band} if shows_textbook_band else {})
    for name, band in bands.items():
        if len(band.is_covered):
            max_half_width = (band.high - step.forecast[: len(band.high)]).max()
            width = format_rounded(_zero_roundoff(series, max_half_width), 2)
            coverage = summarise_coverage(band.is_covered)
            items.append(lesson.translate(f"arithmetic.{name}", width=width, **coverage))
    return items


def describe_seasons(lesson: RunRenderer[Any], series: Series, fitted: tuple[str, ...]) -> str:
    """Return a paragraph on which of the series' candidate seasons are in `fitted`."""
    sentences = []
    for cycle in reversed(series.cycles):
        status = "fitted" if cycle.name in fitted else "absent"
        sentences.append(lesson.translate(f"seasons.{cycle.name}.{status}", steps=cycle.length))
    return join_sentences(sentences or [lesson.translate("seasons.none")], lesson.language)


def describe_result(lesson: RunRenderer[Any], result: Forecast, degree_sweep: Forecast) -> list[str]:
    """Return the forecast's first two notes or, if it has none, which degree forecasts best."""
    if notes := result.notes:
        return [note.sentence(lesson.language) for note in notes[:2]]
    if not len(result.actual):
        return [lesson.translate("stop.untested")]
    tolerance = get_error_tolerance(result.series)
    past, future = np.array([(step.past_error, step.future_error) for step in degree_sweep.run.steps]).T
    best_degree = int(np.argmax(future <= future.min() + tolerance))
    overfits = future[-1] > future[best_degree] + tolerance and past[-1] < past[best_degree] - tolerance
    key = "stop.overfit" if overfits else "stop.best"
    return [lesson.translate(key, best=best_degree, max_degree=len(past) - 1)]


def describe_point(lesson: RunRenderer[Any], series: Series, step: Step, index: int, point: Floats) -> str:
    """Describe the curve's `point`, whose `index` counts the fitted points and then the forecast ones."""
    values = {"x": format_x(series, point[0]), "f": format_number(point[1])}
    future_index = index - len(step.fitted)
    if future_index < 0:
        sentences = [lesson.translate("probe.fitted", **values)]
    elif future_index < len(step.band.low):
        bounds = {
            "low": format_number(step.band.low[future_index]),
            "high": format_number(step.band.high[future_index]),
        }
        sentences = [lesson.translate("probe.band", **values, **bounds)]
    else:
        sentences = [lesson.translate("probe.forecast", **values)]
    if index < len(series.t):
        sentences.append(lesson.translate("probe.actual", t=format_number(series.t[index])))
    return join_sentences(sentences, lesson.language)
