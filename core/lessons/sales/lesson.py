"""The sales lesson: polynomial regression on a time series, evaluated on the points after a cut-off."""

import dataclasses
from collections.abc import Callable
from functools import cached_property
from operator import attrgetter
from typing import Any, Literal, Self

import numpy as np
from msgspec.structs import replace
from numpy.polynomial import Polynomial

from ... import polynomial, sales
from ...board.layers import Layer, Markers
from ...board.points import Points
from ...board.renderer import Arithmetic, CriterionChart, Handles, Question, Series
from ...board.view import View
from ...run import Floats, Ints, Run
from ...sales import Forecast, Prediction, Step, blend, exclusion
from ...sales.periods import PERIODS
from ...sales.polynomial_forecast import compute_forecast_error, round_amounts
from ...source_code import listing
from ...source_code.listing import Listing
from ...text import translate
from ..capabilities import CompleteLesson, Script, format_call
from ..dataset_groups import DatasetGroup
from ..lesson import Exercise
from ..number_format import add_subscript
from ..renderer import create_pinned_series, select_metric
from ..settings import Choice, Number, SettingValues, Switch
from ..shared.regression import get_residual_columns
from ..specification import Experiment
from . import captions, drawing

CAFE_AXIS_NAMES = ("Month", "Turnover (A$ billion)")
MIN_PLOTTED_DEGREE = 10  # the error chart extends at least to this degree
TWO_YEAR_HOLDOUT = [(16_679, 0)]  # a cut-off at September 2015


def _load_cafe_points() -> Points:
    xy = np.column_stack([sales.load_cafes().x, sales.load_cafes().t])
    return Points(
        xy, np.zeros(len(xy), int), View.from_points(xy, 0.03).pad(0, 0.08), CAFE_AXIS_NAMES, has_dates=True
    )


def _create_steps_choice(name: str, counts: tuple[int, ...], location: Literal["sidebar", "more"]) -> Choice:
    def format_option(option: str, language: str) -> str:
        if option == "auto":
            return translate("sales.automatic", language)
        return translate("sales.steps", language, count=int(option))

    return Choice(
        name, "auto", ("auto", *map(str, counts)), format_option, location=location, resets_with_data=True
    )


