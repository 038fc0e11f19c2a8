"""Base class of lessons that fit a curve t = f(x): residuals, the probe and prediction columns."""

from abc import abstractmethod
from functools import cached_property

import numpy as np

from ... import checks
from ...board.drawing import join_segments
from ...board.layers import Layer, Markers, Path
from ...board.renderer import NumberedStep, Series
from ...board.view import View
from ...run import Floats, select_step_indices
from ..arithmetic import format_calculation, zero_roundoff
from ..capabilities import SupportsPredictions, SupportsProbe
from ..lesson import Lesson
from ..number_format import format_number

MAX_RESIDUAL_SEGMENTS = 100  # more would hide the points
CLIP_MARGIN = 3  # In view heights. Clipping keeps the animation of a far-off curve slow enough to follow.


def get_residual_columns(f: Floats, t: Floats) -> dict[str, Floats]:
    """Return a worksheet's columns for the predictions `f` and targets `t`."""
    return {"f(x)": f, "r = f(x) − t": f - t, "r²": (f - t) ** 2}


class Regression[Step: NumberedStep](SupportsProbe, SupportsPredictions, Lesson[Step]):
    axis_names = ("x", "t")
    curve_sample_count = 2

    @abstractmethod
    def evaluate_curve(self, step: Step, x: Floats) -> Floats:
        """Return the prediction of `step` at each value of `x`."""

    @cached_property
    def x(self) -> Floats:
        return self.points.xy[:, 0]

    @cached_property
    def t(self) -> Floats:
        return self.points.xy[:, 1]

    def has_valid_handles(self, handle_count: int) -> bool:
        """Return whether there are `handle_count` handles, within range and in increasing order of x."""
        if (
            self.handle_positions is None
            or len(self.handle_positions) != handle_count
            or np.abs(self.handle_positions).max() > checks.MAX_MAGNITUDE**0.5
        ):
            return False
        return bool(np.all(np.diff(self.handle_positions[:, 0]) > 1e-4 * self.points.default_bounds.size[0]))

    def sample_curve(self, step: Step, view: View) -> Floats:
        """Return the curve's polyline across `view`, with shape (curve_sample_count, 2)."""
        x, clip_bounds = view.sample_x(self.curve_sample_count), view.pad(0, CLIP_MARGIN)
        f = self.evaluate_curve(step, x)
        return np.column_stack([x, f.clip(clip_bounds.y0, clip_bounds.y1) if len(x) > 2 else f])

    def draw_outline(self, step: Step, view: View) -> list[Layer]:
        return [Path(self.sample_curve(step, view), transition_key="curve")]

    def get_residual_segments(self, step: Step) -> Floats:
        """Return vertical segments to the curve from at most MAX_RESIDUAL_SEGMENTS points."""
        shown = self.points.shown
        xy = self.points.xy[shown[select_step_indices(len(shown), MAX_RESIDUAL_SEGMENTS)]]
        return join_segments(xy, np.column_stack([xy[:, 0], self.evaluate_curve(step, xy[:, 0])]))

    def create_constant_series(self, label_key: str, value: float, colour: str) -> Series:
        """Return a horizontal line at `value` for the criterion plot."""
        return Series(self.translate(label_key), [0, self.run.last.number], [value, value], colour, "dot")

    def zero_error_roundoff(self, error: float) -> float:
        """Return the squared `error`, or 0 if it is only floating-point error."""
        return float(zero_roundoff(error, len(self.t) * (self.points.default_bounds.size[1] / 4) ** 2))

    def describe_date_unit(self) -> list[str]:
        return [self.translate("/regression.date_unit")] if self.points.has_dates else []

    def format_residual(self, f: float, t: float) -> dict[str, str]:
        """Format the terms of `f` − `t` = residual."""
        values = zero_roundoff([f, t, f - t], 1000 * self.points.default_bounds.size[1])
        return dict(
            zip(("f", "t", "residual"), format_calculation(values[2], np.subtract, *values[:2]), strict=True)
        )

    def probe_point(self, step: Step, position: Floats) -> tuple[str, list[Layer]]:
        x, t = position
        f = float(
            zero_roundoff(self.evaluate_curve(step, position[:1])[0], self.points.default_bounds.size[1])
        )
        is_date = self.points.has_dates and abs(x) < 1e7
        x_text = str(np.datetime64(round(x), "D")) if is_date else format_number(x, 7)
        key = "probe" if self.x.min() <= x <= self.x.max() else "probe_extrapolated"
        sentence = self.translate(f"/regression.{key}", x=x_text, **self.format_residual(f, t))
        residual_segment = Path([(x, t), (x, f)], "accent", dash="dot")
        return sentence, [residual_segment, Markers([(x, f)], "accent", symbol="diamond")]

    def get_predictions(self) -> dict[str, Floats]:
        f = self.evaluate_curve(self.run.last, self.x)
        return {"f": f, self.translate("/regression.residual"): f - self.t}
