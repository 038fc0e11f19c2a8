import re
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge
from sklearn.preprocessing import PolynomialFeatures

from core import datasets, polynomial, validation
from core.equation import Equation, equation

PRESET = datasets.CURVES["x_sin_x"]
X, T = PRESET(30).points.T


def solve_exactly(x, t, degree, ridge=0):
    """Return the weights and fitted values from the normal equations, in rational arithmetic."""
    phi = np.array([[Fraction(value) ** m for m in range(degree + 1)] for value in np.array(x, float)])
    rows = np.c_[phi.T @ phi, phi.T @ [Fraction(value) for value in np.array(t, float)]]
    for m in range(degree + 1):
        rows[m, m] += Fraction(ridge) if m else 0
    for m in range(degree + 1):
        pivot = rows[m] / rows[m, m]
        rows = rows - np.outer(rows[:, m], pivot)
        rows[m] = pivot
    return rows[:, -1].astype(float), (phi @ rows[:, -1]).astype(float)


RNG = np.random.default_rng(0)
ILL_CONDITIONED = {
    "far from zero": (RNG.uniform(-9, -3, 80).round(3), RNG.normal(size=80), 10),
    "millions": (np.arange(1, 21) * 1.5e5, np.arange(20) * 0.1 + RNG.normal(size=20) * 1e-4, 2),
    "loud noise": (np.arange(21), np.arange(21) ** 5 + RNG.integers(-2e7, 2e7, 21), 5),
    "years": (np.arange(1995, 2025), T, 20),
    "a distant x": (np.r_[np.arange(20), 1e5], T[:21], 12),
    "two bunches": (np.r_[np.arange(10), 1e6 + np.arange(10)], T[:20], 11),
}


@pytest.mark.parametrize("name", ILL_CONDITIONED)
def test_ill_conditioned_fit_is_accurate_to_eight_digits(name):
    x, t, degree = ILL_CONDITIONED[name]
    weights, fitted = solve_exactly(x, t, degree)
    last = polynomial.fit(x, t, degree).last
    assert_allclose(last.weights, weights, rtol=1e-8)
    assert_allclose(last.predict(x), fitted, atol=1e-8 * np.ptp(t))


def test_each_step_is_least_squares_fit_of_its_degree():
    for degree, step in enumerate(polynomial.fit(X, T, 6).steps):
        weights, fitted = solve_exactly(X, T, degree)
        assert step.number == degree
        assert_allclose(step.weights, weights)
        assert step.error == pytest.approx(np.sum((fitted - T) ** 2) / 2)
        assert step.rms == pytest.approx(np.sqrt(np.mean((fitted - T) ** 2)))


@pytest.mark.parametrize("ridge", [1e-6, 1, 1e4])
def test_ridge_agrees_with_scikit_learn_in_any_units(ridge):
    z = ((X - X.mean()) / X.std())[:, None]
    for step in polynomial.fit(X * 1e3 + 2020, T, 9, ridge=ridge).steps[1:]:
        oracle = Ridge(ridge, solver="svd").fit(
            PolynomialFeatures(step.number, include_bias=False).fit_transform(z), T
        )
        assert_allclose(step.working, [oracle.intercept_, *oracle.coef_], rtol=1e-6, atol=1e-9)
        assert step.error == pytest.approx(np.sum((step.predict(X * 1e3 + 2020) - T) ** 2) / 2)
        assert step.objective == pytest.approx(step.error + ridge * np.sum(oracle.coef_**2) / 2)


@pytest.mark.parametrize("name", ["years", "a distant x", "two bunches"])
def test_ill_conditioned_ridge_matches_exact_solution(name):
    x, t, degree = ILL_CONDITIONED[name]
    _, fitted = solve_exactly((x - x.mean()) / x.std(), t, degree, ridge=0.5)
    assert_allclose(polynomial.fit(x, t, degree, ridge=0.5).last.predict(x), fitted, atol=1e-4)


def test_degree_is_capped_by_distinct_x_count():
    run = polynomial.fit([0.3, 0.1 + 0.2, 1, 1], [1, 3, 5, 7], 9)
    assert run.last.number == 1
    assert_allclose(run.last.predict([0.3, 1]), [2, 6])
    assert polynomial.fit([4], [7], 3).last.weights.tolist() == [7]


def evaluate_equation(text, x):
    """Evaluate the formatted equation `text` at `x`."""
    curve, _, shift = text.replace("−", "-").removeprefix("f(x) = ").partition(",  u = ")
    curve = re.sub(
        "[xu]([⁰¹²³⁴⁵⁶⁷⁸⁹]*)",
        lambda m: "*u**" + ("".join(str("⁰¹²³⁴⁵⁶⁷⁸⁹".index(c)) for c in m[1]) or "1"),
        curve,
    )
    return eval(curve, {"u": eval(shift or "x", {"x": x})})


@pytest.mark.parametrize(("offset", "unit"), [(0, 1), (2000, 3), (0, 1e-4), (-1e9, 1e3)])
def test_equation_text_reproduces_curve(offset, unit):
    grid = np.linspace(0, 10, 333) * unit + offset
    for step in polynomial.fit(X * unit + offset, T, 20).steps:
        f = step.predict(grid)
        assert_allclose(evaluate_equation(equation(step).text, grid), f, atol=2e-4 * (np.ptp(f) or abs(f[0])))


def test_high_degree_equation_is_accurate_or_flagged_unfaithful():
    x, t = PRESET(21).points.T
    printed = equation(polynomial.fit(x, t, 20).last)
    assert printed.faithful
    assert_allclose(evaluate_equation(printed.text, x), t, atol=0.005)
    assert not equation(polynomial.fit(*ILL_CONDITIONED["a distant x"]).last).faithful


def test_equation_omits_redundant_terms_and_digits():
    x = np.arange(6)
    assert equation(polynomial.fit(x, 0.5 * x**2 - 3, 3).last).text == "f(x) = −3 + 0.5x²"
    assert equation(polynomial.fit(x, 0 * x, 3).last).text == "f(x) = 0"
    assert Equation((1.0, 0, -2e-07), 2010.0, 5.0).text == "f(x) = 1 − 2e-07u²,  u = (x − 2010) / 5"


def test_validation_errors_match_polyfit():
    errors = validation.errors_by_degree(X, T, 8, folds=len(X))
    for degree in (0, 3, 8):
        residuals = np.array(
            [np.polyval(np.polyfit(np.delete(X, i), np.delete(T, i), degree), X[i]) - T[i] for i in range(30)]
        )
        assert errors.cross_validated[degree] == pytest.approx(np.sqrt(np.mean(residuals**2)))
        assert errors.held_out[degree] == pytest.approx(abs(residuals[errors.test_rows[0]]))
    assert errors.best == errors.cross_validated.argmin()
    assert np.all(np.diff(errors.training) <= 0)
    assert validation.errors_by_degree(X, X**2, 8).best == 2


def test_ridge_shrinks_the_weights():
    assert np.all(np.diff([np.linalg.norm(step.working[1:]) for step in validation.ridge_path(X, T, 9)]) < 0)


def test_bias_decreases_and_variance_increases_with_degree():
    curve = PRESET().curve
    fits = validation.refits(lambda seed: PRESET(30, seed=seed).points, curve, X, 9)
    assert fits[1].bias_squared > 100 * fits[9].bias_squared
    assert fits[9].variance == pytest.approx(10 / 30, rel=0.25)  # σ²(M + 1) / N
    assert fits[4].bias_squared + fits[4].variance == pytest.approx(np.mean((fits[4].curves - curve(X)) ** 2))
