"""The k-nearest neighbours lesson: a non-parametric classifier."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ... import neighbours
from ...board import drawing, regions
from ...board.layers import Layer, Markers, Path
from ...board.renderer import Arithmetic, Equation, Handles, Question, Series
from ...board.view import View
from ...neighbours import Step
from ...run import Floats, Ints, Run
from ..arithmetic import format_rounded
from ..capabilities import CompleteLesson, Script, format_call
from ..incremental import cache_by_step_count, start_fit
from ..lesson import Exercise
from ..number_format import SIGNIFICANT_DIGITS, format_vector
from ..renderer import create_series, get_comparable_pin
from ..settings import Number, SettingValues
from ..shared.classifier import (
    CURVES_SETTING,
    TEST_FRACTION_SETTING,
    ComparableClassifier,
    get_prediction_columns,
)
from ..specification import Experiment

K_SETTING = Number("k", 7, 1, 30, namespace="neighbours")


class NeighboursLesson(ComparableClassifier[Step], CompleteLesson):
    name = "neighbours"
    source_module = neighbours
    class_name_keys = ("minus", "plus")
    step_label_key = "k"
    step_after_drag = None
    settings = (K_SETTING, TEST_FRACTION_SETTING, CURVES_SETTING)
    primary_settings = ("k",)
    experiments = (
        Experiment("rings", {"example": "rings", "k": 3}, pinned={"lesson": "perceptron"}),
        Experiment("memorise", {"example": "overlap", "k": 1}),
        Experiment("smooth", {"example": "outlier", "k": 5}, pinned={"k": 1}),
    )

    @classmethod
    def get_formulas(cls, setting_values: SettingValues) -> tuple[str, str, str]:
        model = r"f(\mathbf{x}) = \sum_{i \in N_k(\mathbf{x})} t_i"
        criterion = r"E_k = \#\{\, i : t_i\, f_{-i}(\mathbf{x}_i) < 0 \,\}"
        if setting_values["class_count"] > 2:
            model = r"\hat t(\mathbf{x}) = \arg\max_c \#\{\, i \in N_k(\mathbf{x}) : t_i = c \,\}"
            criterion = r"E_k = \#\{\, i : \hat t_{-i}(\mathbf{x}_i) \ne t_i \,\}"
        return model, criterion, r"k = \arg\min_k E_k"

    @property
    def fit_options(self) -> dict[str, Any]:
        return self._select_settings("k", "standardise")

    def fit(self) -> Run[Step]:
        xy, label = self.training_set.xy, self.training_set.label
        return start_fit(self.setting_values["k"], neighbours.fit, xy, label, **self.fit_options)

    def compute_class_scores(self, step: Step, xy: Floats) -> Floats:
        return step.count_votes(xy.reshape(-1, 2)).reshape(*xy.shape[:-1], -1)

    def classify(self, step: Step, xy: Floats) -> Ints:
        return step.predict(xy)

    def count_training_errors(self, step: Step) -> int:
        return step.mistakes

    def count_test_errors(self, step: Step) -> int:
        return self._test_error_counts[step.number - 1]

    @property
    @cache_by_step_count
    def _test_error_counts(self) -> list[int]:
        """The test errors for every k, from one neighbour search."""
        last = self.run.last
        tallies = neighbours.accumulate_votes(
            last.t[last.find_neighbours(self.test_set.xy)], len(last.classes)
        )
        return [int(np.sum(last.classes[tally.argmax(axis=1)] != self.test_set.label)) for tally in tallies]

    @cached_property
    def query_point(self) -> Floats:
        """The point whose vote the captions describe."""
        return (
            self.points.default_bounds.centre.round(1)
            if self.handle_positions is None
            else self.handle_positions[0]
        )

    def compute_grid_votes(self, step: Step, view: View) -> tuple[Floats, Floats]:
        grid = view.sample_grid(84, 56)
        return grid, self.compute_class_scores(step, grid)

    def draw_outline(self, step: Step, view: View) -> list[Layer]:
        return [Path(regions.compute_boundaries(*self.compute_grid_votes(step, view)), width=2)]

    def draw(self, step: Step, view: View) -> list[Layer]:
        grid, votes = self.compute_grid_votes(step, view)
        return [
            *regions.draw_regions_with_boundaries(grid, votes, step.classes),
            *self.probe_point(step, self.query_point)[1],
            Markers([self.query_point], "accent", symbol="star", size=15),
        ]

    def _rank_votes(self, step: Step, position: Floats) -> tuple[list[tuple[str, int]], bool]:
        """Return (class name, votes) with the winner first, and whether the two leading classes tie."""
        tally = step.count_votes([position])[0]
        ranked = [(self.get_class_name(k), int(tally[k])) for k in np.argsort(-tally)]
        return ranked, ranked[0][1] == ranked[1][1]

    def _format_votes(self, ranked: list[tuple[str, int]]) -> str:
        votes = [self.translate("votes_for", count=count, name=name) for name, count in ranked if count]
        return self.translate("separator").join(votes)

    def probe_point(self, step: Step, position: Floats) -> tuple[str, list[Layer]]:
        nearest_points = self.training_set.xy[step.find_neighbours([position])[0]]
        segments = drawing.join_segments(np.tile(position, (len(nearest_points), 1)), nearest_points)
        ranked, is_tie = self._rank_votes(step, position)
        values = {
            "point": format_vector(position),
            "votes": self._format_votes(ranked),
            "winner": ranked[0][0],
        }
        sentence = self.translate("tie" if is_tie else "vote", count=step.number, **values)
        return sentence, [Path(segments, "accent", width=1.2), Markers(nearest_points, "accent", hollow=True)]

    def get_caption(self, step: Step) -> str:
        ((winner, vote_count), *_), is_tie = self._rank_votes(step, self.query_point)
        key = "caption.nearest" if step.number == 1 else "caption.tie" if is_tie else "caption.vote"
        return self.translate(key, k=step.number, winner=winner, votes=vote_count)

    def get_arithmetic(self, step: Step) -> Arithmetic:
        counts = {"left_out": step.left_out, "mistakes": step.mistakes, "count": len(step.t)}
        return [
            self.translate("star"),
            Equation(f"(x, y) = {format_rounded(self.query_point, SIGNIFICANT_DIGITS)}"),
            self.translate("tally", votes=self._format_votes(self._rank_votes(step, self.query_point)[0])),
            self.translate("score", k=step.number, **counts),
        ]

    def get_pseudo_code_line(self, step: Step) -> int:
        return 4 if step is neighbours.select_best_step(self.run) else 3

    def describe_stop_reason(self) -> list[str]:
        best, k = neighbours.select_best_step(self.run), len(self.steps)
        notes = [self.translate("k_reduced", k=k)] if k < self.setting_values["k"] else []
        key = "single_k" if k == 1 else "best_shown" if best is self.run.last else "best_elsewhere"
        return [
            *notes,
            self.translate(key, shown=self.run.last.number, k=best.number, left_out=best.left_out),
        ]

    def format_score(self, step: Step) -> str:
        return f"k = {step.number} · {super().format_score(step)}"

    def get_training_metrics(self) -> dict[str, Callable[[Step], float]]:
        return {"left_out": lambda step: step.left_out, "mistakes": lambda step: step.mistakes}

    def get_reference_series(self, metric: str) -> list[Series]:
        series = create_series(self, "mistakes", self.translate("training_error"), "muted", "dot")
        return [] if get_comparable_pin(self) else [series]

    def get_handles(self) -> Handles:
        return Handles(self.query_point[None], is_user_set=self.handle_positions is not None)

    def get_question(self, step: Step, next_step: Step, view: View) -> Question | None:
        row = next_step.find_neighbours([self.query_point])[0, -1]
        if row not in self.split.shown_training_indices:
            return None
        # Standardising changes which point is nearest, and the board is drawn in the data's units.
        spread = format_vector(step.scaling.scale, 3)
        prompt = self.translate("question" + "_scaled" * self.setting_values["standardise"], spread=spread)
        xy = self.training_set.xy
        return Question(prompt, xy[[row]], candidates=xy[self.split.shown_training_indices])

    def get_parameters(self, step: Step) -> dict[str, float]:
        return {"k": step.number}

    def create_exercise(self, step: Step) -> Exercise:
        """Ask for the leave-one-out votes: each point's k + 1 neighbours, less itself or the furthest."""
        xy, k = self.training_set.xy, step.number
        candidates = replace(step, number=k + 1).find_neighbours(xy).tolist()
        others = np.array([[j for j in row if j != i][:k] for i, row in enumerate(candidates)])
        *_, tally = neighbours.accumulate_votes(step.t[others], len(step.classes))
        given_columns: dict[str, ArrayLike] = dict(zip("xy", step.scaling.apply(xy).T, strict=True))
        given_columns[self.translate("/export.sheet.class")] = [self.get_class_name(t) for t in step.t]
        nearest = [", ".join(str(self.split.get_point_number(j)) for j in row) for row in others]
        predicted = [self.get_class_name(t) for t in tally.argmax(axis=1)]
        answer_columns = {
            self.translate("nearest", k=k): nearest,
            self.translate("/classifier.predicted"): predicted,
        }
        return Exercise(given_columns, answer_columns, {self.translate("metric.left_out"): step.left_out})

    def describe_givens(self, step: Step) -> list[str]:
        return [self.translate("given", k=step.number)]

    def get_predictions(self) -> dict[str, ArrayLike]:
        return get_prediction_columns(self, self.classify(self.run.last, self.points.xy))

    def create_script(self) -> Script:
        fit_call = format_call("fit", "points", "label", **self.fit_options)
        code = (
            f"run = {fit_call}\nresult = np.array([step.left_out for step in run.steps])  # for k = 1, 2, …"
        )
        return Script(code, np.array([step.left_out for step in self.steps]))
