"""Grades the clicks that answer a quiz question. Distances are fractions of the plot's size."""

from typing import Any, NamedTuple

import numpy as np

from ..run import Floats
from .drawing import join_segments
from .layers import Layer, Markers, Path
from .renderer import Question, RunRenderer
from .view import View

MAX_ERRORS = {"close": 0.03, "near": 0.1, "far": 1.0}  # by grade; only "close" counts as correct
MIN_CLICK_DISTANCE = 0.05  # closer clicks do not determine a direction


class GradedAnswer(NamedTuple):
    is_correct: bool | None  # None if the clicks are not a valid answer; the question then stays open
    text: str
    layers: list[Layer]


def is_answer_visible(question: Question, bounds: View) -> bool:
    """Return False if the answer lies outside `bounds`, where it cannot be clicked."""
    return is_polyline_visible(question.answer, bounds)


def is_polyline_visible(polyline: Floats, bounds: View) -> bool:
    """Return whether `bounds` holds a vertex of `polyline`. Two vertices define an infinite line."""
    if len(polyline) == 2:
        return len(_sample_line(polyline, bounds)) > 0
    low, high = bounds.corners
    return len(polyline) > 0 and bool(np.all((low <= polyline) & (polyline <= high), axis=1).any())


def grade_answer(renderer: RunRenderer[Any], question: Question, clicks: Floats) -> GradedAnswer:
    """Grade `clicks`, of shape (n_clicks, 2) in data coordinates, and draw their errors."""
    bounds = renderer.data_bounds
    scale = np.full(2, bounds.size.max()) if renderer.axes.equal_aspect else bounds.size
    scaled, answer = clicks / scale, question.answer / scale
    distances = np.linalg.norm(scaled[:, None] - scaled, axis=2)[np.triu_indices(len(scaled), 1)]
    if len(clicks) != question.click_count or np.any(distances < MIN_CLICK_DISTANCE):
        text = renderer.translate("/lesson.predict.too_close_together", count=question.click_count)
        return GradedAnswer(None, text, [])

    nearest = np.array([_project_onto_polyline(answer, click) for click in scaled])
    error = float(np.linalg.norm(scaled - nearest, axis=1).mean())
    layers: list[Layer] = [
        Path(join_segments(clicks, nearest * scale), "accent", dash="dot"),
        Markers(clicks, "accent", symbol="diamond", size=12),
    ]
    if question.candidates is not None:
        min_distance = np.linalg.norm(question.candidates / scale - scaled, axis=1).min()
        is_correct = error < MAX_ERRORS["near"] and error <= min_distance * (1 + 1e-9)
        grade = "picked" if is_correct else "mispicked"
        return GradedAnswer(bool(is_correct), renderer.translate(f"/lesson.predict.{grade}"), layers)
    if len(answer) == len(clicks) == 2:  # lines that intersect near the clicks may diverge elsewhere
        clicked_line, true_line = _sample_line(clicks, bounds), _sample_line(question.answer, bounds)
        error = max(
            _compute_mean_distance(clicked_line / scale, answer),
            _compute_mean_distance(true_line / scale, scaled),
        )
        layers.append(Path(clicked_line, "accent", width=1.5, dash="dash"))
    grade = next((name for name, max_error in MAX_ERRORS.items() if error < max_error), "outside")
    text = renderer.translate(f"/lesson.predict.{grade}", miss=f"{error:.0%}")
    return GradedAnswer(grade == "close", text, layers)


def _sample_line(endpoints: Floats, bounds: View) -> Floats:
    """Return evenly spaced points within `bounds`, on the straight line through the two `endpoints`."""
    start, end = (endpoints - bounds.centre) / bounds.size
    direction = (end - start) / (np.hypot(*end - start) or 1)
    points = start - (start @ direction) * direction + np.linspace(-0.71, 0.71, 143)[:, None] * direction
    return points[np.abs(points).max(axis=1) <= 0.5] * bounds.size + bounds.centre


def _compute_mean_distance(points: Floats, endpoints: Floats) -> float:
    """Return the mean distance of `points` from the straight line through `endpoints`."""
    dx, dy = endpoints[1] - endpoints[0]
    cross_products = np.abs((points - endpoints[0]) @ (-dy, dx))
    return float(cross_products.mean() / np.hypot(dx, dy)) if len(points) else 0.0


def _project_onto_polyline(polyline: Floats, point: Floats) -> Floats:
    starts, segments = polyline, np.nan_to_num(np.diff(polyline, axis=0, append=polyline[-1:]))
    squared_lengths = np.maximum((segments**2).sum(axis=1), np.finfo(float).tiny)
    fractions = np.clip(((point - starts) * segments).sum(axis=1) / squared_lengths, 0, 1)
    projections = starts + fractions[:, None] * segments
    return projections[np.nanargmin(np.hypot(*(projections - point).T))]
