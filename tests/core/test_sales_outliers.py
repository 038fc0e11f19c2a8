from datetime import date
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from core import sales
from core.errors import InputError
from core.export_csv import to_csv
from core.sales import outliers
from core.tables import read_table
from tests.support.sales_data import make_daily_sales, make_monthly_sales, make_transactions

LOS_ANGELES = "America/Los_Angeles"


def get_notes(prediction):
    return {note.code.removeprefix("forecast."): note.values for note in prediction.notes}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("month_count", [24, 37, 60])
@pytest.mark.parametrize(
    ("index", "factor"), [(-1, 0.15), (-1, 0.55), (-1, 10), (-2, 10), (-2, 0.1), (-7, 6), (-4, -0.05)]
)
def test_single_outlier_is_excluded_and_reported(seed, month_count, index, factor):
    dates, amounts, expected = make_monthly_sales(month_count, seed)
    amounts[index] *= factor
    prediction = sales.predict(dates, amounts, 12)
    assert prediction.forecast.mean() == pytest.approx(expected.mean(), rel=0.07)
    np.testing.assert_array_equal(prediction.outliers, dates[[index]])
    assert get_notes(prediction)["outliers"] == {"count": 1, "dates": str(dates[index])}


@pytest.mark.parametrize(("today", "outlier_count"), [(date(2024, 1, 25), 1), (date(2024, 2, 1), 0)])
def test_small_shortfall_is_excluded_only_in_current_month(today, outlier_count, monkeypatch):
    monkeypatch.setattr(outliers, "date", SimpleNamespace(today=lambda: today))
    dates = np.arange("2021-01", "2024-02", dtype="datetime64[M]").astype("datetime64[D]")
    amounts = make_monthly_sales(37)[1]
    amounts[-1] *= 0.85
    assert len(sales.predict(dates, amounts, 12).outliers) == outlier_count


@pytest.mark.parametrize("factor", [0.15, 10])
def test_keep_outliers_fits_every_point(factor):
    dates, amounts, expected = make_monthly_sales(37)
    amounts[-1] *= factor
    prediction = sales.predict(dates, amounts, 12, keep_outliers=True)
    assert (prediction.forecast.mean() / expected.mean() - 1) * np.sign(factor - 1) > 0.2
    assert (len(prediction.outliers), prediction.notes) == (0, ())


@pytest.mark.parametrize("zero_count", [1, 5, 11])
def test_forecast_starts_at_first_placeholder_month(zero_count):
    dates, amounts, _ = make_monthly_sales(48)
    expected = sales.predict(dates[:-zero_count], amounts[:-zero_count], 12)
    amounts[-zero_count:] = 0
    prediction = sales.predict(dates, amounts, 12)
    assert (prediction.dates[0], *prediction.forecast) == (dates[-zero_count], *expected.forecast)
    assert get_notes(prediction)["placeholder_zeros"] == {
        "count": zero_count,
        "start": str(dates[-zero_count]),
    }
    assert len(sales.make_series(dates, amounts, keep_outliers=True).x) == 48


def test_forecast_starts_at_first_placeholder_day():
    dates, amounts = make_daily_sales(364)
    assert sales.predict(dates, amounts * (np.arange(364) < 280), 7).dates[0] == dates[280]


def test_trailing_yearly_closure_is_not_placeholder():
    dates, amounts, _ = make_monthly_sales(36)
    prediction = sales.predict(dates, amounts * (np.arange(36) % 12 < 9), 12)
    assert (prediction.dates[0], *(prediction.forecast > 0)) == (
        dates[-1] + np.timedelta64(1, "M"),
        *(np.arange(12) < 9),
    )


@pytest.mark.parametrize("depth", [0, 0.1])
@pytest.mark.parametrize(("month_count", "start", "stop"), [(66, 38, 52), (36, 15, 19), (48, 26, 34)])
def test_past_shutdown_is_excluded(month_count, start, stop, depth):
    dates, amounts, expected = make_monthly_sales(month_count)
    amounts[start:stop] *= depth
    prediction = sales.predict(dates, amounts, 12)
    np.testing.assert_allclose(prediction.forecast, expected, rtol=0.12)
    np.testing.assert_array_equal(prediction.outliers, dates[start:stop])
    assert prediction.notes[-1].values["dates"] == f"{dates[start]} – {dates[stop - 1]}"


@pytest.mark.parametrize(
    ("rows", "factor"),
    [(slice(460, 550), 0.1), (slice(460, 550), 0), (slice(760, 774), 0.1), ([795], 12), ([799], 0.2)],
)
def test_daily_outliers_are_excluded(rows, factor):
    dates, amounts = make_daily_sales(800)
    expected = sales.predict(dates, amounts, 120).forecast
    amounts[rows] *= factor
    prediction = sales.predict(dates, amounts, 120)
    np.testing.assert_allclose(prediction.forecast, expected, rtol=0.1)
    np.testing.assert_array_equal(prediction.outliers, dates[rows])


@pytest.mark.parametrize("factor", [0.6, 0.3, 0.1, 3])
@pytest.mark.parametrize("month_count", [2, 4, 9])
def test_forecast_follows_level_shift(factor, month_count):
    dates, amounts, expected = make_monthly_sales(60)
    amounts[-month_count:] *= factor
    prediction = sales.predict(dates, amounts, 12)
    assert len(prediction.outliers) == 0
    assert np.log(prediction.forecast.mean() / expected.mean()) / np.log(factor) > (
        0.3 if month_count == 2 else 0.4
    )


