"""Lessons converge with their default settings."""

import numpy as np
import pytest

from core.lessons import registry
from core.run import Stop
from tests.support.arithmetic import configure_controller
from tests.support.lessons import FakeClient, create_controller, get_points


@pytest.mark.parametrize("name", ["line", "perceptron", "logistic", "spam", "kmeans"])
def test_default_run_converges(name):
    assert create_controller(name).get_lesson("en").run.stop == Stop.CONVERGED


@pytest.mark.parametrize("example", registry.get_lesson_class("line").get_all_settings()["example"].options)
def test_automatic_rate_converges_to_least_squares(example):
    lesson = configure_controller(registry.get_lesson_class("line"), example=example).get_lesson("en")
    assert lesson.run.stop == Stop.CONVERGED
    assert lesson.run.last.weights == pytest.approx(np.polyfit(*lesson.points.xy.T, 1)[::-1], abs=1e-4)


@pytest.mark.parametrize(
    "example", registry.get_lesson_class("logistic").get_all_settings()["example"].options
)
def test_logistic_regression_converges_unless_separable(example):
    stop = (
        configure_controller(registry.get_lesson_class("logistic"), example=example).get_lesson("en").run.stop
    )
    is_separable = example in ("two_clouds", "three_clouds", "iris")
    assert stop == (Stop.NO_FINITE_MAXIMUM if is_separable else Stop.CONVERGED)


def test_classifiers_use_own_default_example_until_first_edit():
    client = FakeClient("perceptron")
    client.navigate_to("logistic")
    assert client.state.setting_values["example"] == "overlap"
    client.navigate_to("perceptron")
    assert client.state.setting_values["example"] == "two_clouds"
    client.add_point(1, 1)
    client.navigate_to("logistic")
    assert len(get_points(client.controller)) == 41
