"""A network's weights as one flat array, which a solver updates at once. The layers are views of it."""

import reprlib
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..errors import InputError
from ..run import Floats

Layers = list[tuple[Floats, Floats]]

MAX_HIDDEN_LAYERS, MAX_WEIGHTS = 12, 1_000_000
CHUNK_ACTIVATIONS = 2**17  # the number of activations in memory at once
INITIAL_SCALES = {"random": 1.0, "small": 0.01, "large": 10.0, "zeros": 0.0}  # factors on 1 / √inputs


def validate_layer_sizes(input_count: int, hidden: Sequence[int], output_count: int) -> tuple[int, ...]:
    try:
        hidden_sizes = [checks.validate_integer("hidden", size, 1) for size in np.atleast_1d(hidden)]
        sizes = (input_count, *hidden_sizes, output_count)
    except ValueError:
        sizes = ()
    if not 2 <= len(sizes) <= MAX_HIDDEN_LAYERS + 2:
        raise InputError("fit.hidden_layers", limit=MAX_HIDDEN_LAYERS, value=reprlib.repr(hidden))
    if (count := count_weights(sizes)) > MAX_WEIGHTS:
        raise InputError(
            "fit.too_many_weights", count=count, limit=MAX_WEIGHTS, detail=f"hidden={sizes[1:-1]}"
        )
    return sizes


def count_weights(sizes: Sequence[int]) -> int:
    return sum((input_count + 1) * unit_count for input_count, unit_count in pairwise(sizes))


def unpack_layers(w: Floats, sizes: Sequence[int]) -> Layers:
    """Return (W, b) for each layer, as views of `w`, which stores W in row-major order and then b."""
    layers, offset = [], 0
    for input_count, unit_count in pairwise(sizes):
        bias_offset = offset + unit_count * input_count
        W = w[offset:bias_offset].reshape(unit_count, input_count)
        layers.append((W, w[bias_offset : bias_offset + unit_count, None]))
        offset = bias_offset + unit_count
    return layers


def initialise_weights(start: str | ArrayLike, sizes: Sequence[int], rng: np.random.Generator) -> Floats:
    """Return weights of scale 1 / √inputs, which keeps the sums of successive layers similar in size.

    Only the first layer has random biases: without them, all its lines would pass through the data's mean.
    """
    if not isinstance(start, str):
        return checks.validate_weights(start, count_weights(sizes))
    w = rng.normal(size=count_weights(sizes))
    for depth, (W, b) in enumerate(unpack_layers(w, sizes)):
        W /= np.sqrt(W.shape[1])
        b *= depth == 0
    w = w.round(2 + int(np.log10(max(sizes)) / 2))  # so that a step can be checked by hand
    scale = INITIAL_SCALES[checks.validate_choice("start", start, INITIAL_SCALES)]
    return w * scale + 0.0  # adding 0 turns −0.0 into 0.0


def split_columns(x: Floats, sizes: Sequence[int]) -> Iterator[Floats]:
    """Split the columns of `x` into chunks, to bound the memory of a forward pass on a large table."""
    width = 1 + CHUNK_ACTIVATIONS // sum(sizes)
    return (x[:, offset : offset + width] for offset in range(0, x.shape[1], width))
