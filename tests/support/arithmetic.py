"""Helpers for tests that parse the numbers in a caption and check its arithmetic."""

import re

import numpy as np
import pytest

from core.board.renderer import Equation
from core.session.workspace import Workspace
from tests.support.lessons import run_experiment

FROM_SUPERSCRIPT = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
NUMBER = r"−?\d+(?:\.\d+)?(?:×10⁻?[⁰¹²³⁴-⁹]+)?"
FUNCTIONS = {"sqrt": np.sqrt, "exp": np.exp, "log": np.log, "ln": np.log, "tanh": np.tanh}
FUNCTIONS |= {"σ": lambda a: 1 / (1 + np.exp(-a)), "abs": abs, "max": max, "min": min}
FUNCTIONS |= {"vector": lambda *entries: np.array(entries, float)}


def parse_numbers(text):
    """Return the numbers in `text`, in order. A minus followed by a space is an operator, not a sign."""
    text = re.sub("×10(⁻?[⁰¹²³⁴-⁹]+)", lambda match: "e" + match[1].translate(FROM_SUPERSCRIPT), text)
    matches = re.findall(r"-?[0-9]+(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?", text.replace("−", "-"))
    return np.array([float(number) for number in matches])


def to_python(printed):
    code = re.sub("×10(⁻?[⁰¹²³⁴-⁹]+)", lambda match: "e" + match[1].translate(FROM_SUPERSCRIPT), printed)
    code = re.sub(r"\|([^|]*)\|", r"abs(\1)", code.replace(", …", "").replace("e^(", "exp("))
    code = re.sub(r"(?<!\w)\([^()]*,[^()]*\)", r"vector\g<0>", code)
    code = re.sub(r"(vector\([^()]*\)) ?· ?(vector\([^()]*\))", r"(\1 @ \2)", code)
    code = re.sub(r"\b(log|ln) ([\d.e⁻-]+)", r"\1(\2)", code)
    return code.translate(str.maketrans({"−": "-", "×": "*", "·": "*", "½": "0.5", "²": "**2", "√": "sqrt"}))


def evaluate_expression(printed):
    """Return the value of `printed` as a flat array, or None if it has a symbol."""
    code = to_python(printed)
    if re.search(r"[^\d\s.,()*/@+-]", re.sub(rf"(?<=\d)e-?\d|\b({'|'.join(FUNCTIONS)})(?=\()", "", code)):
        return None
    return np.ravel(eval(code, dict(FUNCTIONS)))


def check_equation(chain):
    """Assert that each numeric side of `chain` gives the last, to its printed digits. Return their count."""
    *sides, result = re.split(" [=←≈] ", chain)
    scale, result = (100, result[:-1]) if result.endswith("%") else (1, result)
    if not re.fullmatch(rf"{NUMBER}|\({NUMBER}(, ({NUMBER}|…))+\)", result):
        return 0
    values = [scale * value for side in sides if (value := evaluate_expression(side)) is not None]
    for value in values:
        for actual, printed in zip(value, re.findall(NUMBER, result), strict=True):
            mantissa, _, exponent = to_python(printed).partition("e")
            last_digit_unit = 10.0 ** (int(exponent or 0) - len(mantissa.partition(".")[2]))
            assert abs(actual - float(to_python(printed))) <= 0.5001 * last_digit_unit, chain
    return len(values)


def get_equations(lesson, step):
    return [item.text for item in lesson.get_arithmetic(step) if isinstance(item, Equation)]


def approx_caption(expected, abs=1e-9):
    """Match `expected` to three significant digits, the minimum that a caption prints."""
    return pytest.approx(expected, rel=5.1e-3, abs=abs)


def configure_controller(lesson_class, **settings):
    controller = Workspace().get_controller(lesson_class.name)
    for name, value in settings.items():
        controller.set_setting(name, value)
    return controller


def fit_experiment(lesson_class, name):
    controller = configure_controller(lesson_class)
    run_experiment(controller, name)
    return controller.get_lesson("en")
