"""The line lesson's panels: the first gradient term by term, and a comparison of learning rates."""

from collections.abc import Iterator

import numpy as np

from ...board import charts
from ...board.theme import get_group_colour
from ...line import Step
from ..blocks import Block, format_markdown_table
from ..number_format import format_number, format_vector
from .lesson import LineLesson

MAX_ROWS = 25
RATE_FRACTIONS = (0.02, 0.2, 0.7, 0.95, 1.05)  # of the largest stable rate
COMPARISON_STEP_COUNT = 60


def render_gradient_panel(lesson: LineLesson, _: Step) -> Iterator[Block]:
    first, x = lesson.steps[0], lesson.error_surface.z
    f = lesson.evaluate_curve(first, lesson.x)
    r = f - lesson.t
    terms = np.column_stack([x, lesson.t, f, r, r * x, r**2])
    rows = [[str(n), *map(format_number, row)] for n, row in enumerate(terms[:MAX_ROWS], 1)]
    if len(terms) > MAX_ROWS:
        rows.append(["⋮"] * 7)
    rows.append(["**Σ**", "", "", "", *(f"**{format_number(total)}**" for total in terms[:, 3:].sum(axis=0))])
    values = {
        "w": format_vector(first.working),
        "gradient": format_vector(first.gradient),
        "error": format_number(first.error),
    }
    yield lesson.translate("sums.text", **values)
    if lesson.setting_values["standardise"]:
        yield lesson.translate("sums.standardised")
    yield format_markdown_table(["n", "x", "t", "f(x)", "r = f(x) − t", "r·x", "r²"], rows)


def render_rates_panel(lesson: LineLesson, _: Step) -> Iterator[Block]:
    yield lesson.translate("rates.text", limit=format_number(lesson.max_stable_rate))
    traces = []
    for i, fraction in enumerate(RATE_FRACTIONS):
        rate = float(f"{fraction * lesson.max_stable_rate:.3g}")
        errors = [step.error for step in lesson.fit_with_rate(rate, COMPARISON_STEP_COUNT).steps]
        name, dash = f"η = {format_number(rate)}", "dash" if fraction > 1 else "solid"
        traces.append(
            charts.create_line_trace(np.arange(len(errors)), errors, name, get_group_colour(i), dash)
        )
    axis_names = lesson.translate("/lesson.step"), lesson.translate("metric.error")
    yield charts.create_trace_chart(
        "rates", lesson.translate("panel.rates"), traces, axis_names, yaxis={"type": "log"}
    )


PANELS = {"sums": render_gradient_panel, "rates": render_rates_panel}
