import re

import numpy as np
import pytest

from core.board import scene
from core.lessons.perceptron.lesson import PerceptronLesson
from core.run import Stop
from core.session.workspace import Workspace
from core.text import LANGUAGES, translate
from tests.support.arithmetic import (
    approx_caption,
    configure_controller,
    fit_experiment,
    get_equations,
    parse_numbers,
)
from tests.support.lessons import set_handles


@pytest.mark.parametrize(
    "settings", [{}, {"example": "overlap", "standardise": True, "rate": 0.3, "start": "random"}]
)
def test_caption_arithmetic_matches_recomputation(settings):
    controller = Workspace().get_controller("perceptron")
    for name, value in settings.items():
        controller.set_setting(name, value)
    lesson = controller.get_lesson("en")
    xy, t = lesson.points.xy, 2 * lesson.points.label - 1
    z = (xy - xy.mean(axis=0)) / xy.std(axis=0) if settings else xy
    φ, w = np.column_stack([np.ones(len(z)), z]), lesson.steps[0].working
    for step in lesson.steps[1:30]:
        index, *count = parse_numbers(lesson.get_caption(step))
        cause, (update, error, _) = lesson.get_arithmetic(step)[0], get_equations(lesson, step)
        correction, state = parse_numbers(f"{cause} {update}"), [sum(count), *parse_numbers(error)]
        i, rate = int(index) - 1, lesson.setting_values["rate"]
        assert t[i] * (w @ φ[i]) <= 1e-9
        before, w = w, w + rate * t[i] * φ[i]
        assert correction == approx_caption([t[i], before @ φ[i], *before, rate, t[i], *φ[i], *w])
        margins = φ @ w * t
        assert state == approx_caption([(margins <= 0).sum(), -margins[margins <= 0].sum()])


def test_default_run_converges_in_5_to_25_varied_steps():
    lesson = Workspace().get_controller("perceptron").get_lesson("en")
    assert lesson.run.stop == Stop.CONVERGED
    assert 5 <= lesson.run.last.number <= 25
    assert len({step.mistakes for step in lesson.steps}) >= 5


def test_converged_run_reports_test_errors():
    error_counts = set()
    for sample in range(8):
        lesson = configure_controller(PerceptronLesson, sample=sample, held_out=0.5).get_lesson("en")
        test_set, last = lesson.test_set, lesson.run.last
        error_counts.add(error_count := int(np.sum(last.predict(test_set.xy) != test_set.label)))
        reason, *notes = lesson.describe_stop_reason()
        assert "every training point" in reason
        note = translate("perceptron.stop.test_errors", count=error_count, total=len(test_set))
        assert notes == ([note] if error_count else [])
    assert {0, 1} <= error_counts


@pytest.mark.parametrize("standardise", [False, True])
def test_question_prompt_determines_its_answer(standardise):
    lesson = configure_controller(PerceptronLesson, standardise=standardise).get_renderer("en")
    questions = [scene.get_visible_question(lesson, i, lesson.data_bounds) for i in range(len(lesson.steps))]
    assert questions[0]
    for question in filter(None, questions):
        change, current = re.search(r"add (.+) to f = (.+?)\. ", question.prompt).groups()
        code = re.sub(r"(\d)([xy])", r"\1*\2", f"{current} + {change}").replace("−", "-")
        on_answer, on_points = (
            eval(code, dict(zip("xy", xy.T, strict=True))) for xy in (question.answer, lesson.points.xy)
        )
        assert np.abs(on_answer).max() < 0.02 * np.ptp(on_points)


def test_xor_is_not_linearly_separable():
    run = fit_experiment(PerceptronLesson, "xor").run
    assert run.stop == Stop.NOT_SEPARABLE
    assert min(step.mistakes for step in run.steps) > 0


def test_xor_converges_with_quadratic_features():
    assert fit_experiment(PerceptronLesson, "curved").run.stop == Stop.CONVERGED


def test_rate_only_scales_weights():
    lesson = fit_experiment(PerceptronLesson, "rate")
    for fast, slow in zip(lesson.steps, lesson.pinned.steps, strict=True):
        assert fast.corrected == slow.corrected
        assert fast.weights == pytest.approx(slow.weights * 10_000)


def test_point_order_changes_boundary():
    lesson = fit_experiment(PerceptronLesson, "order")
    shuffled, fixed = lesson.run.last, lesson.pinned.run.last
    assert shuffled.mistakes == fixed.mistakes == 0
    angles = [np.degrees(np.arctan2(*step.weights[1:])) for step in (shuffled, fixed)]
    assert abs(angles[0] - angles[1]) > 3


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    ("settings", "expected_key"),
    [({}, "ties"), ({"example": "three_clouds"}, "multiclass.ties"), ({"start": "random"}, "errors")],
)
def test_initial_error_is_explained_as_ties_only_at_zero_weights(settings, expected_key, language):
    lesson = configure_controller(PerceptronLesson, **settings).get_lesson(language)
    step = lesson.steps[0]
    arithmetic = lesson.get_arithmetic(step)
    index = arithmetic.index(translate(f"perceptron.{expected_key}", language, count=step.mistakes))
    assert (arithmetic[index + 1].text == "E = 0") == (expected_key != "errors")


@pytest.mark.parametrize("language", LANGUAGES)
def test_separating_manual_boundary_needs_no_correction(language):
    controller = configure_controller(PerceptronLesson, start="random")
    lesson = controller.get_lesson(language)
    assert lesson.get_caption(lesson.steps[0]) == translate("perceptron.start", language)
    w0, w1, w2 = lesson.run.last.weights
    set_handles(controller, [(x, -(w0 + w1 * x) / w2) for x in np.sign(w2) * np.array([-5, 5])])
    lesson = controller.get_lesson(language)
    (step,) = lesson.steps
    assert lesson.get_caption(step) == translate("perceptron.start_manual", language)
    assert lesson.describe_stop_reason() == [translate("perceptron.stop.already_separated", language)]
