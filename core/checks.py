"""Input validation: convert arguments to arrays and numbers, or raise `InputError`.

`name` is the caller's parameter, which the error message reports.
"""

import reprlib
from collections.abc import Collection
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import InputError
from .run import Floats, Ints

# Within these magnitudes, no product that a fit computes can overflow or underflow.
MIN_MAGNITUDE, MAX_MAGNITUDE = 1e-50, 1e50
MAX_CLASSES = 1000  # more suggests a continuous target, passed as labels by mistake


def validate_unmasked(values: ArrayLike, name: str = "values") -> np.ndarray:
    """Return `values` as an array. Masked entries are rejected, since `np.asarray` would expose them."""
    rows = values if isinstance(values, list | tuple) else [values]
    if any(isinstance(row, np.ma.MaskedArray) and np.ma.is_masked(row) for row in rows):
        raise InputError("fit.masked", name=name)
    try:
        return np.asarray(values)
    except TypeError, ValueError:
        raise InputError("fit.not_numbers", name=name, value=reprlib.repr(values)) from None


def validate_numbers(values: ArrayLike, name: str = "values") -> Floats:
    """Return `values` as finite floats, in the column-major order in which the fits read them."""
    array = validate_unmasked(values, name)
    try:
        if array.dtype.kind in "cmM":  # NumPy would drop imaginary parts, and count dates in any unit
            raise TypeError
        floats = np.asarray(array, dtype=float, order="F")
    except TypeError, ValueError, OverflowError:
        raise InputError("fit.not_numbers", name=name, value=reprlib.repr(values)) from None
    magnitude = np.maximum(floats.max(initial=0), -floats.min(initial=0))
    if not np.isfinite(magnitude):
        raise InputError("fit.not_finite", detail=f"{name} contains {floats[~np.isfinite(floats)][0]}")
    if magnitude > MAX_MAGNITUDE:
        raise InputError("fit.too_large", limit=MAX_MAGNITUDE, detail=f"max |{name}| is {magnitude:g}")
    return floats


def validate_points(values: ArrayLike, column_count: int | None = None, name: str = "points") -> Floats:
    """Return `values` with shape (n_samples, n_features) and n_samples ≥ 1. 1-D input is one column."""
    array = validate_numbers(values, name)
    if array.size == 0:
        raise InputError("fit.no_points", detail=f"{name} has shape {array.shape}")
    if array.ndim not in (1, 2):
        raise InputError("fit.dimensions", name=name, actual=array.shape)
    array = array.reshape(len(array), -1)
    if column_count not in (None, array.shape[1]):
        raise InputError("fit.column_count", name=name, expected=column_count, actual=array.shape[1])
    for j, extent in enumerate(np.ptp(array, axis=0)):
        if 0 < extent < MIN_MAGNITUDE:
            detail = f"column {j} of {name} spans {extent:g}"
            raise InputError("fit.too_small", limit=MIN_MAGNITUDE, detail=detail)
    return array


def validate_length(array: np.ndarray, count: int, name: str) -> np.ndarray:
    """Return `array`, a vector or a single column of `count` entries, as a vector."""
    if array.shape not in ((count,), (count, 1)):
        raise InputError("fit.length_mismatch", name=name, expected=(count,), actual=array.shape)
    return array.ravel()


def validate_targets(values: ArrayLike, count: int, name: str = "t") -> Floats:
    """Return `values` as floats of shape (`count`,)."""
    array = validate_numbers(values, name)
    if count == 0:
        raise InputError("fit.no_points")
    return validate_length(array, count, name)


def validate_xy(x: ArrayLike, t: ArrayLike, names: tuple[str, str] = ("x", "t")) -> tuple[Floats, Floats]:
    """Return the inputs and targets of a curve fit, both of shape (n_samples,)."""
    column = validate_points(x, 1, names[0])[:, 0]
    return column, validate_targets(t, len(column), names[1])


