"""A caption is one plain sentence, its arithmetic is correct, and neither shows floating-point error."""

import random
import re
from dataclasses import replace

import numpy as np
import pytest

from core import text
from core.board.renderer import Equation
from core.errors import InputError
from core.lessons import arithmetic, registry
from core.run import select_step_indices
from core.text import LANGUAGES
from tests.support.arithmetic import (
    NUMBER,
    check_equation,
    configure_controller,
    get_equations,
    parse_numbers,
)
from tests.support.lessons import (
    LESSONS,
    create_controller,
    describe_step,
    get_points,
    replace_points,
    run_experiment,
    sample_setting_value,
)

ARITHMETIC_LESSONS = [name for name in LESSONS if not name.startswith(("network", "compare"))]
FORBIDDEN_PATTERNS = {
    "a sign after a sign": r"[-+−×] [-+−][\d(]",
    "rounding dust": r"\de[-−](1\d|[2-9]\d)|10⁻(¹[³⁴⁵⁶⁷⁸⁹]|[²³][⁰¹²³⁴-⁹])",
    "a minus zero": r"−0(?![.\d])|−0\.0+(?!\d)",
    "a raw subscript": r"\b[A-Za-z]_\w",
    "no number": r"\b(nan|inf)\b",
}
FORBIDDEN_IN_ARITHMETIC = {
    "a programmer's exponent": r"\de[-−+]?\d",
    "a term of 0 or 1 x": r"(?<![\d.])[01][xyuv]",
}
MAX_WORDS, MAX_JAPANESE_CHARACTERS = 25, 65
CLASS_NAME = r"t = [+−]?[01]"
VECTOR = rf"\({NUMBER}(, ({NUMBER}|…))+\)"


def check_sentence(caption, language):
    if language == "ja":
        assert caption.endswith("。") and caption.count("。") == 1, caption
        # A number is read as a unit, however many digits it has.
        assert len(re.sub(NUMBER, "0", caption)) <= MAX_JAPANESE_CHARACTERS, caption
    else:
        assert caption.endswith(".") and not re.search(r"[.!?] ", caption), caption
        assert len(caption.split()) <= MAX_WORDS, caption
    assert not re.search(f"[=←≈<>≤≥√Σ]|{VECTOR}", re.sub(CLASS_NAME, "", caption)), caption


def check_brackets(content):
    brackets = re.sub(r"[^()\[\]（）]", "", content)
    while (reduced := re.sub(r"\(\)|\[\]|（）", "", brackets)) != brackets:
        brackets = reduced
    assert not brackets, content


def check_step(lesson, step):
    """Check the form of the caption and arithmetic, and return the number of links that were recomputed."""
    caption, link_count = lesson.get_caption(step), 0
    check_sentence(caption, lesson.language)
    check_brackets(caption)
    for item in lesson.get_arithmetic(step):
        if isinstance(item, Equation):
            check_brackets(item.text)
            assert re.search(" [=←≈] ", item.text) and not item.text.endswith((".", "。")), item
            link_count += check_equation(item.text)
        else:
            check_brackets(item)
            assert item and not re.search(VECTOR, item), item
    return link_count


def check_captions(lesson, max_steps):
    patterns = FORBIDDEN_PATTERNS | (FORBIDDEN_IN_ARITHMETIC if lesson.name in ARITHMETIC_LESSONS else {})
    link_count = 0
    for step in (lesson.steps[i] for i in select_step_indices(len(lesson.steps), max_steps)):
        probe, _ = lesson.probe_point(step, lesson.axes.default_bounds.centre.round(3))
        content = " ".join([describe_step(lesson, step), *lesson.describe_stop_reason(), probe])
        for description, pattern in patterns.items():
            assert not re.search(pattern, content), (description, content, lesson.setting_values)
        link_count += check_step(lesson, step)
    return link_count


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", LESSONS)
def test_captions_are_valid_for_every_example_and_experiment(name, language):
    controller, checked_count = create_controller(name), 0
    for example in controller.lesson_class.get_all_settings()["example"].options:
        controller.set_setting("example", example)
        checked_count += check_captions(controller.get_lesson(language), 160)
    for experiment in controller.lesson_class.experiments:
        run_experiment(controller, experiment)
        checked_count += check_captions(controller.get_lesson(language), 40)
    assert checked_count > 10 or name not in ARITHMETIC_LESSONS or name == "neighbours"


@pytest.mark.parametrize("name", LESSONS)
def test_captions_are_valid_for_random_settings(name, fuzz_seed):
    rng, controller = random.Random(f"{name} {fuzz_seed}"), create_controller(name)
    settings = list(controller.lesson_class.get_all_settings().values())
    for _ in range(25 if name in ARITHMETIC_LESSONS else 4):  # the others are slow to fit
        for setting in rng.sample(settings, 3):
            if setting.enabled_when(controller.state.setting_values):
                controller.set_setting(setting.name, sample_setting_value(setting, rng))
        try:
            lesson = controller.get_lesson(rng.choice(LANGUAGES))
        except InputError:
            continue
        check_captions(lesson, 12)


