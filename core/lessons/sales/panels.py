"""The sales lesson's panels: forecast downloads, errors by degree, and interval coverage."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np

from ... import sales
from ...board import charts
from ...errors import InputError
from ...export_csv import to_csv
from ...sales import Forecast, Prediction, Step
from ...sales.model import compute_rms
from ...utils.note import Note
from ..blocks import (
    Aside,
    Block,
    Caution,
    Columns,
    Controls,
    Download,
    ProgressBar,
    escape_markdown,
    format_markdown_table,
)
from ..number_format import format_number
from .captions import SIGNIFICANT_DIGITS, describe_seasons, format_x, get_error_tolerance, summarise_coverage
from .lesson import Sales

BACK_TEST_COUNT = 8  # cut-offs at which the forecasts and the bands are evaluated


def build_forecast_panel(lesson: Sales, _: Step) -> Iterator[Block]:
    result = lesson.compute_forecast(lesson.series.x[-1])
    default = lesson.compute_default_forecast(result)
    first, last = (format_x(result.series, x) for x in result.future_x[[0, -1]])
    blocks: list[Block] = [
        lesson.translate("forecast.default", count=len(result.past_x), first=first, last=last),
        describe_seasons(lesson, result.series, default.seasons),
        _create_download(lesson, "forecast", default, primary=True),
        *_create_note_blocks(lesson, default.notes),
    ]
    if count := len(lesson.drawn_points):
        blocks.insert(1, Caution(lesson.translate("forecast.drawn", count=count)))
    if len(lesson.series.excluded_points) or (
        lesson.setting_values["keep_outliers"] and lesson.points.is_private
    ):
        blocks.append(Controls(["keep_outliers"]))
    yield Columns([blocks, [_plot_forecast(lesson, result, "forecast", default)]], [2, 3])
    yield Columns([_compare_methods(lesson), _describe_polynomial(lesson, result)])
    if lesson.is_example:
        yield Aside(lesson.translate("dataset_description"))


def _compare_methods(lesson: Sales) -> Iterator[Block]:
    yield lesson.translate("forecast.rationale")
    if back_tests := [result for result in _run_back_tests(lesson) if len(result.actual)]:
        residuals = []
        for result in back_tests:
            forecasts = lesson.compute_default_forecast(result).forecast, result.run.last.forecast
            residuals.append(np.array([*forecasts, result.baseline]) - result.actual)
        errors = compute_rms(np.hstack(residuals).T)
        default, curve, baseline = (
            format_number(error * (error > get_error_tolerance(lesson.series)), SIGNIFICANT_DIGITS)
            for error in errors
        )
        name = lesson.translate(f"/{back_tests[-1].baseline_key}")
        yield lesson.translate(
            "forecast.back_test_errors", default=default, curve=curve, name=name, baseline=baseline
        )


def _describe_polynomial(lesson: Sales, result: Forecast) -> Iterator[Block]:
    yield lesson.translate("forecast.polynomial", degree=result.run.last.number)
    if lesson.setting_values["seasonal"]:
        yield Aside(describe_seasons(lesson, result.series, result.seasons))
    yield from _create_note_blocks(lesson, result.notes[len(result.series.notes) :])
    yield _create_download(lesson, "polynomial", result)
    if len(lesson.result.actual):
        yield _create_download(lesson, "test", lesson.result)


def _create_download(
    lesson: Sales, name: str, result: Forecast | Prediction, primary: bool = False
) -> Download:
    label, file_name = lesson.translate(f"download.{name}"), f"fitscope-{name}.csv"
    amount_name = lesson.axes.axis_names[1]
    return Download(
        label, lambda: to_csv(result.to_columns(lesson.language, amount_name)), file_name, primary
    )


def build_degrees_panel(lesson: Sales, _: Step) -> Iterator[Block]:
    if not len(lesson.result.actual):
        yield lesson.translate("degrees.untested")
        return
    max_degree = lesson.degree_sweep.run.last.number
    results = [
        lesson.compute_forecast(lesson.cutoff, degree=max_degree, seasonal=seasonal, back_tests=False)
        for seasonal in (False, True)
    ]
    columns = {
        lesson.translate(f"degrees.{part}.{'seasonal' if result.seasons else 'plain'}"): [
            getattr(step, f"{part}_error") for step in result.run.steps
        ]
        for part in ("past", "future")
        for result in results
    }
    degrees = range(max(map(len, columns.values())))
    rows = [
        [str(degree), *(_format_error_cell(errors, degree) for errors in columns.values())]
        for degree in degrees
    ]
    name, error = lesson.translate(f"/{lesson.result.baseline_key}"), lesson.result.baseline_error or 0.0
    explanation = lesson.translate(
        "degrees.explanation", name=name, error=format_number(error, SIGNIFICANT_DIGITS)
    )
    table = format_markdown_table([lesson.translate("degrees.degree"), *columns], rows)
    yield Columns([[explanation], [table]], [2, 3])


def _format_error_cell(errors: list[float], degree: int) -> str:
    if degree >= len(errors):
        return ""
    text = format_number(errors[degree], SIGNIFICANT_DIGITS)
    return f"**{text}**" if degree == np.argmin(errors) else text


def build_band_panel(lesson: Sales, _: Step) -> Iterator[Block]:
    blocks: list[Block] = [lesson.translate("band.explanation")]
    steps = [result.run.last for result in _run_back_tests(lesson)]
    for name, field in (("tested", "band"), ("textbook", "textbook_band")):
        if len(is_covered := np.array([flag for step in steps for flag in getattr(step, field).is_covered])):
            label = lesson.translate(f"band.{name}", **summarise_coverage(is_covered))
            blocks.append(ProgressBar(is_covered.mean(), label))
    blocks.append(Aside(lesson.translate("band.back_tests", count=sales.get_default_horizon(lesson.series))))
    blocks += _create_note_blocks(lesson, lesson.result.notes)
    yield Columns([blocks, [_plot_forecast(lesson, lesson.result, "band")]], [2, 3])


def _run_back_tests(lesson: Sales) -> Iterator[Forecast]:
    """Yield forecasts from cut-offs spread over the second half of the series."""
    x, horizon = lesson.series.x, sales.get_default_horizon(lesson.series)
    for cutoff in np.unique(x[np.linspace(len(x) // 2, len(x) - 1 - horizon, BACK_TEST_COUNT).astype(int)]):
        with suppress(InputError):  # such as a cut-off before a long gap
            yield lesson.compute_forecast(cutoff, horizon=horizon)


def _create_note_blocks(lesson: Sales, notes: Iterable[Note]) -> list[Aside]:
    return [Aside(escape_markdown(note.sentence(lesson.language))) for note in notes]


def _plot_forecast(
    lesson: Sales, result: Forecast, panel: str, default: Prediction | None = None
) -> charts.Chart:
    """Plot the forecast after an equal length of history, with `default`'s band or else the polynomial's."""
    series, step = result.series, result.run.last
    start = max(len(result.past_x) - max(len(result.future_x), 12), 0)
    stride = len(result.future_x) // 1000 + 1

    def to_axis_values(x: np.ndarray) -> np.ndarray | list[str]:
        return sales.to_dates(x).astype(str).tolist() if series.is_date else x

    def create_line(
        y: np.ndarray, name: str, colour: str, dash: str = "solid", **options: object
    ) -> charts.Trace:
        x = to_axis_values(result.future_x[: len(y) : stride])
        return charts.create_line_trace(x, y[::stride], lesson.translate(name), colour, dash, **options)

    no_line: charts.Trace = {"line": {"width": 0}, "hoverinfo": "skip"}
    band, visible = default or step.band, slice(start, None, stride)
    traces = [
        create_line(band.low, "legend.band", "accent", showlegend=False, **no_line),
        create_line(band.high, "legend.band", "accent", fill="tonexty", fillcolor="#7460e033", **no_line),
        charts.create_scatter_trace(
            to_axis_values(series.x[visible]), series.t[visible], lesson.translate("/forecast.column.actual")
        ),
        create_line(step.forecast, "legend.polynomial", "ink", "dot" if default else "solid"),
    ]
    if default:
        traces.append(create_line(default.forecast, "legend.default", "c4"))
        excluded_x = series.excluded_points[:, 0]
        is_visible = (series.x[start] < excluded_x) & (excluded_x < result.future_x[0])
        if is_visible.any():
            x, t = series.excluded_points[is_visible].T
            trace = charts.create_scatter_trace(to_axis_values(x), t, lesson.translate("mark.excluded"))
            marker = {"symbol": "circle-open", "size": 14, "color": "c5", "line": {"width": 2}}
            traces.append(trace | {"marker": marker})
    else:
        low, high = step.textbook_band.low, step.textbook_band.high
        traces.append(create_line(low, "legend.textbook", "accent", "dash"))
        traces.append(create_line(high, "legend.textbook", "accent", "dash", showlegend=False))
    xaxis = {"type": "date" if series.is_date else "linear"}
    return charts.create_trace_chart(
        panel, lesson.translate(f"panel.{panel}"), traces, lesson.axes.axis_names, 340, xaxis=xaxis
    )


PANELS = {"forecast": build_forecast_panel, "degrees": build_degrees_panel, "band": build_band_panel}
