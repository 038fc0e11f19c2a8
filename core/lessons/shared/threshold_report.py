"""A classifier's report at one threshold: the confusion matrix, precision, recall and the ROC curve."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ... import scores
from ...board import charts
from ...board.renderer import RunRenderer
from ...run import Floats, Ints
from ..blocks import Columns, escape_markdown
from ..number_format import format_percent
from .confusion import format_confusion_matrix

MAX_ROC_POINTS = 2000
THRESHOLD_MARKER = {"color": "ink", "size": 12}


def render_threshold_report(
    renderer: RunRenderer[Any], p: Floats, t: Ints, threshold: float, labels: Iterable[int] = (0, 1)
) -> Columns:
    """Return the report for the probabilities `p` of class 1 and the true classes `t` (0 or 1).

    `labels` are the indices of those two classes among the renderer's class names.
    """
    counts = scores.confusion(p, t, threshold)
    names, true_positives = [renderer.classes[label] for label in labels], counts.true_positives
    matrix = [[counts.true_negatives, counts.false_positives], [counts.false_negatives, true_positives]]
    paragraphs = [format_confusion_matrix(renderer, names, matrix)]
    for name, fraction, total in (
        ("precision", counts.precision, true_positives + counts.false_positives),
        ("recall", counts.recall, true_positives + counts.false_negatives),
    ):
        values = {"true_positives": true_positives, "total": total, "name": escape_markdown(names[1])}
        key = f"/logistic.threshold.{name}" if total else "/logistic.threshold.no_predicted_positives"
        paragraphs.append(renderer.translate(key, percentage=format_percent(fraction or 0), **values))
    return Columns([paragraphs, [_create_roc_chart(renderer, scores.roc(p, t), counts)]])


def _create_roc_chart(renderer: RunRenderer[Any], roc: scores.Roc, counts: scores.Confusion) -> charts.Chart:
    title, threshold_label, chance_label, x_label, y_label = (
        renderer.translate(f"/logistic.roc.{key}", area=f"{roc.auc:.3f}")
        for key in ("title", "current_threshold", "chance", "x_axis", "y_axis")
    )
    indices = np.linspace(0, len(roc.thresholds) - 1, min(len(roc.thresholds), MAX_ROC_POINTS)).astype(int)
    false_positive_rate = counts.false_positives / (counts.false_positives + counts.true_negatives)
    traces = [
        charts.create_line_trace(roc.false_positive_rates[indices], roc.true_positive_rates[indices], title),
        charts.create_line_trace([0, 1], [0, 1], chance_label, "rule", "dot"),
        charts.create_scatter_trace([false_positive_rate], [counts.recall or 0], threshold_label)
        | {"marker": THRESHOLD_MARKER},
    ]
    return charts.create_trace_chart("roc", title, traces, (x_label, y_label))
