"""Degenerate and invalid input to every fit gives a finite run or an `InputError`."""

import re
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from core import kmeans, line, logistic, neighbours, perceptron, polynomial, sales, scores
from core.equation import equation
from core.errors import InputError
from core.text import translate

X, T = [[0, 1], [1, 0], [2, 2], [3, 1]], [0, 1, 0, 1]
ZIGZAG = np.arange(30) % 2


@pytest.mark.parametrize(
    ("call", "code", "name", "value"),
    [
        (lambda: perceptron.fit([], []), "no_points", "points", "(0,)"),
        (lambda: kmeans.fit(np.empty((0, 2)), 3), "no_points", "points", "(0, 2)"),
        (lambda: logistic.fit([[1, 2]], [1]), "one_class", "labels", "[1]"),
        (lambda: scores.roc(T, [1, 2, 1, 2]), "not_binary", "t", "[1.0, 2.0]"),
        (lambda: logistic.fit(X, [1, 0, -1, 1], start=[0, 0, 0]), "weights_shape", "start", "(3,)"),
        (lambda: logistic.fit(X, T[:3]), "length_mismatch", "labels", "(3,)"),
        (lambda: line.fit([0, np.nan], [1, 2]), "not_finite", "x", "nan"),
        (lambda: line.fit([0, 1], [1, None]), "not_finite", "t", "nan"),
        (lambda: line.fit([0, 1e300], [1, 2]), "too_large", "x", "1e+300"),
        (lambda: line.fit([0, 1e-300], [1, 2]), "too_small", "x", "1e-300"),
        (lambda: line.fit(X, T), "column_count", "x", "2"),
        (lambda: kmeans.fit([[1, 2], [3]], 1), "not_numbers", "points", "[[1, 2], [3]]"),
        (lambda: kmeans.fit(pd.DataFrame({"a": ["one", "two"]}), 1), "not_numbers", "points", "two"),
        (lambda: kmeans.fit(np.zeros((2, 2, 2)), 1), "dimensions", "points", "(2, 2, 2)"),
        (lambda: kmeans.fit([[1, 1], [0, 0]], 1, similarity="cosine"), "zero_vector", "points", "[1]"),
        (lambda: kmeans.fit(X, 0), "integer_minimum", "k", "0"),
        (lambda: kmeans.fit(X, 2, seed=-1), "integer_minimum", "seed", "-1"),
        (lambda: kmeans.fit(range(1001), 1001), "integer_range", "k", "1001"),
        (lambda: kmeans.fit(X, 2, start=[[0, 0]]), "centres_shape", "start", "(1, 2)"),
        (lambda: kmeans.fit(X, 2, similarity="hamming"), "choice", "similarity", "'hamming'"),
        (lambda: perceptron.fit(X, T, start=[1, 2]), "weights_shape", "start", "(2,)"),
        (lambda: perceptron.fit(X, T, rate=0), "rate_range", "rate", "0"),
        (lambda: logistic.fit(X, T, penalty=np.nan), "non_negative", "penalty", "nan"),
        (lambda: polynomial.fit(T, T, 21), "integer_range", "degree", "21"),
        (lambda: polynomial.fit(np.arange(30) * 1e-30, ZIGZAG, 20), "coefficient_overflow", "degree", "20"),
        (
            lambda: polynomial.fit(range(30), ZIGZAG, 20).last.predict(1e40),
            "prediction_overflow",
            "x",
            "1e+40",
        ),
    ],
)
def test_invalid_input_raises_input_error_that_names_parameter_and_value(call, code, name, value):
    with pytest.raises(InputError) as error:
        call()
    assert error.value.code == f"fit.{code}"
    assert re.search(rf"(?s)\b{name}\b.*{re.escape(value)}", str(error.value))
    assert error.value.sentence("en").endswith(".")
    assert error.value.sentence("ja").endswith("。")


def test_detail_is_appended_by_str_but_omitted_from_page_message():
    error = InputError("fit.no_points", detail="x has shape (0,)")
    assert error.sentence("en") == translate("fit.no_points")
    assert str(error) == f"{translate('fit.no_points')} (x has shape (0,))"


