"""Logistic regression's panels: the likelihood point by point, and the choice of a threshold."""

from collections.abc import Iterator

import numpy as np

from ... import logistic
from ...board import charts
from ...logistic import Step, sigmoid
from ...run import Floats
from ..arithmetic import zero_roundoff
from ..blocks import Aside, Block, Columns, Controls, DataTable, Formula, escape_markdown
from ..number_format import format_number, format_vector
from ..shared.confusion import render_confusion_panel
from ..shared.threshold_report import render_threshold_report
from .lesson import LogisticLesson


def render_likelihood_panel(lesson: LogisticLesson, step: Step) -> Iterator[Block]:
    likelihoods = sigmoid(lesson.compute_log_odds(step))
    yield Columns([_render_product(lesson, step, likelihoods), _render_gradient(lesson, step, likelihoods)])


def _render_product(lesson: LogisticLesson, step: Step, likelihoods: Floats) -> Iterator[Block]:
    terms = [format_number(value, 3) for value in likelihoods[:4]]
    product = " × ".join(terms + ["…"] * (len(likelihoods) > 4))
    key = "multiclass.product" if lesson.is_multiclass else "factors.product"
    yield lesson.translate(
        key, product=product, count=len(likelihoods), log_p=format_number(step.log_likelihood)
    )
    rows, traces = lesson.split.shown_training_indices, []
    for label in lesson.points.present_labels:
        class_rows = rows[lesson.training_set.label[rows] == label]
        point_numbers = lesson.split.training_rows[class_rows] + 1
        traces.append(
            charts.create_scatter_trace(point_numbers, likelihoods[class_rows], lesson.classes[label], label)
        )
    axis_names = lesson.translate("factors.point"), lesson.translate("factors.factor")
    yield charts.create_trace_chart(
        "factors", lesson.translate("panel.factors"), traces, axis_names, yaxis={"range": [-0.05, 1.05]}
    )


def _render_gradient(lesson: LogisticLesson, step: Step, likelihoods: Floats) -> Iterator[Block]:
    w, g = (
        escape_markdown(lesson.format_by_class(map(format_vector, values)))
        if lesson.is_multiclass
        else format_vector(values)
        for values in (zero_roundoff(step.working), zero_roundoff(step.gradient, 1))
    )
    yield lesson.translate("factors.gradient", step=step.number, w=w, g=g)
    if lesson.setting_values["method"] == "newton" and lesson.degree == 1 and not lesson.is_multiclass:
        h = logistic.curvature(step, lesson.training_features, lesson.setting_values["penalty"])
        cells = r" \\ ".join(" & ".join(rf"\text{{{format_number(value)}}}" for value in row) for row in h)
        yield Formula(rf"H = \begin{{pmatrix}} {cells} \end{{pmatrix}}")
    rows = np.argsort(likelihoods, kind="stable")[: len(lesson.points.shown)]
    (x, y), t = lesson.training_set.xy[rows].T, lesson.class_indices[rows]
    f = lesson.compute_training_logits(step)[rows]
    p = lesson.compute_probabilities(f)
    factor_column = {lesson.translate("factors.factor"): likelihoods[rows]}
    columns = {lesson.translate("factors.point"): lesson.split.training_rows[rows] + 1, "x": x, "y": y}
    if lesson.is_multiclass:
        class_names = lesson.points.format_labels(lesson.training_set.label[rows])
        columns[lesson.translate("/upload.class")] = class_names
        yield DataTable({**columns, **lesson.to_class_columns("p", p), **factor_column})
    else:
        yield DataTable({**columns, "t": t, "f": f, "p": p, **factor_column, "t − p": t - p})


def render_threshold_panel(lesson: LogisticLesson, step: Step) -> Iterator[Block]:
    if lesson.is_multiclass:
        yield lesson.translate("multiclass.threshold")
        return
    yield Controls(["threshold"])
    uses_test_set = len(lesson.test_set.present_labels) == 2
    evaluation_set = lesson.test_set if uses_test_set else lesson.training_set
    p = sigmoid(lesson.compute_decision_values(step.weights, evaluation_set.xy))
    t = evaluation_set.label == evaluation_set.present_labels[1]
    yield render_threshold_report(
        lesson, p, t.astype(int), lesson.setting_values["threshold"], evaluation_set.present_labels
    )
    yield Aside(lesson.translate("threshold.on_test_set" if uses_test_set else "threshold.on_training_set"))


PANELS = {
    "factors": render_likelihood_panel,
    "threshold": render_threshold_panel,
    "confusion": render_confusion_panel,
}
