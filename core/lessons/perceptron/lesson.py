"""The perceptron lesson."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ... import multiclass, perceptron
from ...board.drawing import join_polylines
from ...board.layers import Arrow, Axes, Label, Layer, Markers, Path
from ...board.renderer import Arithmetic, Equation, Question, SideChart
from ...board.view import View
from ...perceptron import Step
from ...run import Floats, Ints, Run, Stop
from ...source_code import listing
from ...source_code.listing import Listing
from ..arithmetic import zero_roundoff
from ..incremental import start_fit
from ..lesson import Exercise
from ..number_format import add_subscript, format_vector
from ..settings import (
    Choice,
    DiscreteSlider,
    SettingValues,
    Switch,
    always,
    create_log_scale,
    create_seed_setting,
)
from ..shared.advice import MORE_STEPS, STANDARDISE, describe_remedies
from ..shared.classifier import (
    CURVES_SETTING,
    TEST_FRACTION_SETTING,
    get_prediction_columns,
    is_criterion_plotted,
)
from ..shared.linear import DEGREE_SETTING, LinearClassifier, apply_weights, get_feature_formula
from ..specification import Experiment
from . import captions


class PerceptronLesson(LinearClassifier[Step]):
    name = "perceptron"
    source_module = perceptron
    class_name_keys = ("minus", "plus")
    settings = (
        DiscreteSlider("rate", 1.0, create_log_scale(-3, 2), namespace="lesson"),
        Choice("start", "zero", ("zero", "random"), resets_handles_when=always),
        Choice("order", "fixed", ("fixed", "shuffled")),
        DEGREE_SETTING,
        TEST_FRACTION_SETTING,
        Switch("vectors", True, is_display_only=True),
        Choice(
            "measure",
            "mistakes",
            ("mistakes", "error"),
            enabled_when=is_criterion_plotted,
            is_display_only=True,
        ),
        CURVES_SETTING,
        DiscreteSlider("max_steps", 300, (30, 100, 300, 1000, 3000), namespace="lesson", location="more"),
        create_seed_setting(
            enabled_when=lambda values: values["start"] == "random" or values["order"] == "shuffled",
            resets_handles_when=lambda values: values["start"] == "random",
        ),
    )
    primary_settings = ("degree",)
    experiments = (
        Experiment("xor", {"example": "xor"}, next_lesson="network"),
        Experiment("curved", {"example": "xor", "degree": 2, "standardise": True}),
        Experiment("rate", {"rate": 100.0}, pinned={"rate": 0.01}),
        Experiment("order", {"order": "shuffled"}, pinned={"order": "fixed"}, panel="margin"),
    )

    @classmethod
    def get_formulas(cls, setting_values: SettingValues) -> tuple[str, str, str]:
        if setting_values["class_count"] > 2:
            return (
                rf"f_k = \mathbf{{w}}_k \cdot \phi,\ \ {get_feature_formula(setting_values)}",
                r"E = \sum_{f_r \ge f_t} (f_r - f_t)",
                r"\mathbf{w}_t \leftarrow \mathbf{w}_t + \eta\, \phi_i,\ \ "
                r"\mathbf{w}_r \leftarrow \mathbf{w}_r - \eta\, \phi_i",
            )
        model, phi = r"f(x, y) = w_0 + w_1 x + w_2 y", "(1, x_i, y_i)"
        if setting_values["degree"] > 1:
            model, phi = rf"f = \mathbf{{w}} \cdot \phi,\ \ {get_feature_formula(setting_values)}", r"\phi_i"
        return (
            model,
            r"E = \sum_{f t_i \le 0} -f(x_i, y_i)\, t_i",
            r"\mathbf{w} \leftarrow \mathbf{w} + \eta\, t_i\, " + phi,
        )

    @classmethod
    def get_stage_key(cls, stage: str, setting_values: SettingValues) -> str:
        return f"multiclass.{stage}" if setting_values["class_count"] > 2 else stage

    @classmethod
    def has_side_chart(cls, setting_values: SettingValues) -> bool:
        return setting_values["vectors"]

    @property
    def fit_options(self) -> dict[str, Any]:
        start = self.setting_values["start"] if self.manual_weights is None else self.manual_weights
        return self._select_settings("rate", "order", "standardise", "max_steps", "seed") | {"start": start}

    def fit(self) -> Run[Step]:
        max_steps = self.setting_values["max_steps"]
        return start_fit(
            max_steps, perceptron.fit, self.training_features, self.training_set.label, **self.fit_options
        )

    def get_listing(self) -> Listing:
        return (
            listing.build_listing(multiclass, perceptron.select_next_error)
            if self.is_multiclass
            else super().get_listing()
        )

    def get_pseudo_code(self) -> list[str]:
        return (
            self.translate("multiclass.pseudo").splitlines()
            if self.is_multiclass
            else super().get_pseudo_code()
        )

    def predict_labels(self, f: Floats) -> Ints:
        """Return the labels for the decision values `f`, with −1 for a tie."""
        is_tie = np.sum(f == f.max(axis=1, keepdims=True), axis=1) > 1 if self.is_multiclass else f == 0
        return np.where(is_tie, -1, super().predict_labels(f))

    def count_training_errors(self, step: Step) -> int:
        return step.mistakes

    def draw(self, step: Step, view: View) -> list[Layer]:
        xy, shown = self.training_set.xy, self.split.shown_training_indices
        predicted = self.predict_labels(apply_weights(step.weights, self.training_features[shown]))
        misclassified = shown[predicted != self.training_set.label[shown]] if step.mistakes else []
        layers = [
            *self.draw_regions(step.weights, view),
            Markers(xy[misclassified], "muted", hollow=True, size=16),
        ]
        if step is self.run.last and step.mistakes:
            layers.append(
                Path(self.compute_boundary(perceptron.best(self.run).weights, view), "accent", dash="dot")
            )
        elif step.corrected is not None:
            layers.append(
                Path(self.compute_boundary(self.steps[step.number - 1].weights, view), "rule", dash="dot")
            )
        if step.corrected is not None:
            corrected = xy[[step.corrected]]
            layers.append(Markers(corrected, "accent", hollow=True, size=26))
            label_position = corrected + self.points.default_bounds.size * (0, 0.03)
            layers.append(
                Label(label_position, "accent", text=str(self.split.get_point_number(step.corrected)))
            )
        return layers + self.draw_outline(step, view)

    def get_side_chart(self) -> SideChart | None:
        """Return the (w1, w2) plane, in which an update is a vector sum."""
        if not self.setting_values["vectors"]:
            return None
        return SideChart(
            Axes(View(-1.3, 1.3, -1.3, 1.3), equal_aspect=True, is_frameless=True),
            [],
            self.translate("vectors"),
        )

    def draw_side_chart(self, step: Step) -> list[Layer]:
        """Draw the update at its own scale, because the norm of w varies a hundredfold within a run."""
        if not self.setting_values["vectors"]:
            return []
        k = self.class_indices[step.corrected or 0] if self.is_multiclass else 0  # the updated class
        previous = self.steps[max(0, step.number - 1)]
        before, after = (np.atleast_2d(w)[k, 1:3] for w in (previous.working, step.working))
        corners = np.array([0 * after, before, after])
        centre, extent = (corners.min(axis=0) + corners.max(axis=0)) / 2, np.ptp(corners, axis=0).max() or 1.0
        origin, old, new = (corners - centre) * 1.8 / extent
        axis_lines = join_polylines([[(-9, origin[1]), (9, origin[1])], [(origin[0], -9), (origin[0], 9)]])
        layers: list[Layer] = [
            Path(axis_lines, "rule", width=1, transition_key="axes"),
            Label(
                [(0, 1.1)],
                "muted",
                text=f"{self.get_class_name(k)}: (w₁, w₂)" if self.is_multiclass else "(w₁, w₂)",
            ),
        ]
        if step.corrected is not None:
            layers += [Arrow([origin, old], "muted", width=1.5), Arrow([old, new], "accent")]
            symbol = "η·x" if self.is_multiclass else "η·t·x"
            update_text = f"{symbol} = {format_vector(zero_roundoff(after - before), 3)}"
            layers.append(Label([(old + new) / 2], "accent", text=update_text))
        label_position = new - (0, 0.3 * (new[1] < origin[1]))
        weight_label = Label(
            [label_position], text=f"w = {format_vector(zero_roundoff(after), 3)}", transition_key="name"
        )
        return [*layers, Arrow([origin, new], transition_key="w"), weight_label]

    def get_caption(self, step: Step) -> str:
        return captions.get_caption(self, step)

    def get_arithmetic(self, step: Step) -> Arithmetic:
        if step.corrected is None:
            change, class_index = self.describe_initial_weights(step.working), 0
        else:
            change = captions.describe_update(self, step, step.corrected)
            class_index = self.class_indices[step.corrected]
        model = self.describe_model(step, class_index)
        if step is self.run.last and step.mistakes and not self.is_multiclass:
            best_equation = Equation(f"f = {self.format_equation(perceptron.best(self.run).weights)}")
            # Between the notes on units, which apply to it too, and the current boundary.
            model[-2:-2] = [self.translate("best_equation"), best_equation]
        return [*change, *captions.describe_error(self, step), *model]

    def get_question(self, step: Step, next_step: Step, view: View) -> Question | None:
        if self.has_straight_boundary:  # the prompt determines the answer, even from w = 0
            answer = self.compute_boundary(next_step.weights, view)
        elif question := super().get_question(step, next_step, view):
            answer = question.answer
        else:
            return None
        prompt = captions.get_question_prompt(self, step, next_step)
        return Question(prompt, answer, click_count=2) if len(answer) else None

    def get_pseudo_code_line(self, step: Step) -> int:
        return 4 if step is self.run.last and not step.mistakes else 0 if step.number == 0 else 3

    def describe_stop_reason(self) -> list[str]:
        key = self.run.stop if self.steps[0].mistakes else "already_separated"
        reason = self.translate(f"stop.{key}", count=self.run.last.number)
        if self.run.stop == Stop.CONVERGED:
            error_count = self.count_test_errors(self.run.last) if len(self.test_set) else 0
            test_errors = self.translate("stop.test_errors", count=error_count, total=len(self.test_set))
            return [reason, test_errors] if error_count else [reason]
        best = perceptron.best(self.run)
        remedies = (MORE_STEPS, STANDARDISE) if self.run.stop == Stop.STEP_LIMIT else ()
        return [
            reason,
            *describe_remedies(self, remedies),
            self.translate(
                "multiclass." * self.is_multiclass + "best", step=best.number, count=best.mistakes
            ),
        ]

    def get_training_metrics(self) -> dict[str, Callable[[Step], float]]:
        metrics = {"mistakes": lambda step: step.mistakes, "error": lambda step: step.error}
        return {self.setting_values["measure"]: metrics[self.setting_values["measure"]]} | metrics

    def probe_point(self, step: Step, position: Floats) -> tuple[str, list[Layer]]:
        f = self.compute_decision_values(step.weights, position[None])
        values = {"point": format_vector(position), "f": self.format_decision_values(step.weights, position)}
        if (label := self.predict_labels(f)[0]) < 0:
            return self.translate("probe_boundary", **values), []
        sentence = self.translate("probe", name=self.classes[label], **values)
        return sentence, [self.draw_prediction_marker(position, label)]

    def get_predictions(self) -> dict[str, ArrayLike]:
        """Predict with the step that has the fewest mistakes, which is the last if the run converged."""
        f = self.compute_decision_values(perceptron.best(self.run).weights, self.points.xy)
        return self.to_class_columns("f", f) | get_prediction_columns(self, super().predict_labels(f))

    def create_exercise(self, step: Step) -> Exercise:
        f = apply_weights(step.weights, self.training_features)
        is_misclassified = self.predict_labels(f) != self.training_set.label
        answers = [
            self.translate("/export.sheet.yes" if value else "/export.sheet.no") for value in is_misclassified
        ]
        results = self.label_weights(partial(add_subscript, "w"), step.working)
        results |= {self.translate("metric.mistakes"): step.mistakes, "E": step.error}
        answer_columns = self.to_class_columns("f", f) | {self.translate("/export.sheet.mistake"): answers}
        return Exercise(
            self.get_given_columns(step.scaling, 2 * self.class_indices - 1), answer_columns, results
        )

    def describe_givens(self, step: Step) -> list[str]:
        if step.corrected is None:
            return []
        return [self.translate("/export.given.point", index=self.split.get_point_number(step.corrected))]
