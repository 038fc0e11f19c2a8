"""Converts a renderer's output to the data that the board draws. static/types.d.ts declares the results."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .. import text
from . import grading
from .points import MAX_SHOWN_POINTS, Points
from .renderer import Question, RunRenderer, SideChartRenderer
from .theme import PALETTES, SYMBOLS
from .view import View

_NO_SIDE_CHART = SideChartRenderer()


def get_initial_render_bounds(renderer: RunRenderer[Any], view: View | None = None) -> View:
    """Return the bounds to render before the browser has reported its viewport.

    With an equal aspect ratio, a wide chart shows more of the x axis than `view` does.
    """
    view = view or renderer.data_bounds
    return view.pad(0.9, 0.25) if renderer.axes.equal_aspect else view.pad(0.1, 0.1)


def build_scene(renderer: RunRenderer[Any], render_bounds: View) -> dict[str, Any]:
    """Return everything that is the same at every step."""
    stop_reason = (
        renderer.describe_stop_reason() if renderer.progress is None else renderer.describe_progress()
    )
    return {
        "renderer": renderer.id,
        "setup": {
            "text": text.load_catalogue("board", renderer.language),
            "palettes": PALETTES,
            "symbols": SYMBOLS,
            "tools": renderer.tools,
            "classes": renderer.classes,
            "unused_classes": get_unused_classes(renderer),
            "pseudo_code": renderer.get_pseudo_code(),
            "hidden_parts": renderer.hidden_parts,
            "has_wide_side_chart": renderer.has_wide_side_chart,
            "is_collapsible": renderer.is_collapsible,
            "compact_charts": renderer.compact_charts,
            "hint": renderer.get_hint(),
            "max_points": MAX_SHOWN_POINTS,
        },
        "axes": renderer.axes,
        "data_bounds": renderer.data_bounds,
        "render_bounds": render_bounds,
        "point_count": len(renderer.points or ()),
        "steps": [step.number for step in renderer.steps],
        "playback_indices": renderer.playback_indices,
        "progress": renderer.progress,
        "background": renderer.draw_background(render_bounds),
        "side_chart": renderer.get_side_chart(),
        "criterion": renderer.get_criterion_chart(),
        "stop_reason": join_sentences(stop_reason, renderer.language),
        "footnote": renderer.get_footnote(),
        "handles": renderer.get_handles(),
    }


def get_unused_classes(renderer: RunRenderer[Any]) -> tuple[str, ...]:
    """Return the names of the classes that the user can still add."""
    if renderer.points is None or not renderer.classes or "draw" not in renderer.tools:
        return ()
    return renderer.points.class_names[len(renderer.classes) :]


def build_frames(
    renderer: RunRenderer[Any], render_bounds: View, indices: Iterable[int]
) -> dict[int, dict[str, Any]]:
    return {index: _build_frame(renderer, index, render_bounds) for index in indices}


def _build_frame(renderer: RunRenderer[Any], index: int, render_bounds: View) -> dict[str, Any]:
    step, question = renderer.steps[index], get_visible_question(renderer, index, render_bounds)
    side_renderer = renderer if isinstance(renderer, SideChartRenderer) else _NO_SIDE_CHART
    return {
        "layers": renderer.draw(step, render_bounds) + renderer.draw_overlay(step, render_bounds),
        "caption": renderer.get_caption(step),
        "arithmetic": renderer.get_arithmetic(step),
        "score": renderer.format_score(step),
        "pseudo_code_line": renderer.get_pseudo_code_line(step),
        "groups": renderer.get_point_groups(step),
        "side_layers": side_renderer.draw_side_chart(step),
        "trajectory": side_renderer.get_trajectory(step),
        "diagram": side_renderer.get_diagram_frame(step),
        "swatches": side_renderer.get_swatches(step),
        "question": question and {"prompt": question.prompt, "click_count": question.click_count},
    }


def join_sentences(sentences: list[str], language: str) -> str:
    return ("" if language == "ja" else " ").join(sentences)


def build_point_list(points: Points, is_editable: bool, test_fraction: float = 0) -> dict[str, Any]:
    """Return the shown points as a `PointList` without its id."""
    xy, label, counts = points.xy[points.shown], points.label[points.shown], None
    if not is_editable:  # duplicates are merged into one larger point, and the largest are drawn first
        merged, counts = np.unique(np.column_stack([xy, label]), axis=0, return_counts=True)
        order = np.argsort(-counts, kind="stable")
        xy, label, counts = merged[order, :2], merged[order, 2].astype(int), counts[order]
    is_test = points.get_test_mask(test_fraction)[points.shown] if test_fraction else None
    return {"x": xy[:, 0], "y": xy[:, 1], "label": label, "counts": counts, "is_test": is_test}


def get_visible_question(renderer: RunRenderer[Any], index: int, render_bounds: View) -> Question | None:
    """Return the quiz question about the step after `index`, if its answer is within the data bounds."""
    step, *next_steps = renderer.steps[index : index + 2]
    question = renderer.get_question(step, next_steps[0], render_bounds) if next_steps else None
    return question if question and grading.is_answer_visible(question, renderer.data_bounds) else None
