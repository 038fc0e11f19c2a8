"""The spam lesson: a linear classifier on two features of Spambase, and the user's own email."""

from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from operator import attrgetter
from typing import Any

import numpy as np

from ... import data, logistic, perceptron, scores, spam
from ...board.layers import Axes, Label, Layer, Markers
from ...board.points import Points
from ...board.view import View
from ...errors import InputError
from ...run import Floats, Run, Stop
from ..capabilities import CompleteLesson
from ..dataset_groups import DatasetGroup
from ..logistic.lesson import METHOD_SETTING, THRESHOLD_SETTING, USE_NEWTON, LogisticLesson
from ..number_format import format_percent
from ..perceptron.lesson import PerceptronLesson
from ..settings import Choice, MultiSelect, Number, SettingValues, Switch
from ..shared.advice import describe_remedies
from ..shared.linear import LinearClassifier
from ..specification import Experiment

CLASSIFIERS: dict[str, type[LinearClassifier[Any]]] = {
    "logistic": LogisticLesson,
    "perceptron": PerceptronLesson,
}
FIXED_SETTINGS = {"standardise": True, "sigma": False, "vectors": False, "max_steps": 100, "class_count": 2}
DEFAULT_MAIL = "spam_loan"
load_example_mails = cache(data.load_example_mails)


@lru_cache(maxsize=64)
def load_training_points(first: str, second: str) -> Points:
    """Return every training email as a displayed point. Coincident ones are drawn as one marker."""
    dataset = spam.get_training_set()
    xy = dataset.columns(first, second)
    names = f"log({first} + {spam.LOG_OFFSET})", f"log({second} + {spam.LOG_OFFSET})"
    return Points(xy, dataset.labels, View.from_points(xy), names, shown_override=np.arange(len(xy)))


@lru_cache(maxsize=64)
def get_largest_duplicate_fraction(points: Points) -> float:
    return float(np.unique(points.xy, axis=0, return_counts=True)[1].max() / len(points))


def format_probability(p: float) -> str:
    """Format `p` as a percentage, but never as 0% or 100%, which would claim certainty."""
    return "< 0.1%" if p < 0.001 else "> 99.9%" if p > 0.999 else format_percent(p)


def _get_classifier(setting_values: SettingValues) -> tuple[type[LinearClassifier[Any]], SettingValues]:
    """Return the selected classifier's lesson, and the setting values to fit it with."""
    lesson_class = CLASSIFIERS[setting_values["classifier"]]
    values = {
        name: setting_values.get(name, s.default) for name, s in lesson_class.get_all_settings().items()
    }
    return lesson_class, values | FIXED_SETTINGS


def uses_logistic(setting_values: SettingValues) -> bool:
    return setting_values["classifier"] == "logistic"


def _delegate(method: str) -> Any:
    """Return a property that forwards to `method` of `classifier_lesson`."""
    return property(attrgetter(f"classifier_lesson.{method}"))


