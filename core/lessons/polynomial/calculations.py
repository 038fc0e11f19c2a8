"""The parts of a degree's arithmetic: its curve, largest residual, error and ridge penalty."""

import re

import numpy as np

from ...board.renderer import Arithmetic, Equation
from ...equation import equation
from ...polynomial import Step
from ..arithmetic import (
    MAX_DIGITS,
    MIN_DIGITS,
    format_calculation,
    format_halving,
    format_rounded,
    parenthesise_negative,
    zero_roundoff,
)
from ..shared.regression import Regression

MAX_EQUATION_LENGTH = 150  # characters


def describe_curve(lesson: Regression[Step], step: Step) -> Arithmetic:
    if not zero_roundoff(step.predict(lesson.x), np.abs(lesson.t).max()).any():
        return [lesson.translate("arithmetic.curve"), Equation("f(x) = 0")]
    fitted = equation(step)
    text = re.sub(r"[\d.]+e[-+]\d+", lambda match: format_rounded(float(match[0]), MAX_DIGITS), fitted.text)
    text = re.sub(r"(?<![\d.])1(?=[xu])", "", text)
    if not fitted.faithful or len(text) > MAX_EQUATION_LENGTH:
        # An export has no Coefficients panel.
        return [lesson.translate(f"arithmetic.{'see_coefficients' if lesson.is_interactive else 'too_long'}")]
    return [
        lesson.translate("arithmetic.curve_shifted" if fitted.is_shifted else "arithmetic.curve"),
        *(Equation(part.strip()) for part in text.split(",")),  # f, then the definition of u
        *lesson.describe_date_unit(),
    ]


def describe_largest_residual(lesson: Regression[Step], step: Step, row: int) -> Arithmetic:
    terms = lesson.format_residual(step.predict(lesson.x[[row]])[0], lesson.t[row])
    return [
        lesson.translate("arithmetic.largest_residual", index=row + 1),
        Equation(f"r = f(x) − t = {terms['f']} − {parenthesise_negative(terms['t'])} = {terms['residual']}"),
    ]


def describe_error(lesson: Regression[Step], error: float, digits: int = MIN_DIGITS) -> Arithmetic:
    return [lesson.translate("arithmetic.error"), Equation(f"Eᴅ = {format_halving(error, digits)}")]


def describe_penalty(lesson: Regression[Step], step: Step, ridge: float) -> Arithmetic:
    error, squared_norm = map(lesson.zero_error_roundoff, (step.error, np.sum(step.working[1:] ** 2)))
    error_text, norm_text, total = format_calculation(
        error + ridge * squared_norm / 2, lambda e, s: e + ridge * s / 2, error, squared_norm
    )
    return [
        lesson.translate("arithmetic.penalty"),
        Equation(f"Eᴅ + ½ × λ × Σ a² = {error_text} + ½ × {format_rounded(ridge)} × {norm_text} = {total}"),
    ]
