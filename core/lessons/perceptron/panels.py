"""The perceptron's margin, and the bound that it puts on the number of corrections."""

from collections.abc import Iterator

import numpy as np

from ... import margins, perceptron
from ...board import charts
from ...board.layers import Path
from ...perceptron import Step
from ..blocks import Block, Columns, ProgressBar
from ..number_format import format_number
from ..shared.confusion import render_confusion_panel
from .lesson import PerceptronLesson


def render_margin_panel(lesson: PerceptronLesson, _: Step) -> Iterator[Block]:
    if lesson.is_multiclass:
        yield lesson.translate("margin.multiclass")
        return
    best = perceptron.best(lesson.run)
    bound = margins.bound(
        lesson.training_features, lesson.class_indices, standardise=lesson.setting_values["standardise"]
    )
    if bound is None:
        yield lesson.translate("margin.none")
        return
    view = lesson.points.default_bounds.pad(1, 1)
    labels = lesson.training_set.label[lesson.training_set.shown]
    lines = [
        Path(lesson.compute_boundary(bound.weights, view), "accent", dash="dash"),
        *lesson.draw_outline(best, view),
    ]
    title = lesson.translate("panel.margin")
    chart = charts.create_layer_chart("margin", title, lesson.axes, lines, lesson.training_set, labels)
    yield Columns([_describe_margin(lesson, best, bound), [chart]])


def _describe_margin(lesson: PerceptronLesson, best: Step, bound: margins.Bound) -> Iterator[Block]:
    achieved, widest = (
        margins.margin(w, lesson.training_features, lesson.class_indices)
        for w in (best.weights, bound.weights)
    )
    yield lesson.translate(
        "margin.achieved", margin=format_number(achieved, 3), widest=format_number(widest, 3)
    )
    values = {"radius": bound.radius, "gamma": bound.gamma, "bound": np.floor(bound.corrections)}
    yield lesson.translate("margin.bound", **{name: format_number(value) for name, value in values.items()})
    if lesson.steps[0].working.any():
        yield lesson.translate("margin.not_from_zero")
    else:
        update_count = lesson.run.last.number
        label = lesson.translate("margin.used", count=update_count, bound=format_number(values["bound"]))
        yield ProgressBar(min(1.0, update_count / bound.corrections), label)


PANELS = {"margin": render_margin_panel, "confusion": render_confusion_panel}
