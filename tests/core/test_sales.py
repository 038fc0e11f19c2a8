from contextlib import suppress

import numpy as np
import pytest
import statsmodels.api as sm

from core import sales
from core.errors import InputError
from core.export_csv import to_csv
from core.sales import model

CAFES = sales.load_cafes()


def create_dates(start, count, step=1, unit="D"):
    return np.datetime64(start, unit) + np.timedelta64(step, unit) * np.arange(count)


def get_note_codes(result):
    return [note.code.removeprefix("forecast.") for note in result.notes]


@pytest.mark.parametrize("seasonal", [False, True])
def test_fits_and_textbook_bands_match_statsmodels(seasonal):
    result = sales.forecast_polynomial(CAFES, CAFES.x[299], 5, seasonal=seasonal, horizon=24)
    month = np.arange(324)
    for step in result.run.steps:
        design = np.vander(month / 150 - 1, step.number + 1)
        if seasonal:
            design = np.hstack([design, np.eye(12)[month % 12, 1:]])
        oracle = sm.OLS(CAFES.t[:300], design[:300]).fit()
        low, high = oracle.get_prediction(design[300:]).conf_int(obs=True).T
        expected, actual = oracle.predict(design[300:]), CAFES.t[300:324]
        np.testing.assert_allclose(step.fitted, oracle.fittedvalues, atol=1e-9)
        np.testing.assert_allclose([step.forecast, step.textbook_band.low], [expected, low], atol=1e-9)
        assert step.textbook_band.is_covered.mean() == np.mean((low <= actual) & (actual <= high))
        assert step.future_error == pytest.approx(np.sqrt(np.mean((expected - actual) ** 2)))


def test_high_degree_lowers_training_error_and_raises_test_error():
    steps = sales.forecast_polynomial(CAFES, CAFES.x[350], 12).run.steps
    assert steps[12].past_error < steps[2].past_error
    assert steps[12].future_error > 10 * steps[2].future_error


def test_points_after_cutoff_do_not_leak_into_band_or_baseline():
    altered = sales.make_series(CAFES.x, np.where(np.arange(426) > 300, -9, CAFES.t), is_date=True)
    result, altered_result = (
        sales.forecast_polynomial(series, CAFES.x[300], 3, seasonal=True) for series in (CAFES, altered)
    )
    np.testing.assert_array_equal(result.run.last.band.high, altered_result.run.last.band.high)
    np.testing.assert_array_equal(result.baseline, altered_result.baseline)
    assert altered_result.run.last.band.is_covered.mean() == 0


def test_back_tested_band_has_higher_coverage_than_textbook_band():
    steps = [
        sales.forecast_polynomial(CAFES, x, 2, seasonal=True, horizon=24).run.last
        for x in CAFES.x[100:400:15]
    ]
    assert np.mean([step.band.is_covered.mean() for step in steps]) > 0.85
    assert np.mean([step.textbook_band.is_covered.mean() for step in steps]) < 0.7


def test_band_has_nominal_width_when_model_is_correct():
    x = np.arange(1000.0)
    t = 0.1 * x - 50 + np.random.default_rng(0).normal(size=1000)
    band = sales.forecast_polynomial(sales.make_series(x, t), 799, 1).run.last.band
    assert 0.9 < band.is_covered.mean() < 1
    assert np.mean(band.high - band.low) / 2 == pytest.approx(1.96, rel=0.2)


def test_baseline_repeats_last_year():
    result = sales.forecast_polynomial(CAFES, CAFES.x[99], 1, horizon=30)
    assert result.baseline_key == "forecast.baseline.year"
    np.testing.assert_array_equal(result.baseline, np.resize(CAFES.t[88:100], 30))


@pytest.mark.parametrize(
    ("x", "expected"),
    [
        (create_dates("2023-01", 12, unit="M"), ["2024-01-01", "2024-02-01"]),
        (
            create_dates("2023-02", 12, unit="M").astype("datetime64[D]") - np.timedelta64(1, "D"),
            ["2024-01-31", "2024-02-29"],
        ),
        (create_dates("2022-01", 8, 3, "M"), ["2024-01-01", "2024-04-01"]),
        (create_dates("2016", 8, unit="Y"), ["2024-01-01", "2025-01-01"]),
        (create_dates("2024-01-01", 8, 7), ["2024-02-26", "2024-03-04"]),
        (create_dates("2024-02-20", 9), ["2024-02-29", "2024-03-01"]),
        (np.busday_offset("2024-01-01", np.arange(15)), ["2024-01-22", "2024-01-23"]),
        (create_dates("2024-01-01", 24, unit="h"), ["2024-01-02T00", "2024-01-02T01"]),
    ],
)
def test_future_dates_follow_calendar_despite_gap(x, expected):
    x = np.delete(x, 2)[::-1]
    result = sales.forecast_polynomial(sales.make_series(x, np.arange(len(x))), None, 1, ahead=2)
    np.testing.assert_array_equal(sales.to_dates(result.future_x), np.array(expected, dtype="datetime64[s]"))


