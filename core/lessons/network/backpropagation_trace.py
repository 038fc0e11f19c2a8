"""Back-propagation for one point, written out with its numeric values."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ... import network
from ...network import Step
from ...run import Floats
from ..number_format import SIGNIFICANT_DIGITS, format_number, format_operand
from .base import NetworkLesson

MAX_UNITS, MAX_TERMS = 3, 3  # printed per layer and per sum
MAX_EXPONENT = 200  # exp() of it is within a pocket calculator's range
MAX_DIGITS = 17  # reproduce any float
RECOMPUTATION_TOLERANCE = 2e-4  # relative; a few units in the last printed digit
MIN_PRINTED_PROBABILITY = 1e-9  # a smaller one may underflow or be lost in 1 − p, so E is written with f

# Each activation function and its derivative.
ACTIVATION_TEMPLATES = {
    "tanh": ("tanh({a})", "(1 − {z}²)"),
    "relu": ("max(0, {a})", "{slope}"),
    "sigmoid": ("σ({a})", "{z} × (1 − {z})"),
    "linear": ("{a}", "1"),
}


@dataclass(frozen=True)
class BackpropagationTrace:
    lesson: NetworkLesson
    step: Step
    row: int  # of the training set

    @cached_property
    def passes(self) -> tuple[list[Floats], Floats, list[Floats]]:
        return self.step.passes([self.row])

    @property
    def gradient(self) -> Floats:
        z, _, δ = self.passes
        return network.compute_gradient(self.step.layers, z, δ, 0.0)

    @property
    def t(self) -> Floats:
        return self.step.network.t[:, self.row].astype(float)

    @property
    def is_abridged(self) -> bool:
        return max(self.lesson.layer_sizes) > min(MAX_UNITS, MAX_TERMS)

    def format_forward_pass(self) -> Iterator[str]:
        lesson, (z, _, _) = self.lesson, self.passes
        point, scaling = lesson.training_set.xy[self.row], lesson.input_scaling
        digits = 5 + lesson.points.default_bounds.offset_digits
        for i, name in enumerate("xt" if lesson.fits_curve else "xy"):
            centred = f"{format_number(point[i], digits[i])} − {format_operand(scaling.centre[i], digits[i])}"
            scaled = format_number(scaling.apply(point)[i])
            yield f"{name} = ({centred}) / {format_number(scaling.scale[i])} = {scaled}"
        input_values = zip(lesson.input_names, z[0][:, 0], strict=True)
        yield from (
            f"{name} = {format_number(value)}" for name, value in input_values if name not in ("x", "y")
        )

        for depth, (W, b) in enumerate(self.step.layers):
            yield ""
            layer_input, is_hidden = z[depth][:, 0], depth + 1 < len(z)
            for j, name in enumerate(lesson.unit_symbols[depth + 1][: MAX_UNITS if is_hidden else None]):
                a = format_number(W[j] @ layer_input + b[j, 0])
                yield f"{name.replace('z', 'a')} = {_format_dot_product(W[j], layer_input, b[j])} = {a}"
                if is_hidden:
                    activation_call = ACTIVATION_TEMPLATES[self.step.network.activation][0].format(a=a)
                    value = z[depth + 1][j, 0]
                    output = format_number(value, self._count_unit_digits(value))
                    yield f"{name} = {activation_call} = {output}"
        yield from self._format_error()

    def _count_unit_digits(self, z: float) -> int:
        """Return the digits of a unit's output `z` that its slope needs. A saturated unit needs many."""
        return _count_digits(network.ACTIVATIONS[self.step.network.activation][1], z)

    def _format_error(self) -> Iterator[str]:
        f, t = self.passes[1][:, 0], self.t
        p = network.compute_probabilities(f[:, None])[:, 0]
        error = format_number(self.step.compute_error([self.row]))
        if self.lesson.fits_curve:
            yield f"E = ½ × ({_format_difference(f[0], t[0])})² = {error}"
            return
        digits = [_count_digits(lambda q: q * (1 - q), value) for value in p]  # for both p and 1 − p
        printed = [*map(format_number, p, digits, strict=True)]
        if len(f) == 1:
            yield f"p = σ({format_number(f[0])}) = {printed[0]}"
            if min(p[0], 1 - p[0]) < MIN_PRINTED_PROBABILITY:
                yield f"E = log(1 + exp({format_number(-f[0] if t[0] else f[0])})) = {error}"
            else:
                yield f"E = −log({'' if t[0] else '1 − '}{printed[0]}) = {error}"
            return
        # Subtracting the largest f leaves each p unchanged, and keeps exp within range.
        shift, true_class = f.max() if np.abs(f).max() > MAX_EXPONENT else 0.0, t.argmax()
        exponents = [_format_difference(logit, shift) if shift else format_number(logit) for logit in f]
        total = " + ".join(f"exp({exponent})" for exponent in exponents)
        yield f"S = {total} = {format_number(np.exp(f - shift).sum())}"
        yield from (f"p{k + 1} = exp({exponents[k]}) / S = {printed[k]}" for k in range(len(f)))
        if p[true_class] > MIN_PRINTED_PROBABILITY:
            yield f"E = −log({printed[true_class]}) = {error}"
        else:
            yield f"E = log(S) − ({exponents[true_class]}) = {error}"

    def format_backward_pass(self) -> Iterator[str]:
        (z, f, δ), symbols, activation = self.passes, self.lesson.unit_symbols, self.step.network.activation
        outputs = f if self.lesson.fits_curve else network.compute_probabilities(f)
        for name, output, t in zip(symbols[-1], outputs[:, 0], self.t, strict=True):
            symbol = name if self.lesson.fits_curve else name.replace("f", "p")
            yield f"δ({name}) = {symbol} − t = {_format_difference(output, t)} = {format_number(output - t)}"
        for depth in reversed(range(1, len(z))):
            yield ""
            W, _ = self.step.layers[depth]
            for j, name in enumerate(symbols[depth][:MAX_UNITS]):
                value = z[depth][j, 0]
                derivative = ACTIVATION_TEMPLATES[activation][1].format(
                    z=format_operand(value, self._count_unit_digits(value)), slope=int(value > 0)
                )
                weighted_deltas = _format_dot_product(W[:, j], δ[depth][:, 0])
                yield f"δ({name}) = {derivative} × ({weighted_deltas}) = {format_number(δ[depth - 1][j, 0])}"

    def format_gradients(self) -> Iterator[tuple[int, str]]:
        """Yield (index into `weights`, this point's gradient as a product) for the printed weights."""
        (z, _, δ), offset = self.passes, 0
        for layer_input, deltas in zip(z, δ, strict=True):
            for j in range(1 if self.is_abridged else len(deltas)):
                for i in range(min(len(layer_input), MAX_TERMS)):
                    product = f"{format_number(deltas[j, 0])} × {format_operand(layer_input[i, 0])}"
                    gradient = format_number(deltas[j, 0] * layer_input[i, 0])
                    yield offset + j * len(layer_input) + i, f"{product} = {gradient}"
                yield offset + len(deltas) * len(layer_input) + j, format_number(deltas[j, 0])
            offset += len(deltas) * (len(layer_input) + 1)