FITS = {
    "line": line.fit,
    "perceptron": perceptron.fit,
    "logistic": logistic.fit,
    "neighbours": lambda x, t: neighbours.fit(x, t, 3),
    "polynomial": lambda x, t: polynomial.fit(x, t, 2),
    "kmeans": lambda x, t: kmeans.fit(x, len(t), start=t),
    "sales": lambda x, t: sales.forecast_polynomial(sales.make_series(x, t), None, 1).run,
    "dates": lambda x, t: (
        sales.forecast_polynomial(sales.make_series(np.asanyarray(x).astype("M8[D]"), t), None, 1).run
    ),
}


@pytest.mark.parametrize("name", FITS)
def test_masked_values_raise_input_error(name):
    x, t, fit = np.arange(8), np.arange(8) % 2, FITS[name]
    for arguments in (np.ma.masked_equal(x, 3), t), (x, np.ma.array(t, mask=x == 3)):
        with pytest.raises(InputError) as error:
            fit(*arguments)
        assert error.value.code == "fit.masked"
    assert len(fit(np.ma.array(x), np.ma.array(t)).steps) == len(fit(x, t).steps)


def test_list_of_masked_rows_raises_input_error():
    with pytest.raises(InputError) as error:
        kmeans.fit(list(np.ma.masked_equal(X, 3)), 2)
    assert error.value.code == "fit.masked"


@pytest.mark.parametrize("fit", [perceptron.fit, logistic.fit])
def test_fit_is_invariant_to_container_and_label_encoding(fit):
    frame = pd.DataFrame({"a": pd.array([0, 1, 2, 3], "Int64"), "b": [True, False, True, False]})
    expected = fit([[0, 1], [1, 0], [2, 1], [3, 0]], [-1, 1, -1, 1]).last.weights
    assert_array_equal(fit(frame, pd.Series(T) == 1).last.weights, expected)


def generate_extreme_calls(rng):
    """Yield fits of tiny tables with ties and duplicates, in extreme units and with extreme settings."""
    size, columns = rng.integers(1, 9), rng.integers(1, 4)
    magnitudes = [1e-45, 1e-4, 1, 1, 1e6, 1e45]
    x = rng.integers(3, size=(size, columns)) * rng.choice(magnitudes, columns) + rng.choice([0, 0.1, 2020])
    t, y = rng.integers(2, size=size), rng.integers(3, size=size) * rng.choice(magnitudes)
    rate, penalty = rng.choice(magnitudes), rng.choice([0, 0, 0, *magnitudes])
    start = rng.normal(size=columns + 1) * rng.choice([0, *magnitudes])
    common = {"standardise": bool(rng.integers(2)), "max_steps": 40}
    yield lambda: perceptron.fit(x, t, rate=rate, start=start, **common)
    for method in ("newton", "gradient"):
        yield lambda m=method: logistic.fit(x, t, method=m, rate=rate, penalty=penalty, start=start, **common)
    yield lambda: line.fit(x[:, 0], y, rate=rate, start=start[:2], **common)
    yield lambda: polynomial.fit(x[:, 0], y, 5, ridge=penalty)
    yield lambda: kmeans.fit(x, 3, similarity=rng.choice(["euclidean", "cosine", "manhattan"]), **common)


@pytest.mark.parametrize("seed", range(4))
def test_extreme_input_gives_finite_run_or_input_error(seed):
    rng, run_count = np.random.default_rng(seed), 0
    for call in (call for _ in range(25) for call in generate_extreme_calls(rng)):
        try:
            run = call()
        except InputError:
            continue
        run_count += 1
        assert [step.number for step in run.steps] == list(range(len(run.steps)))
        values = [getattr(step, field.name) for step in run.steps for field in fields(step)]
        assert all(np.isfinite(value).all() for value in values if isinstance(value, float | np.ndarray))
        if isinstance(run.last, polynomial.Step):
            assert np.isfinite(equation(run.last).coefficients).all()
    assert run_count > 100
