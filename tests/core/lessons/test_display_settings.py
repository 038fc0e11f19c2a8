"""A setting is display-only exactly when no value of it changes the run's steps."""

import pickle
import random

import pytest

from core.lessons import registry
from tests.support.arithmetic import configure_controller
from tests.support.lessons import LESSONS, sample_setting_value

# Values with which each of the lesson's settings is enabled and takes effect.
BASE_VALUES = {
    "kmeans": {"example": "many", "k": 9, "seed": 1},
    "logistic": {"auto_rate": False, "held_out": 0.25},
    "neighbours": {"held_out": 0.25},
    "network": {"layers": 4, "epochs": 10, "held_out": 0.25},
    "network_curve": {"layers": 4, "epochs": 10},
    "perceptron": {"example": "xor", "start": "random", "held_out": 0.25},
    "sales": {"beyond": True},
}
EXEMPT_SETTINGS = {
    "colour": ("dither", "strength"),  # they change the output image, after the run
    "sales": ("period", "combine", "keep_outliers"),  # the default example has no daily rows or outliers
}
CASES = [
    pytest.param(name, setting, id=f"{name}-{setting.name}")
    for name in LESSONS
    for setting in registry.get_lesson_class(name).settings
    if setting.name not in EXEMPT_SETTINGS.get(name, ())
]


def serialise_steps(name, setting_values):
    lesson = configure_controller(registry.get_lesson_class(name), **setting_values).get_lesson("en")
    lessons = [model.lesson for model in lesson.compared_models] if name == "compare" else [lesson]
    return pickle.dumps([list(fitted.steps) for fitted in lessons])


@pytest.mark.parametrize(("name", "setting"), CASES)
def test_setting_is_display_only_exactly_when_steps_are_unchanged(name, setting):
    base_values, rng = BASE_VALUES.get(name, {}), random.Random(0)
    base_steps = serialise_steps(name, base_values)
    samples = [sample_setting_value(setting, rng) for _ in range(20)]
    values = [value for value in samples if value != base_values.get(setting.name, setting.default)][:4]
    assert values
    is_unchanged = all(serialise_steps(name, base_values | {setting.name: v}) == base_steps for v in values)
    assert setting.is_display_only == is_unchanged
