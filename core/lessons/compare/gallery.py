"""The comparison's side chart: a thumbnail and a row of accuracies for each classifier."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from msgspec.structs import replace

from ...board.gallery import Gallery, Tile
from ...board.renderer import SideChart
from ...board.view import View
from ..lesson import Lesson
from ..number_format import format_percent
from .compared_models import ComparedModel

GRID_SHAPE = (80, 48)
MAX_ASPECT_RATIOS = (3, 1.5)  # a tile's width / height, and height / width


def create_side_chart(
    lesson: Lesson[Any],
    compared_models: Sequence[ComparedModel],
    best_models: Sequence[ComparedModel],
    can_validate: bool,
) -> SideChart:
    bounds = View.from_points(lesson.points.xy)
    # Equal axis scales stretch the view to the tile's aspect ratio, which only the browser knows.
    size = bounds.size
    stretch = np.maximum(size[::-1] * MAX_ASPECT_RATIOS / size, 1) if lesson.axes.equal_aspect else np.ones(2)
    grid = bounds.pad(*(stretch - 1) / 2).sample_grid(*GRID_SHAPE)

    def create_tile(model: ComparedModel) -> Tile:
        version = f"{model.lesson.id} {len(model.lesson.steps)}"
        layers = model.layer_cache.get(version, partial(model.draw_regions, grid))
        cells = [
            "–" if np.isnan(accuracy) else format_percent(accuracy) for accuracy in model.compute_accuracies()
        ]
        if can_validate and model.validation_accuracy is None:
            cells[-1] = "…"
        link_label = lesson.translate("open", title=model.title)
        return Tile(model.lesson.name, model.title, link_label, version, layers, cells, model in best_models)

    headings = [
        lesson.translate(f"heading.{name}") for name in ("classifier", "training", "test", "cross_validated")
    ]
    axes = replace(lesson.axes, default_bounds=bounds, is_frameless=True)
    return SideChart(
        axes,
        [],
        lesson.translate("side_chart_description"),
        gallery=Gallery([*map(create_tile, compared_models)], headings),
    )
