"""The renderer of a failed fit. It draws the points, with the error's message as the caption."""

from contextlib import suppress
from typing import Any, NamedTuple

from msgspec.structs import replace

from ..board.layers import Axes, Layer
from ..board.renderer import RunRenderer, SideChart
from ..board.view import View
from ..errors import InputError
from .state import FitConfig


class EmptyStep(NamedTuple):
    number: int = 0


class FitErrorView(RunRenderer[Any]):
    def __init__(self, config: FitConfig, error: InputError, language: str) -> None:
        lesson_class, points = config.lesson_class, config.point_set.to_points()
        self.name, self.points, self.error, self.language = lesson_class.name, points, error, language
        self.axes, self.tools = lesson_class.create_axes(points), lesson_class.get_tools(points)
        self.classes = lesson_class.get_class_names(points, language)
        self.has_side_chart = lesson_class.has_side_chart(config.setting_values)
        self.steps, self.has_wide_side_chart = [EmptyStep()], lesson_class.has_wide_side_chart
        self.background: list[Layer] = []
        with suppress(InputError):
            if raster := lesson_class.draw_input(config.setting_values, config.image):
                self.background, self.axes = [raster], replace(self.axes, default_bounds=raster.bounds)

    def draw_background(self, view: View) -> list[Layer]:
        return self.background

    def get_caption(self, step: object) -> str:
        return self.error.sentence(self.language)

    def get_side_chart(self) -> SideChart | None:
        """Reserve the side chart's space, or the plot would shrink under the pointer once a fit succeeds."""
        return SideChart(Axes(View(0, 1, 0, 1), is_frameless=True), [], "") if self.has_side_chart else None