def encode_labels(labels: ArrayLike, count: int) -> tuple[np.ndarray, Ints]:
    """Return the sorted unique `labels`, of any type, and the class index of each of `count` points."""
    array = validate_unmasked(labels, "labels")
    vector = validate_length(array, count, "labels")
    # In a list of strings, NumPy would convert NaN to the label "nan".
    is_string_list = array.dtype.kind == "U" and isinstance(labels, list | tuple)
    original = np.array(labels, object) if is_string_list else array
    try:
        if np.any(original != original) or (array.dtype.kind == "f" and np.isinf(array).any()):
            raise TypeError
        unique_labels, codes = np.unique(vector, return_inverse=True)
    except TypeError:  # None is not sortable, nor is a mix of strings and numbers
        raise InputError("fit.missing_labels", value=reprlib.repr(original.tolist())) from None
    if len(unique_labels) < 2:
        raise InputError("fit.one_class", detail=f"labels has the classes {unique_labels.tolist()}")
    if len(unique_labels) > MAX_CLASSES:
        raise InputError("fit.too_many_classes", count=len(unique_labels), limit=MAX_CLASSES)
    return unique_labels, codes


def validate_binary_labels(labels: ArrayLike, count: int) -> NDArray[np.bool_]:
    """Return the mask of the positive class. `labels` are +1 and −1, 1 and 0, or True and False."""
    t = validate_targets(labels, count)
    is_positive = t == 1
    if not (np.all(is_positive | (t == 0)) or np.all(is_positive | (t == -1))):
        raise InputError("fit.not_binary", value=reprlib.repr(np.unique(t).tolist()))
    return is_positive


def encode_signs(labels: ArrayLike, count: int) -> Floats:
    """Return binary `labels` as +1 and −1. Both classes must be present."""
    is_positive = validate_binary_labels(labels, count)
    if is_positive.all() or not is_positive.any():
        raise InputError("fit.one_class", detail=f"t has {is_positive.sum()} positives among {count} labels")
    return 2.0 * is_positive - 1.0


def validate_weights(values: ArrayLike, count: int, class_count: int = 2, name: str = "start") -> Floats:
    """Return a copy of `values`, of shape (count,) for two classes and (class_count, count) for more."""
    array = validate_numbers(values, name)
    expected = (count,) if class_count == 2 else (class_count, count)
    if array.shape != expected:
        raise InputError("fit.weights_shape", name=name, expected=expected, actual=array.shape)
    return array.copy()


def validate_centres(values: ArrayLike, k: int, column_count: int) -> Floats:
    array = validate_numbers(values, "start")
    if array.shape != (k, column_count) and not (column_count == 1 and array.shape == (k,)):
        raise InputError("fit.centres_shape", expected=(k, column_count), actual=array.shape)
    return array.reshape(k, column_count)


def validate_rate(value: float) -> float:
    if not (isinstance(value, Real) and MIN_MAGNITUDE <= value <= MAX_MAGNITUDE):
        raise InputError("fit.rate_range", low=MIN_MAGNITUDE, high=MAX_MAGNITUDE, value=reprlib.repr(value))
    return float(value)


def validate_non_negative(name: str, value: float) -> float:
    if not (isinstance(value, Real) and 0 <= value <= MAX_MAGNITUDE):
        raise InputError("fit.non_negative", name=name, high=MAX_MAGNITUDE, value=reprlib.repr(value))
    return float(value)


def validate_integer(name: str, value: float, low: int, high: int | None = None) -> int:
    if isinstance(value, Real) and low <= value < np.inf and value % 1 == 0 and value <= (high or np.inf):
        return int(value)
    if high is None:
        raise InputError("fit.integer_minimum", name=name, low=low, value=reprlib.repr(value))
    raise InputError("fit.integer_range", name=name, low=low, high=high, value=reprlib.repr(value))


def validate_choice(name: str, value: str, options: Collection[str]) -> str:
    if not (isinstance(value, str) and value in options):
        raise InputError("fit.choice", name=name, options=list(options), value=reprlib.repr(value))
    return value


def create_rng(seed: int) -> np.random.Generator:
    return np.random.default_rng(validate_integer("seed", seed, 0))
