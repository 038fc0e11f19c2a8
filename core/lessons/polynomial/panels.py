"""The polynomial panels: coefficients, validation error, the ridge path, and bias against variance."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ... import validation
from ...board import charts, drawing
from ...board.layers import Path
from ...board.theme import get_group_colour
from ...datasets import Curve
from ...equation import equation
from ...polynomial import MAX_DEGREE, Step
from ...run import Floats
from ..blocks import Block, Code, Columns, format_markdown_table
from ..number_format import format_number
from .lesson import PolynomialLesson

MAX_COLUMNS = 8
MIN_SWEEP_DEGREE = 12  # high enough for the variance to dominate
REFIT_COUNT = 30


def render_coefficients_panel(lesson: PolynomialLesson, current: Step) -> Iterator[Block]:
    """Tabulate the weights of the `current` step and of some lower degrees."""
    fitted_equation = equation(current)
    yield lesson.translate("coefficients.equation" if fitted_equation.faithful else "coefficients.unfaithful")
    yield Code(fitted_equation.text)
    yield " ".join([lesson.translate("coefficients.table"), *lesson.describe_date_unit()])
    degrees = np.unique(np.linspace(0, current.number, MAX_COLUMNS).round().astype(int))
    steps = [lesson.steps[degree] for degree in degrees]
    rows = [
        [f"$w_{{{m}}}$", *(format_number(step.weights[m]) if m <= step.number else "" for step in steps)]
        for m in range(current.number + 1)
    ]
    rows.append(
        ["$E_D$", *(f"**{format_number(lesson.zero_error_roundoff(step.error))}**" for step in steps)]
    )
    yield format_markdown_table(["", *(f"M = {step.number}" for step in steps)], rows)


def render_validation_panel(lesson: PolynomialLesson, _: Step) -> Iterator[Block]:
    """Compare every degree, so that the best one does not depend on the degree that is selected."""
    values = lesson.setting_values
    errors = validation.errors_by_degree(
        lesson.x, lesson.t, MAX_DEGREE, ridge=values["ridge"], seed=values["seed"]
    )
    min_error = errors.cross_validated[errors.best]
    error, test_count = format_number(min_error, 3), len(errors.test_rows)
    yield lesson.translate("validation.text", best=errors.best, error=error, count=test_count)
    styles = {"training": ("c0", "solid"), "held_out": ("c2", "dot"), "cross_validated": ("c1", "dash")}
    traces = [
        _create_degree_trace(getattr(errors, name), lesson.translate(f"validation.{name}"), *style)
        for name, style in styles.items()
    ]
    star = {"color": "accent", "symbol": "star", "size": 16}
    traces.append(
        charts.create_scatter_trace(
            [errors.best], [min_error], lesson.translate("validation.best"), marker=star
        )
    )
    # Errors above twice that of a constant fit are clipped, since their size is irrelevant.
    yaxis = {"range": [0, 2 * errors.cross_validated[0] or 1]}
    title = lesson.translate("panel.validation")
    axis_names = lesson.translate("degree"), lesson.translate("metric.rms")
    yield charts.create_trace_chart("validation", title, traces, axis_names, xaxis={"dtick": 1}, yaxis=yaxis)


def _create_degree_trace(values: Floats, name: str, colour: str, dash: str) -> charts.Trace:
    return charts.create_line_trace(np.arange(len(values)), values, name, colour, dash, mode="lines+markers")


def render_ridge_panel(lesson: PolynomialLesson, _: Step) -> Iterator[Block]:
    degree, ridge = lesson.run.last.number, lesson.setting_values["ridge"]
    if degree == 0:
        yield lesson.translate("ridge.none")
        return
    yield lesson.translate("ridge.text")
    ridges, path = validation.DEFAULT_RIDGES, validation.ridge_path(lesson.x, lesson.t, degree)
    weights = np.transpose([step.working[1:] for step in path])
    traces = [
        charts.create_line_trace(ridges, a, f"a{m + 1}", get_group_colour(m)) for m, a in enumerate(weights)
    ]
    rms = [
        charts.create_line_trace(
            ridges, [step.rms for step in path], lesson.translate("validation.training"), "c0"
        )
    ]
    ridge_line = {"type": "line", "x0": ridge, "x1": ridge, "yref": "paper", "y0": 0, "y1": 1}
    layout: dict[str, Any] = {
        "xaxis": {"type": "log", "exponentformat": "power"},
        "shapes": [ridge_line | {"line": {"color": "accent", "dash": "dot"}}] if ridge else [],
        "showlegend": False,
    }
    # At a high degree the weights at the smallest λ would flatten all the rest.
    y_limit = 1.1 * np.abs(weights[:, np.array(ridges) >= min(ridge or 1, 1e-3)]).max() or 1
    title, weights_label, error_label = map(lesson.translate, ("panel.ridge", "ridge.weights", "metric.rms"))
    weights_chart = charts.create_trace_chart(
        "ridge", title, traces, ("λ", weights_label), yaxis={"range": [-y_limit, y_limit]}, **layout
    )
    error_chart = charts.create_trace_chart("ridge-error", error_label, rms, ("λ", error_label), **layout)
    yield Columns([[weights_chart], [error_chart]])


def compute_refits(
    lesson: PolynomialLesson, true_function: Curve
) -> tuple[Floats, list[validation.BiasVariance]]:
    """Return a grid over the example's x, and each degree's fits to new samples, evaluated on it."""
    noiseless = lesson.generate_sample(with_noise=False).points
    grid = np.linspace(noiseless[0, 0], noiseless[-1, 0], 150)
    max_degree = max(MIN_SWEEP_DEGREE, lesson.run.last.number)

    def draw_sample(i: int) -> Floats:
        """Return sample `i`. Antithetic noise cancels in the mean curve, so variance adds no bias."""
        return noiseless + (-1) ** i * (lesson.generate_sample(1 + i // 2).points - noiseless)

    ridge = lesson.setting_values["ridge"]
    return grid, validation.refits(
        draw_sample, true_function, grid, max_degree, ridge=ridge, samples=REFIT_COUNT
    )


def render_bias_variance_panel(lesson: PolynomialLesson, _: Step) -> Iterator[Block]:
    if lesson.true_function is None:
        yield lesson.translate("refits.none")
        return
    grid, by_degree = compute_refits(lesson, lesson.true_function)
    degree = min(lesson.run.last.number, len(by_degree) - 1)
    current = by_degree[degree]
    values = {"bias": format_number(current.bias_squared, 3), "variance": format_number(current.variance, 3)}
    yield lesson.translate("refits.text", samples=REFIT_COUNT, degree=degree, **values)
    layers = [
        Path(drawing.join_polylines([np.column_stack([grid, f]) for f in current.curves]), "c0", width=0.4),
        Path(np.column_stack([grid, current.curves.mean(axis=0)]), "c1"),
        Path(np.column_stack([grid, lesson.true_function(grid)]), dash="dash"),
    ]
    bias, variance = np.transpose([(result.bias_squared, result.variance) for result in by_degree])
    traces = [
        _create_degree_trace(bias, lesson.translate("refits.bias"), "c1", "dash"),
        _create_degree_trace(variance, lesson.translate("refits.variance"), "c0", "dot"),
        _create_degree_trace(bias + variance, lesson.translate("refits.sum"), "ink", "solid"),
    ]
    axis_names = lesson.translate("degree"), lesson.translate("refits.error")
    yaxis = {"range": [0, 1.3 * (bias + variance)[0] or 1]}
    curves = charts.create_layer_chart(
        "refits", lesson.translate("panel.refits"), lesson.create_axes(lesson.points), layers
    )
    yield Columns(
        [[curves], [charts.create_trace_chart("trade-off", axis_names[1], traces, axis_names, yaxis=yaxis)]]
    )


PANELS = {
    "coefficients": render_coefficients_panel,
    "validation": render_validation_panel,
    "ridge": render_ridge_panel,
    "refits": render_bias_variance_panel,
}
