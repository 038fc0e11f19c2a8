"""The network panels: back-propagation for one point, and the gradient magnitude of each layer."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ... import network
from ...board import charts
from ...network import Step
from ...numerics.layers import unpack_layers
from ...run import Floats, Ints
from ..blocks import Aside, Block, Code, Columns, Controls, Panel, escape_markdown, format_markdown_table
from ..number_format import format_number, format_operand, format_vector
from ..shared.confusion import render_confusion_panel
from .backpropagation_trace import BackpropagationTrace
from .base import NetworkLesson

FINITE_DIFFERENCE_STEP = 0.001
CHUNK_ROW_COUNT, GRADIENT_SAMPLE_SIZE = 5000, 1000


def compute_mean_gradient(step: Step, rows: Ints, penalty: float = 0.0) -> Floats:
    total = np.zeros(len(step.weights))
    for start in range(0, len(rows), CHUNK_ROW_COUNT):
        z, _, δ = step.passes(chunk := rows[start : start + CHUNK_ROW_COUNT])
        total += network.compute_gradient(step.layers, z, δ, penalty * len(chunk))
    return total / len(rows)


def render_backpropagation_panel(lesson: NetworkLesson, step: Step) -> Iterator[Block]:
    rows = np.flatnonzero(~lesson.points.get_test_mask(lesson.test_fraction))
    row = min(int(np.searchsorted(rows, lesson.setting_values["point"] - 1)), len(rows) - 1)
    trace = BackpropagationTrace(lesson, step, row)
    point_control: list[Block] = [Controls(["point"])]
    yield Columns([point_control, _render_introduction(lesson, trace, rows[row])], [1, 4])
    forward: list[Block] = [
        lesson.translate("/network.backpropagation.forward"),
        Code("\n".join(trace.format_forward_pass())),
    ]
    backward: list[Block] = [
        lesson.translate("/network.backpropagation.backward"),
        Code("\n".join(trace.format_backward_pass())),
    ]
    yield Columns([forward, [*backward, _describe_gradient_check(lesson, trace)]])
    yield from _render_update(lesson, trace)


def _render_introduction(lesson: NetworkLesson, trace: BackpropagationTrace, row: int) -> Iterator[Block]:
    point = format_vector(lesson.points.xy[row])
    yield lesson.translate(
        "/network.backpropagation.introduction", index=row + 1, point=point, epoch=trace.step.number
    )
    if row + 1 != lesson.setting_values["point"]:
        yield Aside(lesson.translate("/network.backpropagation.nearest"))
    if len(lesson.output_names) > 1:
        names = [f"f{k}: {escape_markdown(name)}" for k, name in enumerate(lesson.output_names, 1)]
        yield Aside(", ".join(names))
    elif not (lesson.fits_curve or lesson.points.is_unnamed_binary):
        yield Aside(
            lesson.translate(
                "/network.backpropagation.positive", name=escape_markdown(lesson.output_names[0])
            )
        )
    if trace.is_abridged:
        yield Aside(lesson.translate("/network.backpropagation.abridged"))


def _describe_gradient_check(lesson: NetworkLesson, trace: BackpropagationTrace) -> str:
    """Compare the first weight's gradient with a central finite difference."""
    step, perturbation = trace.step, FINITE_DIFFERENCE_STEP * (np.arange(len(trace.step.weights)) == 0)
    error_above, error_below = (
        replace(step, weights=step.weights + offset).compute_error([trace.row])
        for offset in (perturbation, -perturbation)
    )
    return lesson.translate(
        "/network.backpropagation.check",
        name=lesson.weight_names[0],
        delta=FINITE_DIFFERENCE_STEP,
        above=format_number(error_above, 8),
        below=format_operand(error_below, 8),
        slope=format_number((error_above - error_below) / (2 * FINITE_DIFFERENCE_STEP), 4),
        gradient=format_number(trace.gradient[0], 4),
    )


def _render_update(lesson: NetworkLesson, trace: BackpropagationTrace) -> Iterator[Block]:
    step, setting_values = trace.step, lesson.setting_values
    g = compute_mean_gradient(step, np.arange(len(lesson.training_set)), setting_values["penalty"])
    next_step = lesson.steps[lesson.get_step_index(step.number + 1)]
    columns = [step.weights, g] + [next_step.weights] * (next_step.number == step.number + 1)
    mean_key = "penalised" if setting_values["penalty"] else "mean"
    keys = ("weight", "current", "point", mean_key, "next")[: len(columns) + 2]
    rows = []
    for i, product in trace.format_gradients():
        weight, *others = (format_number(column[i]) for column in columns)
        rows.append([lesson.weight_names[i], weight, product, *others])
    rule = lesson.translate(
        f"/network.backpropagation.rule.{setting_values['solver']}", rate=format_number(next_step.rate)
    )
    yield f"{lesson.translate('/network.backpropagation.update')} {rule}"
    yield format_markdown_table(
        [lesson.translate(f"/network.backpropagation.column.{key}") for key in keys], rows
    )
    if lesson.batch_count > 1:
        yield Aside(lesson.translate("/network.backpropagation.batches", count=lesson.batch_count))


def compute_gradient_rms(lesson: NetworkLesson, step: Step) -> list[float]:
    """Return the root mean square of each layer's weight gradients, on a sample of the training set."""
    row_count = len(lesson.training_set)
    g = compute_mean_gradient(
        step, np.random.default_rng(0).choice(row_count, min(row_count, GRADIENT_SAMPLE_SIZE), replace=False)
    )
    return [float(np.sqrt(np.mean(W**2))) for W, _ in unpack_layers(g, lesson.layer_sizes)]


def render_gradients_panel(lesson: NetworkLesson, _: Step) -> Iterator[Block]:
    steps = list(lesson.steps)
    epochs = [step.number for step in steps]
    magnitudes = np.array([compute_gradient_rms(lesson, step) for step in steps])
    names = lesson.layer_names
    dashes = ("solid", "dash", "dot", "dashdot", "longdash")
    lines = [
        charts.create_line_trace(epochs, magnitudes[:, i], name, f"c{i}", dashes[i])
        for i, name in enumerate(names)
    ]
    axis_names = lesson.translate("/network.epoch"), lesson.translate("/network.gradients.size")
    scale = {"type": "log", "exponentformat": "power"}
    chart = charts.create_trace_chart(
        "gradients", lesson.translate("panel.gradients"), lines, axis_names, yaxis=scale
    )
    summary = lesson.translate(
        "/network.gradients.start",
        first=format_number(magnitudes[0, 0], 2),
        last=format_number(magnitudes[0, -1], 2),
    )
    yield Columns([[lesson.translate("/network.gradients.description"), summary], [chart]], [2, 3])


COMMON_PANELS: dict[str, Panel] = {
    "worked": render_backpropagation_panel,
    "gradients": render_gradients_panel,
}
PANELS = COMMON_PANELS | {"confusion": render_confusion_panel}
