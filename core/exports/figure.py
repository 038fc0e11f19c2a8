"""Figure specifications, which export-frames.js rasterises in the browser with the board's charts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from ..board import scene
from ..board.theme import SYMBOLS
from ..lessons.lesson import Lesson
from .plain_text import join_arithmetic
from .templates import render_template


def build_figure(
    lesson: Lesson[Any], indices: Sequence[int], size: tuple[int, int], annotated: bool = False
) -> dict[str, Any]:
    """Return an `ExportFigure` (see export-frames.js) with one image for each step in `indices`.

    `size` is the main chart's, in CSS pixels. `annotated` adds the title, captions and side charts.
    """
    view = lesson.view or lesson.data_bounds
    # Equal axis scales extend the view to the chart's aspect ratio, and the layers must cover it.
    stretch = (
        (view.size / size).max() * np.array(size) / view.size if lesson.axes.equal_aspect else np.ones(2)
    )
    render_bounds = view.pad(*(0.6 * stretch - 0.5))
    frames = list(scene.build_frames(lesson, render_bounds, indices).values())
    step_numbers = [lesson.steps[index].number for index in indices]
    side, criterion = (lesson.get_side_chart(), lesson.get_criterion_chart()) if annotated else (None, None)
    gallery = side and side.gallery
    charts = {"side_chart": side if side and not (side.surface or gallery) else None, "criterion": criterion}
    html = render_template(
        "figure.html",
        lesson,
        size=size,
        annotated=annotated,
        frames=frames,
        arithmetic=[join_arithmetic(frame["arithmetic"], lesson.language) for frame in frames],
        step_numbers=step_numbers,
        stop_reason=scene.join_sentences(lesson.describe_stop_reason(), lesson.language),
        gallery=gallery,
        **charts,
    )
    return charts | {
        "html": html,
        "scale": 1 if annotated else 2,
        "symbols": SYMBOLS,
        "classes": lesson.classes,
        "points": scene.build_point_list(
            lesson.points, lesson.dataset_group.is_editable, lesson.test_fraction
        ),
        "axes": replace(lesson.axes, default_bounds=view),
        "background": lesson.draw_background(render_bounds),
        "frames": frames,
        "timeline": [
            {"frame": index, "progress": 1, "step": number} for index, number in enumerate(step_numbers)
        ],
    }