@pytest.mark.parametrize(
    ("x", "cycle", "options"),
    [
        (create_dates("2020-01", 48, unit="M"), 12, {}),
        (create_dates("2020-01", 20, 3, "M"), 4, {}),
        (create_dates("2020-01-01", 60), 7, {}),
        (2020 + np.arange(48) / 12, 12, {}),
        (np.arange(40), 5, {"season": 5}),
    ],
)
def test_exact_trend_and_season_are_recovered_from_shuffled_rows_with_gaps(x, cycle, options):
    rng, steps = np.random.default_rng(0), np.arange(len(x))
    t = 0.5 * steps - 8 + rng.normal(size=cycle)[steps % cycle]
    rows = rng.permutation(np.delete(steps, [3, 10]))
    series = sales.make_series(x[rows], t[rows], **options)
    result = sales.forecast_polynomial(series, series.x[-5], 1, seasonal=True)
    np.testing.assert_allclose(result.run.last.forecast, t[-4:], atol=1e-8)


def test_weekly_series_has_yearly_season():
    weeks = create_dates("2020-01-06", 200, 7)
    series = sales.make_series(weeks, np.sin(2 * np.pi * weeks.astype(float) / 365.2425))
    assert sales.forecast_polynomial(series, series.x[150], 1, seasonal=True).run.last.future_error < 1e-3


@pytest.mark.parametrize(("combine", "expected"), [("mean", 2), ("sum", 4)])
def test_duplicate_dates_are_aggregated_with_note(combine, expected):
    series = sales.make_series([1, 1, 2, 3, 4, 5, 6], [1, 3, 0, 0, 0, 0, 0], combine=combine)
    assert series.t[0] == expected
    assert f"combined.{combine}" in get_note_codes(sales.forecast_polynomial(series, None, 1))


def test_short_series_raises_or_reduces_model():
    with pytest.raises(InputError) as exc_info:
        sales.make_series([1, 2, 3], [1, 2, 3])
    assert (exc_info.value.code, exc_info.value.values) == ("forecast.too_short", {"count": 3, "minimum": 6})
    series = sales.make_series(create_dates("2024-01", 8, unit="M"), [3, 1, 4, 1, 5, 9, 2, 6])
    with pytest.raises(InputError) as exc_info:
        sales.forecast_polynomial(series, series.x[1], 1)
    assert exc_info.value.code == "forecast.cutoff_too_early"
    result = sales.forecast_polynomial(series, series.x[4], 9, seasonal=True)
    assert get_note_codes(result) == ["season_too_short", "degree_lowered", "no_band"]
    assert result.baseline.tolist() == [5, 5, 5]


def test_to_columns_has_forecast_band_and_baseline():
    result = sales.forecast_polynomial(CAFES, None, 2, seasonal=True)
    header, *rows = to_csv(result.to_columns()).decode("utf-8-sig").splitlines()
    assert header == "Date,Forecast,Low end of the band,High end of the band,Same as last year"
    assert len(rows) == 24
    assert rows[0].startswith(f"2017-10-01,{result.run.last.forecast[0]:.3f},")


def test_random_series_gives_finite_forecast_or_input_error():
    success_count = 0
    for seed in range(120):
        rng = np.random.default_rng(seed)
        count = rng.integers(6, 80)
        gaps = rng.choice(rng.choice([0, 1e-9, 1 / 24, 1, 1, 7, 30, 31, 365, 5000], 3), count)
        t = rng.choice([0, 1e-200, 1, 1e15]) * rng.normal(size=count) + rng.choice([0, 1e9])
        with suppress(InputError):
            series = sales.make_series(np.cumsum(gaps), t, is_date=seed % 3 > 0)
            result = sales.forecast_polynomial(
                series, rng.choice(series.x), seed % 21, seasonal=seed % 2 == 0, ahead=3
            )
            assert (np.diff(result.future_x) > 0).all()
            for step in result.run.steps:
                arrays = step.fitted, step.forecast, step.band.low, step.textbook_band.high, result.baseline
                assert np.isfinite(np.concatenate(arrays)).all()
            success_count += 1
    assert success_count > 70


def test_sub_daily_series_has_yearly_season():
    days = 19_000 + np.arange(0, 800, 1 / 8)
    t = 50 + 10 * np.sin(2 * np.pi * days / 365.2425) + 3 * np.sin(2 * np.pi * days)
    result = sales.forecast_polynomial(sales.make_series(days, t, is_date=True), days[-400], 0, seasonal=True)
    assert result.run.last.future_error < 1e-3


@pytest.mark.parametrize("noise", [0, 1e-6, 1])
def test_fit_all_degrees_matches_lstsq_on_long_series(noise):
    position = np.arange(15_000.0)
    fourier_terms = np.column_stack([np.sin(position), np.cos(position)])
    t = (
        1e6
        + fourier_terms @ [3, 4]
        + (position / 3000) ** 2
        + noise * np.random.default_rng(0).normal(size=len(position))
    )
    design = np.column_stack([fourier_terms, np.vander(position / position[-1], 5)])
    expected = design @ np.linalg.lstsq(design, t - 1e6)[0]
    fitted = model.fit_all_degrees(position, fourier_terms, t, 4).predict(position, fourier_terms)[:, -1]
    np.testing.assert_allclose(fitted - 1e6, expected, atol=1e-8)