@pytest.mark.parametrize("month_count", [24, 25, 36, 48])
def test_december_peak_is_not_outlier(month_count):
    dates, amounts, _ = make_monthly_sales(month_count)
    assert (
        len(sales.predict(dates, amounts * np.where(np.arange(month_count) % 12 == 11, 4, 1), 12).outliers)
        == 0
    )


@pytest.mark.parametrize("rows", [slice(326, None, 364), slice(0, None, 15)], ids=["yearly", "frequent"])
def test_recurring_peaks_are_not_outliers(rows):
    dates, amounts = make_daily_sales(800)
    amounts[rows] *= 5
    assert len(sales.predict(dates, amounts, 7).outliers) == 0


@pytest.mark.parametrize(
    ("distribution", "parameters", "mean"),
    [("lognormal", (5, 1), np.exp(5.5)), ("exponential", (100,), 100), ("poisson", (3,), 3)],
)
@pytest.mark.parametrize(("unit", "tolerance"), [("D", 0.1), ("M", 0.15)])
def test_forecast_of_skewed_sales_estimates_mean(distribution, parameters, mean, unit, tolerance):
    dates = np.datetime64("2000-01-01", unit) + np.timedelta64(1, unit) * np.arange(300)
    samples = [getattr(np.random.default_rng(seed), distribution)(*parameters, 300) for seed in range(24)]
    forecasts = [sales.predict(dates, amounts, 28).forecast for amounts in samples]
    assert np.mean(forecasts) == pytest.approx(mean, rel=tolerance)


def test_single_refund_keeps_both_bands_non_negative():
    dates, amounts = make_daily_sales(172)[0], np.random.default_rng(0).gamma(1.5, 150, 172)
    amounts[60] = -45
    prediction = sales.predict(dates, amounts, 14)
    assert (prediction.low.min() >= 0, *prediction.outliers) == (True, dates[60])
    assert sales.forecast_polynomial(sales.make_series(dates, amounts), None, 1).run.last.band.low.min() >= 0


@pytest.mark.parametrize("years", [[1], [-1], [-10], [18, 1], [1, 1]])
def test_mistyped_year_is_excluded_and_reported(years):
    dates, amounts = make_daily_sales(181)
    rows = 100 + np.arange(len(years))
    expected = sales.predict(np.delete(dates, rows), np.delete(amounts, rows), 14)
    dates[rows] += (365 * np.array(years)).astype("timedelta64[D]")
    prediction = sales.predict(dates, amounts, 14)
    assert (str(prediction.dates[0]), *prediction.forecast) == ("2023-07-02", *expected.forecast)
    assert get_notes(prediction)["isolated_dates"]["dates"] == ", ".join(np.sort(dates[rows]).astype(str))
    assert len(sales.make_series(dates, amounts, keep_outliers=True).x) == 181


def test_days_after_long_closure_are_kept():
    dates, amounts = make_daily_sales(200)
    rows = np.r_[:160, 197:200]
    assert len(sales.make_series(dates[rows], amounts[rows]).x) == 163


@pytest.mark.parametrize("source", ["timestamps", "strings", "table"])
def test_timezone_is_applied_before_daily_aggregation(source):
    timestamps, amounts = make_transactions(91, "1111100")
    utc = pd.Series(timestamps).dt.tz_localize(LOS_ANGELES).dt.tz_convert("UTC")
    texts = utc.dt.strftime("%Y-%m-%dT%H:%M:%SZ")
    if source == "table":
        table = read_table(to_csv({"Time": texts, "Total": amounts}), timezone=LOS_ANGELES)
        prediction = sales.predict(table["Time"], table["Total"], 7)
    else:
        prediction = sales.predict(utc if source == "timestamps" else texts, amounts, 7, timezone=LOS_ANGELES)
        assert get_notes(prediction)["timezone"] == {"timezone": LOS_ANGELES}
    np.testing.assert_allclose(prediction.forecast, 200 * np.is_busday(prediction.dates))


def test_timezone_is_ignored_for_naive_times_with_note():
    timestamps, amounts = make_transactions(30)
    series = sales.make_series(timestamps, amounts, timezone=LOS_ANGELES)
    assert (series.t.tolist(), "timezone_unused" in get_notes(series)) == ([200] * 30, True)
    with pytest.raises(InputError) as exc_info:
        sales.predict(timestamps, amounts, 1, timezone="Pacific")
    assert exc_info.value.code == "table.unknown_timezone"


@pytest.mark.parametrize("source", ["timestamps", "strings", "table"])
def test_repeated_daylight_saving_hour_is_not_doubled(source):
    hours = pd.Series(pd.date_range("2024-10-28", "2024-11-05 23:00", freq="h", tz=LOS_ANGELES))
    if source != "timestamps":
        hours = hours.map(pd.Timestamp.isoformat)
    if source == "table":
        hours = read_table(to_csv({"Time": hours}))["Time"]
    amounts = np.full(len(hours), 10)
    assert set(sales.make_series(hours, amounts).t) == {10}
    assert sales.make_series(hours, amounts, period="day").t.tolist() == [*[240] * 6, 250, 240, 240]


@pytest.mark.parametrize(("scale", "decimals"), [(1, 2), (1e6, 2), (1e-3, 4)])
def test_download_is_rounded_and_names_its_column(scale, decimals):
    dates, amounts = make_daily_sales(60)
    prediction = sales.predict(dates, scale * amounts, 14)
    table = read_table(to_csv(prediction.to_columns("en", "Takings (£)")))
    np.testing.assert_array_equal(table["Forecast of Takings (£)"], prediction.forecast.round(decimals))
    np.testing.assert_array_equal(table["Low end of the band"], prediction.low.round(decimals))
