"""Layers of logistic regression: the sigmoid chart, the gradient arrow, and weights from handles."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...board import drawing
from ...board.layers import Arrow, Axes, Label, Layer, Markers, Path
from ...board.renderer import SideChart
from ...board.theme import MARKER_SYMBOLS, get_group_colour
from ...board.view import View
from ...logistic import sigmoid
from ...run import Floats, Ints
from ..shared.linear import LinearClassifier

BAND_PROBABILITY = 0.9  # on the dotted contour, and at the third handle
MAX_LOGIT = 6  # the chart's range; beyond it σ is within 0.003 of 0 or 1
MAX_MARKERS_PER_CLASS = 60  # above this, overlapping markers are merged
ARROW_LENGTH = 0.14  # as a fraction of the board


def create_sigmoid_chart(axis_names: tuple[str, str], description: str) -> SideChart:
    view = View(-MAX_LOGIT, MAX_LOGIT, 0, 1)
    f = view.sample_x(61)
    background: list[Layer] = [Path(np.column_stack([f, sigmoid(f)]), width=2)]
    return SideChart(Axes(view.pad(0.04, 0.05), axis_names), background, description)


def draw_sigmoid_points(f: Floats, labels: Ints, targets: Mapping[int, int]) -> list[Layer]:
    """Return a marker on the sigmoid for each point, with a stem of length t − p to its class's target."""
    layers: list[Layer] = []
    for label, t in targets.items():
        logits, colour = np.clip(f[labels == label], -MAX_LOGIT, MAX_LOGIT), get_group_colour(label)
        is_crowded = len(logits) > MAX_MARKERS_PER_CLASS
        logits = np.unique((logits * 5).round()) / 5 if is_crowded else logits
        on_curve = np.column_stack([logits, sigmoid(logits)])
        stems = drawing.join_segments(on_curve, np.column_stack([logits, np.full(len(logits), t)]))
        key = "" if is_crowded else colour
        layers += [
            Path(stems, colour, width=1, transition_key=key and f"{key} stems"),
            Markers(on_curve, colour, symbol=MARKER_SYMBOLS[label], size=9, transition_key=key),
        ]
    return layers


def draw_gradient_arrow(lesson: LinearClassifier[Any], weights: Floats, text: str) -> list[Layer]:
    """Return an arrow along the gradient of f, from the boundary or, if that is out of view, the centre."""
    bounds = lesson.points.default_bounds
    unit = np.full(2, bounds.size.max()) if lesson.axes.equal_aspect else bounds.size
    grid = bounds.pad(-0.13, -0.13).sample_grid(12, 12)
    boundary = drawing.compute_contour(grid, lesson.compute_decision_values(weights, grid))
    # At the boundary's upper left end, away from the legend and from most points.
    tail = boundary[np.nanargmax(boundary / bounds.size @ [-2, 1])] if len(boundary) else bounds.centre
    offsets = np.diag(unit) / 100
    gradient = lesson.compute_decision_values(weights, tail + offsets)
    gradient -= lesson.compute_decision_values(weights, tail - offsets)
    if not gradient.any():
        return []
    tip = tail + ARROW_LENGTH * unit * gradient / np.hypot(*gradient)
    label_position = tip - unit * (0, 0.085 * (gradient[1] < 0))  # keeps the label off the shaft
    return [
        Arrow([tail, tip], transition_key="gradient"),
        Label([label_position], text=text, transition_key="gradient label"),
    ]


def compute_line_weights(lesson: LinearClassifier[Any], handles: Floats) -> Floats:
    """Return weights for which p is 0.5 at the first two `handles`, and BAND_PROBABILITY at the third."""
    first, second, third = handles
    size = lesson.points.default_bounds.size / lesson.input_scaling.scale
    dx, dy = (second - first) / size
    normal = np.array([-dy, dx]) / (np.hypot(dx, dy) or 1.0) / size
    distance = normal @ (third - first)  # as a fraction of the board; at 0, σ would be a step
    logit = np.log(BAND_PROBABILITY / (1 - BAND_PROBABILITY))
    normal *= logit / np.copysign(max(abs(distance), 0.002), distance)
    return np.append(-normal @ first, normal)
