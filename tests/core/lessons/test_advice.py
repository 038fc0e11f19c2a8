"""The classifiers' advice names the cause of a poor fit, and only changes that the controls allow."""

from itertools import product

import pytest

from core.lessons.logistic.lesson import LogisticLesson
from core.lessons.network.lesson import NetworkClassifierLesson
from core.lessons.network_curve.lesson import NetworkRegressionLesson
from core.lessons.perceptron.lesson import PerceptronLesson
from core.lessons.spam.lesson import SpamLesson
from core.run import Stop
from core.text import LANGUAGES, load_catalogue, translate
from tests.support.arithmetic import configure_controller

RATES, PENALTIES = (0.001, 0.03, 1.0, 10.0), (0.0, 0.1)


def fit_lesson(lesson_class, **settings):
    return configure_controller(lesson_class, **settings).get_lesson("en")


def get_advice(lesson):
    """Return the keys of the remedies that the stop reason names."""
    text = " ".join(lesson.describe_stop_reason())
    entries = load_catalogue("classifier", "en").items()
    return {
        key.removeprefix("advice.") for key, entry in entries if key.startswith("advice.") and entry in text
    }


@pytest.mark.parametrize("solver", ["sgd", "momentum", "adam"])
@pytest.mark.parametrize(
    ("lesson_class", "example"), [(NetworkClassifierLesson, "spirals"), (NetworkRegressionLesson, "x_sin_x")]
)
def test_network_advice_moves_rate_and_penalty_the_right_way(lesson_class, example, solver):
    lessons = {
        (rate, penalty): fit_lesson(lesson_class, example=example, solver=solver, rate=rate, penalty=penalty)
        for rate, penalty in product(RATES, PENALTIES)
    }
    best_rate = min(RATES, key=lambda rate: lessons[rate, 0].run.last.error)
    for (rate, penalty), lesson in lessons.items():
        advice = get_advice(lesson)
        assert "lower_rate" not in advice or rate > best_rate
        assert "lower_penalty" not in advice or penalty
        assert not (penalty and advice & {"more_units", "higher_penalty"})
        if "higher_rate" in advice:
            faster = lesson_class(lesson.points, lesson.setting_values | {"rate": 3 * rate, "penalty": 0.0})
            assert faster.run.last.error < lesson.run.last.error
    assert all("lower_rate" in get_advice(lessons[10, penalty]) for penalty in PENALTIES)
    assert "higher_rate" in get_advice(lessons[0.001, 0])
    assert "lower_penalty" in get_advice(lessons[0.03, 0.1])


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"rate": 10.0}, {"lower_rate"}),
        ({"penalty": 0.1}, {"lower_penalty"}),
        ({"layers": 1, "units1": 1}, {"more_units", "other_seed"}),
        ({"example": "spirals", "epochs": 100}, {"more_epochs"}),
        ({"solver": "sgd", "rate": 0.001, "epochs": 3000}, {"higher_rate"}),
        ({"layers": 0}, set()),
        (
            {
                "example": "spirals",
                "layers": 1,
                "units1": 16,
                "activation": "sigmoid",
                "solver": "sgd",
                "rate": 0.3,
            },
            {"adam", "other_seed"},
        ),
    ],
)
def test_network_advice_names_the_cause(settings, expected):
    assert get_advice(fit_lesson(NetworkClassifierLesson, **settings)) == expected


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    ("lesson_class", "settings", "expected_cause"),
    [
        (NetworkRegressionLesson, {"units1": 1, "rate": 0.1}, "plateau"),
        (NetworkRegressionLesson, {"units1": 4, "rate": 0.1, "seed": 1}, "plateau"),
        (NetworkRegressionLesson, {"example": "sine", "units1": 1}, "plateau"),
        (NetworkRegressionLesson, {"example": "outlier", "units1": 1}, "noise"),
        (NetworkClassifierLesson, {"example": "rings", "units1": 1}, "plateau"),
        (NetworkClassifierLesson, {"example": "xor", "units1": 2}, "plateau"),
        (NetworkClassifierLesson, {"example": "xor", "size": 4, "noise": 0.0, "units1": 1}, "plateau"),
        (NetworkClassifierLesson, {"example": "overlap", "units1": 1}, "noise"),
        (NetworkClassifierLesson, {"example": "penguins", "units1": 2}, "noise"),
    ],
)
def test_network_plateau_is_attributed_to_noise_only_without_a_missed_pattern(
    lesson_class, settings, expected_cause, language
):
    lesson = configure_controller(lesson_class, layers=1, **settings).get_lesson(language)
    _, cause, *advice = lesson.describe_stop_reason()
    assert cause == translate(f"network.stop.{expected_cause}", language)
    assert bool(advice) == (expected_cause == "plateau")


@pytest.mark.parametrize(
    ("lesson_class", "settings", "expected"),
    [
        (PerceptronLesson, {"example": "rings", "degree": 4, "max_steps": 30}, {"more_steps", "standardise"}),
        (LogisticLesson, {"example": "outlier", "standardise": False}, {"standardise", "newton"}),
        (LogisticLesson, {"auto_rate": False, "rate": 1e-5, "max_steps": 1000}, {"newton", "more_steps"}),
        (LogisticLesson, {"auto_rate": False, "rate": 1e-5, "max_steps": 3000}, {"newton"}),
        (SpamLesson, {"first": "cs", "second": "$"}, {"newton"}),
    ],
)
def test_step_limit_advice_omits_settings_at_their_limit(lesson_class, settings, expected):
    lesson = fit_lesson(lesson_class, **settings)
    assert (lesson.run.stop, get_advice(lesson)) == (Stop.STEP_LIMIT, expected)


def test_divergence_at_lowest_rate_does_not_advise_lower_rate():
    settings = {"example": "penguins", "standardise": False, "auto_rate": False, "rate": 1e-5}
    lesson = fit_lesson(LogisticLesson, **settings)
    assert lesson.describe_stop_reason()[0] == translate("logistic.stop.diverged")
    assert get_advice(lesson) == {"auto_rate"}