class Sales(CompleteLesson):
    name = "sales"
    source_module = sales.polynomial_forecast
    dataset_group = DatasetGroup("series", {}, {"cafes": _load_cafe_points}, can_standardise=False)
    step_after_drag = None
    step_label_key = "degree"
    replays_runs = False
    settings = (
        Number("degree", 2, 0, polynomial.MAX_DEGREE),
        Switch("seasonal", True),
        Switch("textbook", False, is_display_only=True),
        Switch("beyond", False),
        _create_steps_choice("ahead", (1, 3, 4, 6, 12, 18, 24, 30, 36, 52, 60, 90, 120, 365), "sidebar"),
        Choice("period", "auto", ("auto", *PERIODS), resets_with_data=True),
        _create_steps_choice("season", (4, 5, 6, 7, 12, 24, 52), "more"),
        Choice("combine", "auto", ("auto", "sum", "mean"), location="more", resets_with_data=True),
        Switch("keep_outliers", False, location="panel", resets_with_data=True),
    )
    primary_settings = ("degree", "seasonal")
    experiments = (
        Experiment("degree", {"degree": 10}, pinned={"degree": 4}),
        Experiment("season", {"degree": 4}, pinned={"seasonal": False}, panel="degrees"),
        Experiment("baseline", {"degree": 1}, handle_positions=TWO_YEAR_HOLDOUT),
        Experiment("band", {"degree": 3, "textbook": True}, handle_positions=TWO_YEAR_HOLDOUT, panel="band"),
        Experiment("beyond", {"beyond": True}, panel="forecast"),
    )

    @classmethod
    def get_formulas(cls, setting_values: SettingValues) -> tuple[str, str, str]:
        return (
            r"f(x) = \sum_{m=0}^{M} w_m x^m" + " + s(x)" * setting_values["seasonal"],
            r"E_\mathrm{RMS} = \sqrt{\tfrac{1}{N} \sum (f(x_n) - t_n)^2}",
            r"\Phi^\top \Phi\, \mathbf{w} = \Phi^\top \mathbf{t}",
        )

    @classmethod
    def is_protected(cls, points: Points) -> bool:
        return points.is_private

    @property
    def series_options(self) -> dict[str, Any]:
        season = None if self.setting_values["season"] == "auto" else int(self.setting_values["season"])
        aggregation = self._select_settings("combine", "period")
        # On an example, an outlier was drawn deliberately, to see its effect.
        keep_outliers = self.setting_values["keep_outliers"] or not self.points.is_private
        is_date = self.points.has_dates
        return {"is_date": is_date, "season": season, "keep_outliers": keep_outliers, **aggregation}

    def fit(self) -> Run[Step]:
        x, t = self.points.xy.T
        self.series = sales.drop_outliers(sales.make_series(x, t, **self.series_options))
        self.cutoff = self._get_cutoff()
        self.result = self.compute_forecast(self.cutoff)
        names = (
            (self.translate("axis.x"), self.translate("axis.y")) if self.is_example else self.axes.axis_names
        )
        bounds = drawing.compute_default_bounds(
            self.points.default_bounds, self.result, self.setting_values["beyond"]
        )
        self.axes = replace(self.axes, axis_names=names, default_bounds=bounds)
        return self.result.run

    def _get_cutoff(self) -> float:
        x = self.series.x
        if self.setting_values["beyond"]:
            return x[-1]
        if self.handle_positions is not None and len(self.handle_positions) == 1:
            # Clip rather than raise: an error view has no handle to drag back.
            return float(np.clip(self.handle_positions[0, 0], x[sales.MIN_HISTORY_LENGTH - 1], x[-1]))
        test_count = np.clip(2 * sales.get_default_horizon(self.series), len(x) // 10, len(x) // 4)
        return x[-1 - test_count]

    def get_forecast_options(self, cutoff: float) -> dict[str, Any]:
        """Return the arguments of `forecast_polynomial`. `ahead` applies only at the last date."""
        degree, seasonal, ahead = (self.setting_values[name] for name in ("degree", "seasonal", "ahead"))
        ahead = 0 if ahead == "auto" or cutoff < self.series.x[-1] else int(ahead)
        return {"cutoff": cutoff, "degree": degree, "seasonal": seasonal, "ahead": ahead}

    def compute_forecast(self, cutoff: float, **overrides: Any) -> Forecast:
        return sales.forecast_polynomial(self.series, **self.get_forecast_options(cutoff) | overrides)

    def compute_default_forecast(self, result: Forecast) -> Prediction:
        """Return the default forecast for the same training points and future dates as `result`."""
        return sales.predict_series(self.series, len(result.past_x), result.future_x)

    @cached_property
    def default_forecast(self) -> Prediction:
        return self.compute_default_forecast(self.result)

    @cached_property
    def default_error(self) -> float | None:
        return compute_forecast_error(self.default_forecast.forecast, self.result.actual)

    @property
    def drawn_points(self) -> Floats:
        """The points drawn on a user's own series, with shape (n_drawn, 2)."""
        return self.points.xy[len(self.points) - self.points.drawn_count * self.points.is_private :]

    def get_listing(self) -> Listing:
        return listing.build_listing(self.source_module, *blend.TEXTBOOK)

    @cached_property
    def degree_sweep(self) -> Forecast:
        """The forecast to at least `MIN_PLOTTED_DEGREE`, so that the error chart shows overfitting."""
        degree = max(self.setting_values["degree"], MIN_PLOTTED_DEGREE)
        return self.compute_forecast(self.cutoff, degree=degree, back_tests=False)

    @property
    def is_example(self) -> bool:
        return self.points.axis_names == CAFE_AXIS_NAMES and not self.points.is_private

    @property
    def combines_rows(self) -> bool:
        return len(np.unique(self.series.to_aggregated_x(self.points.xy[:, 0]))) < len(self.points)

    def draw_background(self, view: View) -> list[Layer]:
        totals = drawing.draw_totals(self.series, view) if self.combines_rows else []
        is_draggable = self.is_interactive and not self.setting_values["beyond"]
        cutoff_layers = drawing.draw_cutoff(
            self.handle_position, view, self.translate("drag_cutoff" if is_draggable else "cutoff")
        )
        excluded = drawing.mark_points(
            self.series.excluded_points, "circle", "c5", self.translate("mark.excluded")
        )
        drawn = drawing.mark_points(self.drawn_points, "diamond", "accent", self.translate("mark.drawn"))
        references = drawing.draw_reference_series(self.result, self.default_forecast, view)
        return [*cutoff_layers, *totals, *references, *excluded, *drawn]

    def draw(self, step: Step, view: View) -> list[Layer]:
        bands = drawing.draw_bands(self.result, step, view, self.setting_values["textbook"])
        return bands + self.draw_outline(step, view)

    def draw_outline(self, step: Step, view: View) -> list[Layer]:
        return drawing.draw_curves(self.result, step, view)

    def get_point_groups(self, step: Step) -> Ints:
        return np.where(self.series.to_aggregated_x(self.points.xy[self.points.shown, 0]) > self.cutoff, 1, 0)

    @property
    def handle_position(self) -> Floats:
        bounds = self.axes.default_bounds
        return np.array([self.cutoff, bounds.y0 + 0.14 * bounds.size[1]])

    def get_handles(self) -> Handles | None:
        if self.setting_values["beyond"]:
            return None
        return Handles(
            self.handle_position[None],
            drag_axis="x",
            always_visible=True,
            is_user_set=self.handle_positions is not None,
        )

    def get_hint(self) -> str:
        hint = super().get_hint()
        return self.translate("try_beyond") if hint and self.setting_values["beyond"] else hint

    def get_caption(self, step: Step) -> str:
        return captions.build_caption(self, self.result, step)

    def get_arithmetic(self, step: Step) -> Arithmetic:
        return captions.build_arithmetic(
            self, self.result, step, self.setting_values["textbook"], self.default_error
        )

    def describe_stop_reason(self) -> list[str]:
        return captions.describe_result(self, self.result, self.degree_sweep)

    def get_footnote(self) -> str:
        return f"{super().get_footnote()} {self.translate('credit') if self.is_example else ''}".strip()

    def get_pseudo_code_line(self, step: Step) -> int:
        return 3 if len(self.result.actual) else 2

    def get_metrics(self) -> dict[str, Callable[[Step], float]]:
        names = ("future_error", "past_error") if len(self.result.actual) else ("past_error",)
        return {name: attrgetter(name) for name in names}

    @property
    def metric_unit(self) -> object:
        """How rows are combined: the error of a month's total is not that of a day's, or of a mean."""
        is_averaged = any(note.code.endswith(".mean") for note in self.series.notes)
        return (self.series.period, is_averaged) if self.combines_rows else None

    def get_criterion_chart(self) -> CriterionChart:
        steps, colours = self.degree_sweep.run.steps, {"future_error": "c1", "past_error": "c0"}
        degrees, x_title = np.arange(len(steps)), self.translate(self.step_label_key)
        series = [
            Series(self.translate(f"metric.{name}"), degrees, [*map(get_error, steps)], colours[name])
            for name, get_error in self.get_metrics().items()
        ]
        if (error := self.result.baseline_error) is not None:
            name = self.translate(f"/{self.result.baseline_key}")
            series.append(Series(name, degrees, [error] * len(steps), "c3", "dot"))
        if (error := self.default_error) is not None:
            name = self.translate("legend.default")
            series.append(Series(name, degrees, [error] * len(steps), "c4", "dash"))
        series += create_pinned_series(self, select_metric(self))
        if len(series) == 1:
            return CriterionChart(self.translate("past_errors"), x_title, series)
        tolerance = captions.get_error_tolerance(self.series)
        is_log_scale = all(np.asarray(curve.y).min() > tolerance for curve in series)
        return CriterionChart(self.translate("errors"), x_title, series, is_log_scale)

    def get_question(self, step: Step, next_step: Step, view: View) -> Question | None:
        end, bounds = np.array([self.result.future_x[-1], next_step.forecast[-1]]), self.axes.default_bounds
        if np.any(np.abs(end - bounds.centre) > bounds.size / 2):
            return None
        return Question(self.translate("ask", degree=next_step.number), end[None])

    def probe_point(self, step: Step, position: Floats) -> tuple[str, list[Layer]]:
        curve = drawing.get_full_curve(self.result, step)
        index = int(np.abs(curve[:, 0] - position[0]).argmin())
        mark = Markers(curve[[index]], "accent", symbol="diamond")
        return captions.describe_point(self, self.series, step, index, curve[index]), [mark]

    def get_parameters(self, step: Step) -> dict[str, float]:
        """Return the polynomial's weights, with x in steps from the first date."""
        weights = step.trend.convert(kind=Polynomial).coef  # omits trailing zeros
        return {f"w{m}": float(weights[m]) if m < len(weights) else 0.0 for m in range(step.number + 1)}

    def subsample_for_worksheet(self, point_count: int, seed: int) -> Self:
        """Return a lesson on the last `point_count` + 2 points: two to forecast, too few for a season."""
        xy = np.column_stack([self.series.x, self.series.t])[-point_count - 2 :]
        bounds, label = View.from_points(xy, 0.1), np.zeros(len(xy), int)
        points = dataclasses.replace(
            self.points,
            xy=xy,
            label=label,
            default_bounds=bounds,
            shown_override=None,
            split_keys_override=None,
            drawn_count=0,
        )
        switches = {"seasonal": False, "beyond": False, "keep_outliers": True}
        refit = {"period": "auto", "season": "auto", "degree": min(self.setting_values["degree"], 2)}
        return type(self)(points, {**self.setting_values, **switches, **refit}, xy[-3:-2], self.language)

    def describe_givens(self, step: Step) -> list[str]:
        return [self.translate("/regression.given", degree=step.number)]

    def create_exercise(self, step: Step) -> Exercise:
        series, is_future = self.series, self.series.x > self.cutoff
        parts = np.where(is_future, self.translate("column.forecast"), self.translate("column.fitted"))
        inputs = {"x": series.to_position(series.x), "t": series.t, self.translate("column.part"): parts}
        f = np.concatenate([step.fitted, step.forecast])[: len(series.t)]
        results = {add_subscript("w", m): w for m, w in enumerate(self.get_parameters(step).values())}
        title = self.translate("errors")
        errors = {f"{title} ({name})": error for name, error in self.compute_metrics(step).items()}
        return Exercise(inputs, get_residual_columns(f, series.t), results | errors)

    def get_predictions(self) -> dict[str, np.ndarray]:
        """Return the prediction columns. A period has values on its first row only, so columns sum."""
        series, x = self.series, self.series.to_aggregated_x(self.points.xy[:, 0])
        in_series = np.isin(x, series.x)
        is_first = np.isin(np.arange(len(x)), np.unique(x, return_index=True)[1])
        f = round_amounts(np.interp(x, *drawing.get_full_curve(self.result, self.run.last).T), series.t)
        columns = {"f": f}
        if self.combines_rows:
            actual = round_amounts(np.interp(x, series.x, series.t), series.t)
            columns = {self.translate("column.period_actual"): actual, self.translate("column.period_f"): f}
        parts = np.array(
            [self.translate(f"column.{part}") for part in ("fitted", "forecast", "left_out")], object
        )
        columns = {name: np.where(in_series & is_first, column, np.nan) for name, column in columns.items()}
        return columns | {self.translate("column.part"): parts[np.where(in_series, x > self.cutoff, 2)]}

    def create_script(self) -> Script:
        series_code = format_call("make_series", "*points.T", **self.series_options)
        forecast_code = format_call("forecast_polynomial", "series", **self.get_forecast_options(self.cutoff))
        modules = (exclusion,) if len(self.series.excluded_points) else ()
        code = (
            f"series = {format_call('exclusion.drop_outliers', series_code) if modules else series_code}\n"
            f"run = {forecast_code}.run\n"
            "result = run.last.forecast"
        )
        return Script(code, self.run.last.forecast, modules)