@pytest.mark.parametrize("standardise", [False, True])
@pytest.mark.parametrize("t", [lambda x: 0.3 * x, lambda x: 0 * x + 0.7, lambda x: x - x.mean()])
@pytest.mark.parametrize("name", ["line", "polynomial", "kmeans", "sales"])
def test_exact_fit_caption_shows_no_roundoff(name, t, standardise):
    controller, x = (
        configure_controller(registry.get_lesson_class(name), standardise=standardise),
        np.arange(12) / 10,
    )
    original = get_points(controller)
    xy = np.column_stack([x, t(x)])
    replace_points(
        controller,
        replace(
            original,
            xy=xy,
            label=np.zeros(12, int),
            default_bounds=original.default_bounds.from_points(xy),
            has_dates=False,
        ),
    )
    lesson = controller.get_lesson("en")
    check_captions(lesson, 40)
    if name == "polynomial":
        assert text.translate("polynomial.arithmetic.no_error") in lesson.get_arithmetic(lesson.run.last)


@pytest.mark.parametrize(
    ("chain", "result", "wrong_result"),
    [
        ("w ← w − η·g = (1, 2, …) − 0.1 × (3, −4, …)", "(0.7, 2.4, …)", "(0.7, 2.5, …)"),
        ("E = ½ × Σ r² = ½ × 2.61", "1.31", "1.32"),
        ("RMS = √(8×10⁻⁸ / 2)", "0.0002", "0.0003"),
        ("d = |1 − 3| + (2 − (−1))² = 2 + 9", "11", "12"),
        ("(13 + 14) / 78", "34.6%", "34.7%"),
        ("p = 1 / (1 + e^(−1))", "0.731", "0.269"),
        ("h = tanh(0.5) + max(0, −2)", "0.462", "0.47"),
    ],
)
def test_check_equation_rejects_wrong_result(chain, result, wrong_result):
    assert check_equation(f"{chain} = {result}") >= 1
    with pytest.raises(AssertionError):
        check_equation(f"{chain} = {wrong_result}")


@pytest.mark.parametrize(
    "caption", ["It moves. It stops.", "So E = 3.", "It is at (1, 2).", "Go " * 25 + "on."]
)
def test_check_sentence_rejects_complex_caption(caption):
    with pytest.raises(AssertionError):
        check_sentence(caption, "en")


def test_format_calculation_adds_digits_only_when_needed():
    assert arithmetic.format_calculation(np.pi + np.e, np.add, np.pi, np.e) == ["3.14", "2.72", "5.86"]
    assert arithmetic.format_calculation(np.pi - 22 / 7, np.subtract, np.pi, 22 / 7) == [
        "3.141593",
        "3.142857",
        "−0.00126",
    ]
    assert arithmetic.format_rounded([115.6, 13453.2, 2 / 3e7]) == "(115.6, 13453, 6.67×10⁻⁸)"


def test_vector_of_more_than_four_entries_is_abbreviated():
    assert arithmetic.format_rounded([1, 2, 3, 4], abbreviate=True) == "(1, 2, 3, 4)"
    assert arithmetic.format_rounded([1, 2, 3, 4, 5], abbreviate=True) == "(1, 2, 3, …)"
    assert arithmetic.format_rounded([1, 2, 3, 4, 5]) == "(1, 2, 3, 4, 5)"
    before, direction = np.arange(5.0), np.ones(5)
    assert arithmetic.format_update(before, 0.5, direction, before + 0.5) == {
        "before": "(0, 1, 2, …)",
        "rate": "0.5",
        "direction": "(1, 1, 1, …)",
        "after": "(0.5, 1.5, 2.5, …)",
    }


@pytest.mark.parametrize("name", ["perceptron", "logistic"])
@pytest.mark.parametrize("settings", [{}, {"example": "outlier", "standardise": True}])
def test_printed_equation_matches_decision_function(name, settings):
    lesson = configure_controller(registry.get_lesson_class(name), **settings).get_lesson("en")
    step, (x, y) = lesson.run.last, lesson.points.xy.T
    equation = get_equations(lesson, step)[-1]
    w0, w1, w2 = parse_numbers(equation.replace("− ", "−"))
    f = lesson.compute_decision_values(step.weights, lesson.points.xy)
    assert w0 + w1 * x + w2 * y == pytest.approx(f, abs=0.002 * np.ptp(f))


REQUIRED_TERMS = {
    "line": "linear regression, gradient descent, least squares, residual, learning rate, mean squared error",
    "perceptron": "decision boundary, linear classifier, linearly separable, margin, misclassified",
    "logistic": "sigmoid, cross-entropy, likelihood, gradient descent, regularisation, softmax, test set",
    "neighbours": "cross-validation, hyperparameter, overfitting, training error",
    "polynomial": "overfitting, underfitting, regularisation, test set, normal equations, trade-off",
    "kmeans": "centroid, local minimum, within-cluster sum of squares, elbow",
    "spam": "false positive, precision, recall, test set",
    "home": "supervised learning, unsupervised learning",
}


@pytest.mark.parametrize("namespace", REQUIRED_TERMS)
def test_catalogue_contains_syllabus_terms(namespace):
    content = " ".join(text.load_catalogue(namespace, "en").values()).lower()
    assert [name for name in REQUIRED_TERMS[namespace].split(", ") if name not in content] == []