def _count_digits(operation: Callable[..., Any], *operands: ArrayLike) -> int:
    """Return the fewest digits to which `operands` can be rounded without changing `operation` of them."""
    exact = operation(*operands)
    for digits in range(SIGNIFICANT_DIGITS, MAX_DIGITS):
        round_entries = np.vectorize(lambda value, n=digits: float(f"{value:.{n}g}"), otypes=[float])
        if abs(operation(*map(round_entries, operands)) - exact) <= RECOMPUTATION_TOLERANCE * abs(exact):
            return digits
    return MAX_DIGITS


def _format_difference(a: float, b: float) -> str:
    digits = _count_digits(np.subtract, a, b)
    return f"{format_number(a, digits)} − {format_operand(b, digits)}"


def _format_dot_product(weights: Floats, values: Floats, bias: Floats | tuple[()] = ()) -> str:
    """Format a dot product, plus `bias` if it has an entry.

    Terms beyond MAX_TERMS are summed in brackets, so the total still holds.
    """
    w, v = weights[:MAX_TERMS], values[:MAX_TERMS]
    rest = [np.dot(weights[MAX_TERMS:], values[MAX_TERMS:])] if len(weights) > MAX_TERMS else []
    digits = _count_digits(lambda w, v, addends: w @ v + np.sum(addends), w, v, [*rest, *bias])
    terms = [f"{format_operand(a, digits)} × {format_operand(b, digits)}" for a, b in zip(w, v, strict=True)]
    terms += [f"[{format_number(total, digits)}]" for total in rest]
    return " + ".join([*terms, *(format_operand(b, digits) for b in bias)])