class SpamLesson(CompleteLesson):
    name = "spam"
    dataset_group = DatasetGroup(
        "mail",
        {},
        {"spambase": lambda: load_training_points(*spam.DEFAULT_FEATURES)},
        is_labelled=True,
        can_standardise=False,
        is_editable=False,
    )
    classifier_lesson: LinearClassifier[Any]  # created by `fit`
    replays_runs = False
    initial_panel = "mail"
    source_module = logistic
    class_name_keys = ("ham", "spam")
    _tool_order = ("probe", "hand", "predict")  # the first is the default
    settings = (
        Choice("first", spam.DEFAULT_FEATURES[0], spam.get_feature_names(), spam.describe_feature),
        Choice("second", spam.DEFAULT_FEATURES[1], spam.get_feature_names(), spam.describe_feature),
        Choice("classifier", "logistic", tuple(CLASSIFIERS)),
        replace(METHOD_SETTING, enabled_when=uses_logistic),
        MultiSelect(
            "added",
            ["remove", "free", "hp"],
            spam.get_feature_names(),
            spam.describe_feature,
            location="panel",
            is_display_only=True,
        ),
        Switch("use_all", False, location="panel", is_display_only=True),
        Choice(
            "judge",
            "all",
            ("all", "board"),
            location="panel",
            enabled_when=uses_logistic,
            is_display_only=True,
        ),
        Number("cost", 10, 1, 50, location="panel", is_display_only=True),
        THRESHOLD_SETTING,
    )
    primary_settings = ("first", "second")
    experiments = (
        Experiment("overlap", {"classifier": "perceptron"}, pinned={"classifier": "logistic"}),
        Experiment("george", {"first": "george", "second": "hp", "method": "newton"}),
        Experiment("more", {"use_all": True}, panel="features"),
        Experiment("age", {"first": "free"}, panel="age"),
        Experiment("lost", {"threshold": 0.9}, panel="threshold"),
    )

    get_pseudo_code = _delegate("get_pseudo_code")
    draw_outline = _delegate("draw_outline")
    get_caption = _delegate("get_caption")
    get_arithmetic = _delegate("get_arithmetic")
    get_pseudo_code_line = _delegate("get_pseudo_code_line")
    get_metrics = _delegate("get_metrics")
    get_handles = _delegate("get_handles")
    get_question = _delegate("get_question")
    probe_point = _delegate("probe_point")
    get_parameters = _delegate("get_parameters")
    get_predictions = _delegate("get_predictions")
    describe_givens = _delegate("describe_givens")
    create_exercise = _delegate("create_exercise")
    create_script = _delegate("create_script")
    get_model = _delegate("get_model")
    get_listing = _delegate("get_listing")

    @classmethod
    def get_fixed_points(cls, setting_values: SettingValues) -> Points:
        return load_training_points(setting_values["first"], setting_values["second"])

    @classmethod
    def get_formulas(cls, setting_values: SettingValues) -> tuple[str, str, str]:
        lesson_class, values = _get_classifier(setting_values)
        _, criterion, fit = lesson_class.get_formulas(values)
        return r"f = w_0 + w_1 x + w_2 y,\ \ x = \log(s + 0.02)", criterion, fit

    @classmethod
    def get_stage_key(cls, stage: str, setting_values: SettingValues) -> str:
        if stage == "model":
            return stage
        lesson_class, values = _get_classifier(setting_values)
        return f"/{lesson_class.name}.{lesson_class.get_stage_key(stage, values)}"

    def fit(self) -> Run[Any]:
        lesson_class, values = _get_classifier(self.setting_values)
        self.classifier_lesson = lesson_class(
            replace(self.points, classes=self.classes), values, self.handle_positions, self.language
        )
        self.source_module = self.classifier_lesson.source_module
        self.max_playback_frames = self.classifier_lesson.max_playback_frames
        self.axes = self._create_mail_axes()
        return self.classifier_lesson.run

    @property
    def feature_pair(self) -> tuple[str, str]:
        return self.setting_values["first"], self.setting_values["second"]

    @property
    def mail(self) -> str:
        return load_example_mails()[DEFAULT_MAIL] if self.text is None else self.text

    @cached_property
    def mail_position(self) -> Floats | None:
        """The email's feature values, or None if it is empty or too long."""
        with suppress(InputError):
            if self.mail.strip():
                return np.concatenate(
                    [spam.transform_text(self.mail, [feature]) for feature in self.feature_pair]
                )
        return None

    def compute_spam_probability(self, step: Any) -> float | None:
        """Return the full filter's probability that the email is spam, or None if it rejects the text.

        A guide's goal names this as `spam_probability`. That filter does not depend on `step`.
        """
        try:
            return spam.classify_text(self.mail).probability
        except InputError:
            return None

    def _create_mail_axes(self) -> Axes:
        """Return axes that include the user's email, which may lie outside the data."""
        x, y = (
            self.translate("axis", name=spam.describe_feature(name, self.language))
            for name in self.feature_pair
        )
        xy = self.points.xy if self.mail_position is None else np.vstack([self.points.xy, self.mail_position])
        return Axes(View.from_points(xy, 0.08), (x, y))

    def draw_background(self, view: View) -> list[Layer]:
        if self.mail_position is None:
            return []
        if (p := self.compute_spam_probability(self.run.last)) is None:
            label = self.translate("marker_unclassified")
        else:
            label = self.translate("marker", p=format_probability(p))
        bounds = self.axes.default_bounds
        label_position = np.clip(
            self.mail_position + bounds.size * (0, 0.03), *bounds.pad(-0.2, -0.06).corners
        )
        return [
            Markers([self.mail_position], "c4", symbol="star", size=20),
            Label([label_position], text=label),
        ]

    def draw(self, step: Any, view: View) -> list[Layer]:
        """Draw the classifier without its markers of misclassified points, since there are hundreds."""
        layers = self.classifier_lesson.draw(step, view)
        return [layer for layer in layers if not (isinstance(layer, Markers) and np.size(layer.xy) > 2)]

    def get_footnote(self) -> str:
        return self.translate("duplicates", percentage=f"{get_largest_duplicate_fraction(self.points):.0%}")

    @cached_property
    def test_decision_values(self) -> Floats:
        """f on the test set, for the last step or, for the perceptron, the best."""
        step = self.run.last if uses_logistic(self.setting_values) else perceptron.best(self.run)
        return self.classifier_lesson.compute_decision_values(
            step.weights, spam.get_test_set().columns(*self.feature_pair)
        )

    def count_test_outcomes(self) -> scores.Confusion:
        """Return the confusion counts of `test_decision_values`, at the threshold if there is one."""
        f, t = self.test_decision_values, spam.get_test_set().labels
        if uses_logistic(self.setting_values):
            return scores.confusion(logistic.sigmoid(f), t, self.setting_values["threshold"])
        return scores.confusion(f, t, threshold=0)

    def format_score(self, step: Any) -> str:
        dataset = spam.get_test_set()
        test_accuracy = np.mean(
            self.classifier_lesson.classify(step, dataset.columns(*self.feature_pair)) == dataset.labels
        )
        return self.translate(
            "score",
            training=format_percent(self.classifier_lesson.compute_training_accuracy(step)),
            test=format_percent(test_accuracy),
        )

    def describe_stop_reason(self) -> list[str]:
        t = spam.get_test_set().labels
        accuracy = format_percent(self.count_test_outcomes().accuracy)
        key = f"test_result.{self.setting_values['classifier']}"
        test_summary = self.translate(key, count=len(t), accuracy=accuracy, base=format_percent(1 - t.mean()))
        # The classifier's own advice names settings that this lesson lacks.
        if self.run.stop == Stop.NO_FINITE_MAXIMUM:
            return [self.translate("stop.no_finite_maximum"), test_summary]
        advice = describe_remedies(self, [USE_NEWTON] if self.run.stop == Stop.STEP_LIMIT else [])
        return [self.classifier_lesson.describe_stop_reason()[0], *advice, test_summary]
